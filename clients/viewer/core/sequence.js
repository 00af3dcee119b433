/**
 * One frame of a job, as a job. It keeps its `frames` and names one as `only_frame`, since the
 * server fits a camera to the whole sequence, and motion depends on the frames around.
 */

import { withFrames, withObject, withScene } from "./job.js";
import { clamp } from "./vector.js";

/** @import {Json} from "./job.js" */

/** @typedef {{object: number, animation: number}} Clip */
/** @typedef {Record<number, Record<string, number>>} Joints by the object's place, and by name */

/** A camera has the fields of at most one list in each group. */
const EXCLUSIVE = [
  [["position", "look_at"], ["pose"], ["orbit"], ["from_model"]],
  [["fov"], ["intrinsics"], ["ortho_height"]],
];

/** The fields of a frame that other frames depend on. The rest is its look. */
const SHAPING = ["camera", "cameras", "objects", "time"];
const USUAL_FPS = 30;

/**
 * A camera or settings, as a frame changes them.
 * @type {(base?: Json, changes?: Json) => Json | undefined}
 */
function merged(base, changes) {
  if (!base || !changes) return base ?? changes;
  const result = { ...base, ...changes };
  for (const group of EXCLUSIVE) {
    const given = group.find((keys) => keys.some((key) => key in changes));
    for (const key of group.flat()) if (given && !given.includes(key)) delete result[key];
  }
  for (const key of ["orbit", "intrinsics", "ssao"]) {
    if (changes[key] && typeof base[key] === "object") result[key] = { ...base[key], ...changes[key] };
  }
  return result;
}

/** @type {(object: Json, test: (key: string) => boolean) => Json} */
const keeping = (object, test) => Object.fromEntries(Object.entries(object).filter(([key]) => test(key)));

/** @param {Json | undefined} camera */
const sizeless = (camera) => camera && keeping(camera, (key) => key !== "width" && key !== "height");

/**
 * The job with one of its `cameras`, by default the first, as its `camera`, and at that one's size.
 * @type {(job: Json, chosen: string | null) => Json}
 */
export function oneCamera({ cameras, ...job }, chosen) {
  const name = chosen ?? Object.keys(cameras ?? {})[0], own = cameras ? cameras[name] : job.camera;
  const { width = job.width, height = job.height } = own ?? {};
  return withFrames({ ...job, width, height, camera: sizeless(own) }, ({ cameras: changes, ...frame }) =>
    ({ ...frame, camera: sizeless(changes?.[name] ? merged(own, changes[name]) : frame.camera) }));
}

/**
 * The frame's look moves into the job itself, where settings can be laid over it.
 * @type {(job: Json, index: number, camera?: string | null) => Json}
 */
export function oneFrame(whole, index, camera = null) {
  const job = { ...oneCamera(whole, camera), only_frame: whole.frames && index };
  if (!Array.isArray(whole.frames)) return job;
  const { settings, post = whole.post, ...scene } = keeping(whole.frames[index], (key) => !SHAPING.includes(key));
  const looking = { ...withScene(job, scene), post, settings: merged(whole.settings, settings) };
  return withFrames(looking, (frame) => keeping(frame, (key) => SHAPING.includes(key)));
}

/**
 * The camera of a job of one frame, before a turntable turns it.
 * @type {(job: Json) => Json | undefined}
 */
export const cameraIn = (job) => job.frames?.[job.only_frame]?.camera ?? job.camera;

/**
 * Gives every frame the same `camera` or `cameras`.
 * @type {(job: Json, fields: {camera?: Json, cameras?: Json}) => Json}
 */
export const withCamera = (job, fields) =>
  withFrames({ ...job, camera: undefined, ...fields }, (frame) => ({ ...frame, camera: undefined }));

/**
 * The same, for cameras that even a turntable is not to move.
 * @type {(job: Json, cameras: Json[]) => Json}
 */
export const withProbes = (job, cameras) => withCamera(
  job.frames?.turntable ? { ...job, frames: undefined, only_frame: undefined } : job, { cameras: { ...cameras } });

/**
 * In radians, how far a turntable has taken the camera of a job of one frame.
 * @param {Json} job
 */
export const turnOf = ({ frames, only_frame: frame }) => (frames?.turntable ? (2 * Math.PI * frame) / frames.turntable : 0);

/**
 * A job that is no sequence becomes one, of the clip.
 * @type {(job: Json, clip: Clip | null) => Json}
 */
export function withClip(job, clip) {
  if (!clip) return job;
  const playing = withObject(job, clip.object, () => ({ animation: clip.animation }));
  return job.frames ? playing : { ...withScene(playing, { time: undefined }), frames: { animate: {} } };
}

/** @type {(job: Json, joints: Joints) => Json} */
export const withJoints = (job, joints) => Object.entries(joints).reduce(
  (posed, [index, values]) => withObject(posed, Number(index), (given) => ({ joints: { ...given.joints, ...values } })), job);

/**
 * Only an animation has a speed of its own. Anything else is played in about three seconds.
 * @type {(job: Json, frameCount: number) => number}
 */
export const framesPerSecond = ({ frames }, frameCount) =>
  (frames?.animate ? frames.animate.fps ?? USUAL_FPS : clamp(frameCount / 3, 2, USUAL_FPS));

/** @type {(job: Json) => number | undefined} */
export function timeOf({ frames, only_frame: frame, scene }) {
  if (frames?.animate) return (frames.animate.start ?? 0) + frame / (frames.animate.fps ?? USUAL_FPS);
  return frames?.[frame]?.time ?? scene?.time;
}
