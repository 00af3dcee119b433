/**
 * Decides what to ask the server for next. One request runs at a time, the most urgent first, so
 * a slow server skips camera positions and never builds up a queue.
 */

import { CHANNELS, inspectedChannels, outputOf } from "../core/channels.js";
import { draft, MOST_PIXELS, shrunk } from "../core/job.js";
import { mainLayer } from "../core/pick.js";
import { clamp } from "../core/vector.js";
import { memo, onUpdate, state, update } from "../state.js";
import { ask, Failure, report } from "./api.js";
import { diagnoseLights, diagnosePicture, diagnoseSurfaces } from "./diagnose.js";
import { levelsForPng } from "./display.js";
import { comparedJob, currentJob, currentLights, currentScene } from "./scene.js";
import { renderRasters, Shot } from "./shot.js";

/** @import {View} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */

/**
 * @typedef {object} Step
 * @property {string} activity
 * @property {(signal: AbortSignal) => Promise<void>} run
 * @property {boolean} [isDraft] it may finish after the camera has moved on, or nothing would show
 * @property {boolean} [yields] to anything that the user asks for
 */

const THUMBNAIL_PIXELS = 160 * 90, GRID_PIXELS = 256 * 144, THUMBNAILS_AT_ONCE = 16;
const DRAFT_SIZES = [160, 224, 320, 448, 640, 896, 1280].map((side) => (side * side * 9) / 16);
const DRAFT_MS = { tooQuick: 30, tooSlow: 80 };
const LONGEST_PAUSE_MS = 700;

const shotA = memo((/** @type {Json} */ job) => new Shot(shrunk(job, MOST_PIXELS)));

const shotsOf = memo((/** @type {Shot} */ a, /** @type {Json | null} */ compared) =>
  (compared ? [a, new Shot(shrunk(comparedJob(compared), MOST_PIXELS))] : [a]));

/** Whether more changes are about to come, so that a draft will do. */
const isMoving = () => state.moving || state.playing;

let draftSize = 2, pauseMs = 0, hasMoved = false;
/** What the picture and the thumbnails were last made from. */
let drawn = { shots: state.shots, channel: "" }, thumbnailed = { shot: state.shots[0], pixels: 0, names: new Set() };
/** @type {Json | null} the scene of `state.outline` */
let outlined = null;
/** @type {{step: Step, job: Json | null, shots: Shot[], abort: AbortController} | null} */
let running = null;

/** @type {(shots: Shot[], channel: string) => Step} */
const draftStep = (shots, channel) => ({
  activity: "Rendering",
  isDraft: true,
  async run(signal) {
    const start = performance.now(), output = outputOf(channel, "png", CHANNELS[channel].bytes ? null : levelsForPng(channel));
    const replies = await Promise.all(shots.map(({ job }) =>
      renderRasters(draft(job, DRAFT_SIZES[draftSize]), [output], signal)));
    const ms = performance.now() - start, change = Number(ms < DRAFT_MS.tooQuick) - Number(ms > DRAFT_MS.tooSlow);
    if (isMoving()) draftSize = clamp(draftSize + change, 0, DRAFT_SIZES.length - 1);
    drawn = { shots, channel };
    const rasters = replies.map(({ frames }) => frames[0][output.name]);
    const [{ view }] = replies;
    update({ picture: { channel, view, rasters, coverage: [null, null], surfaces: [], exact: false } });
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
      const { stats } = await shot.fetch(shot.lacks(names), signal);
      if (names[0] === "color") pauseMs = Math.min(stats.job_ms, LONGEST_PAUSE_MS);
      update({});
    },
  };
}

/** @type {(shots: Shot[], channel: string) => Step | undefined} */
function pictureStep(shots, channel) {
  if (state.picture?.exact && drawn.shots === shots && drawn.channel === channel) return undefined;
  const { everywhere, colouring } = CHANNELS[channel], isFalse = colouring === "false", isComparison = shots.length > 1;
  const names = [channel, ...(everywhere ? [] : ["id"]), ...(isFalse ? [`${channel}_png`] : [])];
  /** @param {string} name */
  const each = (name) => shots.map(({ rasters }) => rasters[name]);
  return fetchStep(shots, names, "Rendering") ?? (isComparison ? fetchStep(shots, ["id"], "Rendering") : undefined) ?? {
    activity: "Rendering",
    async run() {
      drawn = { shots, channel };
      update({ picture: {
        channel, exact: true, view: /** @type {View} */ (shots[0].view), rasters: each(channel),
        coverage: everywhere ? [null, null] : each("id"),
        surfaces: isComparison ? each("id") : [],
        falseColours: isFalse ? each(`${channel}_png`) : undefined,
      } });
    },
  };
}

/**
 * Only the thumbnails in sight, and a few at a time, so that nothing else waits long for them.
 * @type {(shot: Shot) => Step | undefined}
 */
function thumbnailStep(shot) {
  const pixels = state.grid && !isMoving() ? GRID_PIXELS : THUMBNAIL_PIXELS;
  const made = thumbnailed.shot === shot && thumbnailed.pixels >= pixels ? thumbnailed : { shot, pixels, names: new Set() };
  const most = state.status?.limits.outputs;
  const names = state.tiles.filter((name) => !made.names.has(name)).slice(0, isMoving() ? most : Math.min(most, THUMBNAILS_AT_ONCE));
  if (!names.length) return undefined;
  return {
    activity: "Rendering the thumbnails",
    isDraft: isMoving(),
    async run(signal) {
      const { frames } = await renderRasters(draft(shot.job, made.pixels), names.map((name) => outputOf(name, "png")), signal);
      const thumbnails = new Map(state.thumbnails);
      for (const name of names) thumbnails.set(name, frames[0][`${name}_png`]);
      thumbnailed = { ...made, names: new Set([...made.names, ...names]) };
      update({ thumbnails });
    },
  };
}

/** @type {(scene: Json) => Step | undefined} */
const outlineStep = (scene) => (outlined === scene ? undefined : {
  activity: "Rendering",
  async run(signal) {
    const outline = await ask("outline", scene, signal);
    outlined = scene;
    update({ outline });
  },
});

/** @type {(shot: Shot) => Step | undefined} */
const boxStep = (shot) => (!state.boxes || shot.annotations ? undefined : {
  activity: "Measuring the boxes",
  run: (signal) => shot.fetchAnnotations(signal).then(() => update({})),
});

/** @type {(shot: Shot, pixel: {x: number, y: number}) => Step | undefined} */
const explainStep = (shot, pixel) => (state.explained?.shot === shot && state.explained.pixel === pixel ? undefined : {
  activity: "Explaining the pixel",
  async run(signal) {
    try {
      const pick = await ask("pick", shot.job, signal, pixel);
      update({ explained: { shot, pixel, pick, layer: mainLayer(pick) } });
    } catch (error) {
      if (!(error instanceof Failure) || state.connection !== "online") throw error;
      update({ explained: { shot, pixel, fault: error.message, layer: -1 } }); // the picture is still good
    }
  },
});

/** @type {(shot: Shot, pixel: {x: number, y: number}) => Step | undefined} */
function pickStep(shot, pixel) {
  const decoded = inspectedChannels(shot.job);
  const first = [...decoded.filter((name) => !CHANNELS[name].costly), "target0", "target1", "raw_depth"];
  /** @type {unknown[]} known once the first are fetched */
  const targets = state.status?.layouts[shot.layout]?.targets ?? [];
  const next = [...decoded, ...targets.map((_, index) => `target${index}`)];
  /** @param {string[]} names */
  const values = (names) => fetchStep([shot], names, "Fetching values");
  // The quickest first: an explanation may need shaders of its own, and radiance the whole frame lit again.
  return values(first) ?? explainStep(shot, pixel) ?? values(next) ?? values(["radiance"]);
}

/** @type {(shot: Shot, scene: Json) => Step | undefined} */
function checkStep({ job }, scene) {
  const step = { activity: "Checking", yields: true }, objects = state.outline?.objects, lights = currentLights();
  if (state.pictureCheck?.job !== job) {
    return { ...step, run: async (signal) => update({ pictureCheck: await diagnosePicture(job, objects, lights, signal) }) };
  }
  if (state.surfaceCheck?.job !== job) {
    return { ...step, run: async (signal) => update({ surfaceCheck: await diagnoseSurfaces(job, signal) }) };
  }
  if (state.lightCheck?.job === scene) return undefined;
  return { ...step, run: async (signal) => update({ lightCheck: await diagnoseLights(scene, objects, lights, signal) }) };
}

/** @param {Json} scene */
function nextStep(scene) {
  const { shots, channel } = state, [a] = shots;
  if (!state.picture) return draftStep(shots, channel);
  if (isMoving() || hasMoved) {
    const step = state.grid ? thumbnailStep(a) : drawn.shots === shots ? undefined : draftStep(shots, channel);
    return step ?? (isMoving() ? undefined : pauseStep);
  }
  return (state.grid ? thumbnailStep(a) : undefined)
    ?? pictureStep(shots, channel)
    ?? outlineStep(scene)
    ?? boxStep(a)
    ?? (state.picked ? pickStep(a, state.picked) : undefined)
    ?? thumbnailStep(a)
    ?? fetchStep(shots, ["color"], "Rendering")
    ?? checkStep(a, scene)
    ?? fetchStep([a], ["depth"], "Checking"); // which tells the lights that are hidden
}

function advance() {
  const scene = currentScene(), job = currentJob();
  const shots = job ? shotsOf(shotA(job), state.compared) : state.shots;
  if (shots !== state.shots) return update({ shots });
  hasMoved ||= isMoving();
  if (running) {
    const isStale = running.shots !== shots && !(running.step.isDraft && hasMoved && running.job === state.job);
    if (!scene || isStale || (running.step.yields && !nextStep(scene)?.yields)) running.abort.abort();
    return;
  }
  if (!scene || state.problem || state.connection !== "online") return;
  const step = nextStep(scene);
  if (!step) return state.activity && update({ activity: "" });
  const abort = new AbortController();
  running = { step, job: state.job, shots, abort };
  update({ activity: step.activity });
  step.run(abort.signal).catch(report).finally(() => {
    running = null;
    advance();
  });
}

export const startPipeline = () => onUpdate(advance);
