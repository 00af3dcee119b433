/** Which frame is shown, of which clip and from which camera. */

import { nameOf, objectsOf } from "../core/job.js";
import { shortText } from "../core/raster.js";
import { framesPerSecond, timeOf } from "../core/sequence.js";
import { clamp } from "../core/vector.js";
import { applyText } from "../render/open.js";
import { currentFrame } from "../render/scene.js";
import { memo, state, update } from "../state.js";
import { byId, setPressed, showValue } from "./dom.js";
import { rest } from "./navigate.js";

/** @import {Json} from "../core/job.js" */

const MOST_CLIPS = 500;

const slider = byId("scrub", HTMLInputElement), number = byId("frame", HTMLInputElement);
const clips = byId("clip", HTMLSelectElement), cameras = byId("camera", HTMLSelectElement);

const frameCount = () => state.outline?.frames ?? 1;

/** @type {(frame: number, moving?: boolean) => void} */
export const showFrame = (frame, moving = false) =>
  update({ frame: clamp(Math.floor(frame) || 0, 0, frameCount() - 1), playing: false, moving });

/** @param {number} steps */
export const stepFrame = (steps) => showFrame((((state.frame + steps) % frameCount()) + frameCount()) % frameCount());

let playback = 0;

/** Keeps to the clock, so a slow server skips frames. */
export function togglePlay() {
  const job = currentFrame(), start = performance.now(), first = state.frame;
  cancelAnimationFrame(playback);
  update({ playing: !state.playing && frameCount() > 1 });
  (function tick() {
    if (!job || !state.playing) return;
    const played = Math.floor(((performance.now() - start) / 1000) * framesPerSecond(job, frameCount()));
    const frame = (first + played) % frameCount();
    if (frame !== state.frame) update({ frame });
    playback = requestAnimationFrame(tick);
  })();
}

/** @param {string} camera */
const showCamera = (camera) => update({ camera, orbit: null, picked: null, zoom: null });

export function nextCamera() {
  const names = Object.keys(state.job?.cameras ?? {});
  if (names.length) showCamera(names[(names.indexOf(state.camera ?? names[0]) + 1) % names.length]);
}

/** @type {(job: Json | null, models: Json | undefined) => void} */
const listChoices = memo((job, models) => {
  const animated = objectsOf(job ?? {}).map((object, index) => ({ object, index, animations: models?.[object.model]?.animations ?? [] }))
    .filter(({ animations }) => animations.length);
  const options = animated.slice(0, MOST_CLIPS).flatMap(({ object, index, animations }) =>
    /** @type {Json[]} */ (animations).map(({ name, seconds }, animation) => ({ object, index, name, seconds, animation })))
    .filter(({ seconds }) => seconds > 0).slice(0, MOST_CLIPS)
    .map(({ object, index, name, seconds, animation }) => new Option(
      `${animated.length > 1 ? `${nameOf(object, index)}: ` : ""}${name || `clip ${animation}`}, ${shortText(seconds, 3)} s`,
      `${index} ${animation}`));
  clips.replaceChildren(new Option("clip as written", ""), ...options);
  clips.hidden = !options.length;
  cameras.replaceChildren(...Object.keys(job?.cameras ?? {}).map((name) => new Option(name, name)));
  cameras.hidden = !cameras.length;
});

const modelsOf = memo((/** @type {string} */ text) => JSON.parse(text));

export function drawTimeline() {
  const { job, clip, frame } = state, count = frameCount(), shown = currentFrame(), time = shown ? timeOf(shown) : undefined;
  // Each frame has an outline of its own, and an open list must not be made anew for it.
  listChoices(job, state.outline ? modelsOf(JSON.stringify(state.outline.models)) : undefined);
  byId("timeline").hidden = !job || (count === 1 && clips.hidden && cameras.hidden);
  byId("frames").hidden = count === 1;
  slider.max = number.max = String(count - 1);
  slider.value = String(frame);
  showValue(number, String(frame));
  if (!state.loading) showValue(clips, clip ? `${clip.object} ${clip.animation}` : "");
  showValue(cameras, state.camera ?? cameras.options[0]?.value ?? "");
  byId("frame-count").textContent = `of ${count}${time === undefined ? "" : `, ${time.toFixed(2)} s`}`;
  setPressed(byId("play"), state.playing);
}

slider.addEventListener("input", () => showFrame(slider.valueAsNumber, true));
for (const end of ["change", "pointerup", "pointercancel"]) slider.addEventListener(end, rest);
number.addEventListener("change", () => {
  showFrame(number.valueAsNumber);
  number.value = String(state.frame);
});
cameras.addEventListener("change", () => showCamera(cameras.value));
clips.addEventListener("change", () => {
  const [object, animation] = clips.value.split(" ").map(Number);
  // A still's clip gets the timeline, which then sets the time.
  if (!state.job?.frames) update({ overrides: Object.fromEntries(Object.entries(state.overrides).filter(([key]) => key !== "time")) });
  void applyText(state.text, clips.value ? { object, animation } : null);
});
