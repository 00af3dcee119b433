/** All that the page shows. Values are replaced and never changed, so identity tells what is new. */

/** @import {Orbit, View} from "./core/camera.js" */
/** @import {Finding} from "./core/checks.js" */
/** @import {Json} from "./core/job.js" */
/** @import {Span} from "./core/json_text.js" */
/** @import {Levels, Raster} from "./core/raster.js" */
/** @import {Shot} from "./render/shot.js" */

/**
 * One channel, ready to be shown.
 * @typedef {object} Picture
 * @property {string} channel
 * @property {View} view
 * @property {Raster[]} rasters A's, and B's in a comparison
 * @property {(Raster | null)[]} coverage for each
 * @property {boolean} exact the rasters are values, and not the pixels of a small PNG
 * @property {Raster[]} [falseColours] shown in place of the values
 */

/** @typedef {{code: string, message: string, path?: string, span?: Span | null, files?: string[]}} Problem */

export const state = {
  /** @type {Json | null} */ status: null,
  /** @type {"connecting" | "online" | "offline" | "locked"} */ connection: "connecting",
  /** What a new text waits for. */ loading: "",
  /** What the accepted job waits for. */ activity: "",
  /** @type {Problem | null} */ problem: null,

  /** @type {string | null} null until something is opened */ title: null,
  text: "",
  /** @type {Json | null} the last text that the server accepted, with its files' hashes */ job: null,
  frame: 0,
  /** @type {Record<string, string>} by control */ overrides: {},
  /** @type {Record<string, string> | null} what B has instead */ compared: null,
  /** @type {Orbit | null} null: the job's own camera */ orbit: null,
  moving: false,

  channel: "color",
  /** @type {number | null} */ component: null,
  /** @type {Record<string, Levels | undefined>} those that the user has set */ levels: {},
  /** @type {"wipe" | "difference"} */ compareMode: "wipe",
  wipe: 0.5,
  /** @type {"camera" | "picture"} what a drag moves */ tool: "camera",
  /** @type {{scale: number, x: number, y: number} | null} null fits the picture */ zoom: null,
  /** @type {{x: number, y: number} | null} */ picked: null,
  /** @type {{x: number, y: number} | null} */ hovered: null,
  marks: true,
  grid: false,
  tab: "pixel",

  /** @type {Shot[]} A, and B in a comparison */ shots: [],
  /** @type {Picture | null} */ picture: null,
  /** @type {Json[]} as `done` lists them */ objects: [],
  /** @type {Map<string, Raster> | null} */ thumbnails: null,
  /** @type {{job: Json, findings: Finding[], flags: Raster} | null} */ surfaceCheck: null,
  /** @type {{job: Json, findings: Finding[]} | null} */ lightCheck: null,
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onUpdate = (listener) => listeners.push(listener);

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/**
 * Calls `compute` only when an argument is not the one of the call before.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result} compute
 * @returns {(...args: Arguments) => Result}
 */
export function memo(compute) {
  /** @type {{args: Arguments, result: Result} | undefined} */
  let last;
  return (...args) => {
    if (!last || args.some((arg, i) => arg !== last?.args[i])) last = { args, result: compute(...args) };
    return last.result;
  };
}
