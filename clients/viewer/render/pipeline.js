/**
 * Decides what to ask the server for next. One request runs at a time, the most urgent first, so
 * a slow server skips camera positions and never builds up a queue.
 */

import { cameraOf } from "../core/camera.js";
import { CHANNELS, inspectedChannels, outputOf } from "../core/channels.js";
import { withControls } from "../core/controls.js";
import { draft, oneFrame, shrunk } from "../core/job.js";
import { clamp } from "../core/vector.js";
import { memo, onUpdate, state, update } from "../state.js";
import { report } from "./api.js";
import { diagnoseLights, diagnoseSurfaces } from "./diagnose.js";
import { levelsForPng } from "./display.js";
import { renderRasters, Shot } from "./shot.js";

/** @import {Orbit, View} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */

/**
 * @typedef {object} Step
 * @property {string} activity
 * @property {(signal: AbortSignal) => Promise<void>} run
 * @property {boolean} [isDraft] it may finish after the camera has moved on, or nothing would show
 * @property {boolean} [yields] to anything that the user asks for
 */

/** A pixel's values take about 130 bytes, which bounds the size that a tab can hold. */
const MOST_PIXELS = 2560 * 1600;
const THUMBNAIL_PIXELS = 160 * 90, GRID_PIXELS = 256 * 144;
const DRAFT_SIZES = [160, 224, 320, 448, 640, 896, 1280].map((side) => (side * side * 9) / 16);
const DRAFT_MS = { tooQuick: 30, tooSlow: 80 };
const LONGEST_PAUSE_MS = 700;

const sceneOf = memo((/** @type {Json} */ job, /** @type {number} */ frame, /** @type {Json} */ overrides) =>
  withControls(oneFrame(job, frame), overrides));

const aimed = memo((/** @type {Json} */ job, /** @type {Orbit | null} */ orbit) =>
  (orbit ? { ...job, camera: cameraOf(orbit) } : job));

const shotA = memo((/** @type {Json} */ job) => new Shot(shrunk(job, MOST_PIXELS)));

const shotsOf = memo((/** @type {Shot} */ a, /** @type {Json | null} */ compared) =>
  (compared ? [a, new Shot(withControls(a.job, compared))] : [a]));

/** The shown frame with the user's settings, and the job's own camera. */
export const currentScene = () => state.job && sceneOf(state.job, state.frame, state.overrides);

/** The same, with the user's camera. */
export function currentJob() {
  const scene = currentScene();
  return scene && aimed(scene, state.orbit);
}

let draftSize = 2, pauseMs = 0, hasMoved = false;
/** What the picture and the thumbnails were last made from. */
let drawn = { shots: state.shots, channel: "" }, thumbnailed = { shot: state.shots[0], pixels: 0 };
/** @type {{step: Step, shots: Shot[], abort: AbortController} | null} */
let running = null;

/** @type {(shots: Shot[], channel: string) => Step} */
const draftStep = (shots, channel) => ({
  activity: "Rendering",
  isDraft: true,
  async run(signal) {
    const start = performance.now(), output = outputOf(channel, "png", levelsForPng(channel));
    const replies = await Promise.all(shots.map(({ job }) =>
      renderRasters(draft(job, DRAFT_SIZES[draftSize]), [output], signal)));
    const ms = performance.now() - start, change = Number(ms < DRAFT_MS.tooQuick) - Number(ms > DRAFT_MS.tooSlow);
    if (state.moving) draftSize = clamp(draftSize + change, 0, DRAFT_SIZES.length - 1);
    drawn = { shots, channel };
    const rasters = replies.map(({ frames }) => frames[0][output.name]);
    const [{ view, done }] = replies;
    update({ picture: { channel, view, rasters, coverage: [null, null], exact: false }, objects: done.objects });
  },
});

/**
 * The server cannot drop a frame that it has begun, so a slow one waits to see if the user drags again.
 * @type {Step}
 */
const pauseStep = {
  activity: "Rendering",
  run: (signal) => new Promise((resolve) => {
    const timer = setTimeout(() => {
      hasMoved = false;
      resolve();
    }, pauseMs);
    signal.addEventListener("abort", () => resolve(clearTimeout(timer)));
  }),
};

/**
 * @param {Shot[]} shots
 * @param {string[]} names
 * @param {string} activity
 * @returns {Step | undefined}
 */
function fetchStep(shots, names, activity) {
  const shot = shots.find((one) => one.lacks(names).length);
  return shot && {
    activity,
    async run(signal) {
      const { objects, stats } = await shot.fetch(shot.lacks(names), signal);
      if (names[0] === "color") pauseMs = Math.min(stats.job_ms, LONGEST_PAUSE_MS);
      update({ objects });
    },
  };
}

/** @type {(shots: Shot[], channel: string) => Step | undefined} */
function pictureStep(shots, channel) {
  if (state.picture?.exact && drawn.shots === shots && drawn.channel === channel) return undefined;
  const { everywhere, colouring } = CHANNELS[channel], isFalse = colouring === "false";
  const names = [channel, ...(everywhere ? [] : ["id"]), ...(isFalse ? [`${channel}_png`] : [])];
  /** @param {string} name */
  const each = (name) => shots.map(({ rasters }) => rasters[name]);
  return fetchStep(shots, names, "Rendering") ?? {
    activity: "Rendering",
    async run() {
      drawn = { shots, channel };
      update({ picture: {
        channel, exact: true, view: /** @type {View} */ (shots[0].view), rasters: each(channel),
        coverage: everywhere ? [null, null] : each("id"),
        falseColours: isFalse ? each(`${channel}_png`) : undefined,
      } });
    },
  };
}

/** @type {(shot: Shot) => Step | undefined} */
function thumbnailStep(shot) {
  const pixels = state.grid && !state.moving ? GRID_PIXELS : THUMBNAIL_PIXELS;
  if (thumbnailed.shot === shot && thumbnailed.pixels >= pixels) return undefined;
  return {
    activity: "Rendering every channel",
    isDraft: state.moving,
    async run(signal) {
      const names = Object.keys(CHANNELS), most = state.status?.limits.outputs, thumbnails = new Map();
      for (let first = 0; first < names.length; first += most) {
        const some = names.slice(first, first + most);
        const { frames } = await renderRasters(draft(shot.job, pixels), some.map((name) => outputOf(name, "png")), signal);
        for (const name of some) thumbnails.set(name, frames[0][`${name}_png`]);
      }
      thumbnailed = { shot, pixels };
      update({ thumbnails });
    },
  };
}

/** @type {(shot: Shot) => Step | undefined} */
function pickStep(shot) {
  const decoded = inspectedChannels(shot.job);
  const first = [...decoded.filter((name) => !CHANNELS[name].costly), "target0", "target1", "raw_depth"];
  /** @type {unknown[]} known once the first are fetched */
  const targets = state.status?.layouts[shot.layout]?.targets ?? [];
  const next = [...decoded, ...targets.map((_, index) => `target${index}`)];
  // Radiance comes last, since it alone needs the whole frame lit again.
  return [first, next, ["radiance"]].map((names) => fetchStep([shot], names, "Fetching values")).find(Boolean);
}

/** @type {(shot: Shot, scene: Json) => Step | undefined} */
function checkStep({ job }, scene) {
  const step = { activity: "Checking", yields: true };
  if (state.surfaceCheck?.job !== job) {
    return { ...step, run: async (signal) => update({ surfaceCheck: await diagnoseSurfaces(job, signal) }) };
  }
  if (state.lightCheck?.job === scene) return undefined;
  return { ...step, run: async (signal) => update({ lightCheck: await diagnoseLights(scene, state.objects, signal) }) };
}

/** @param {Json} scene */
function nextStep(scene) {
  const { shots, channel } = state, [a] = shots;
  if (!state.picture) return draftStep(shots, channel);
  if (state.moving || hasMoved) {
    const step = state.grid ? thumbnailStep(a) : drawn.shots === shots ? undefined : draftStep(shots, channel);
    return step ?? (state.moving ? undefined : pauseStep);
  }
  return (state.grid ? thumbnailStep(a) : undefined)
    ?? pictureStep(shots, channel)
    ?? (state.picked ? pickStep(a) : undefined)
    ?? thumbnailStep(a)
    ?? fetchStep(shots, ["color"], "Rendering")
    ?? checkStep(a, scene)
    ?? fetchStep([a], ["depth"], "Checking"); // which tells the lights that are hidden
}

function advance() {
  const scene = currentScene(), job = currentJob();
  const shots = job ? shotsOf(shotA(job), state.compared) : state.shots;
  if (shots !== state.shots) return update({ shots });
  hasMoved ||= state.moving;
  if (running) {
    const isStale = running.shots !== shots && !(running.step.isDraft && state.orbit);
    if (!scene || isStale || (running.step.yields && !nextStep(scene)?.yields)) running.abort.abort();
    return;
  }
  if (!scene || state.problem) return;
  const step = nextStep(scene);
  if (!step) return state.activity && update({ activity: "" });
  const abort = new AbortController();
  running = { step, shots, abort };
  update({ activity: step.activity });
  step.run(abort.signal).catch(report).finally(() => {
    running = null;
    advance();
  });
}

export const startPipeline = () => onUpdate(advance);
