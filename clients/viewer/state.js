/** All that the page shows. Values are replaced and never changed, so identity tells what is new. */

/** @import {Orbit, View} from "./core/camera.js" */
/** @import {Finding} from "./core/checks.js" */
/** @import {Json} from "./core/job.js" */
/** @import {Span} from "./core/json_text.js" */
/** @import {Levels, Raster} from "./core/raster.js" */
/** @import {Clip, Joints} from "./core/sequence.js" */
/** @import {Dropped} from "./render/files.js" */
/** @import {Shot} from "./render/shot.js" */
/** @import {Watch} from "./render/watch.js" */

/**
 * One channel, ready to be shown.
 * @typedef {object} Picture
 * @property {string} channel
 * @property {View} view
 * @property {Raster[]} rasters A's, and B's in a comparison
 * @property {(Raster | null)[]} coverage for each
 * @property {Raster[]} surfaces the ids of A and B, in an exact comparison
 * @property {boolean} exact the rasters are values, and not the pixels of a small PNG
 * @property {Raster[]} [falseColours] shown in place of the values
 */

/** @typedef {{code: string, message: string, path?: string, span?: Span | null, text?: string, files?: string[]}} Problem `span` is in `text` */

/**
 * The server's answer about a pixel.
 * @typedef {object} Explained
 * @property {Shot} shot
 * @property {{x: number, y: number}} pixel
 * @property {Json} [pick]
 * @property {string} [fault] why there is none
 * @property {number} layer which is shown
 */

/**
 * Where the job's files come from.
 * @typedef {object} Sources
 * @property {Json} known the hashes that came with it
 * @property {Dropped} dropped
 * @property {string} jobPath where the job's own file is, or would be, among those
 */

export const state = {
  /** @type {Json | null} */ status: null,
  /** @type {"connecting" | "online" | "offline" | "silent" | "locked"} */ connection: "connecting",
  /** What a new text waits for. */ loading: "",
  /** What the accepted job waits for. */ activity: "",
  /** @type {Problem | null} */ problem: null,
  /** Something to tell that does not stop the picture. */ message: "",
  /** @type {Watch | null} */ watch: null,

  /** @type {string | null} null until something is opened */ title: null,
  /** As it is typed. */ text: "",
  /** Whether it waits for a pause in the typing, to be sent. */ isTyping: false,
  /** Whether the user has typed in it since it was opened. */ isEdited: false,
  /** @type {{title: string, text: string, sources: Sources} | null} an edited job that another has replaced */ replaced: null,
  /** What `job` was made from. */ acceptedText: "",
  /** @type {Sources} */ sources: { known: {}, dropped: new Map(), jobPath: "job.json" },
  /** @type {Json | null} the last text that the server accepted, with its files' hashes */ job: null,
  /** @type {Json | null} the server's, of the last frame that rested */ outline: null,
  frame: 0,
  playing: false,
  /** @type {string | null} of `cameras`; null is the first */ camera: null,
  /** @type {Clip | null} null: as the job has it */ clip: null,
  /** @type {Joints} those that the user has set */ joints: {},
  /** @type {Record<string, string>} by control */ overrides: {},
  /** @type {Record<string, string> | null} what B has instead */ compared: null,
  /** @type {Orbit | null} null: the job's own camera. A turntable turns it too */ orbit: null,
  moving: false,

  channel: "color",
  /** @type {number | null} */ component: null,
  /** @type {Record<string, Levels | undefined>} those that the user has set */ levels: {},
  /** @type {"wipe" | "difference"} */ compareMode: "wipe",
  wipe: 0.5,
  /** @type {"camera" | "picture"} what a drag moves */ tool: "camera",
  /** @type {{scale: number, x: number, y: number} | null} null fits the picture */ zoom: null,
  /** @type {{x: number, y: number} | null} */ picked: null,
  /** @type {{x: number, y: number} | null} on the stage */ pointer: null,
  marks: true,
  boxes: false,
  grid: false,
  /** @type {string[]} the channels whose thumbnails are in sight */ tiles: [],
  tab: "pixel",

  /** @type {Shot[]} A, and B in a comparison */ shots: [],
  /** @type {Picture | null} */ picture: null,
  /** @type {Explained | null} of the pixel that was picked last */ explained: null,
  /** @type {Map<string, Raster> | null} */ thumbnails: null,
  /** @type {{job: Json, findings: Finding[], flags: Raster} | null} */ surfaceCheck: null,
  /** @type {{job: Json, findings: Finding[]} | null} */ lightCheck: null,
  /** @type {{job: Json, findings: Finding[], remarks: Finding[], notes: string[]} | null} with a note for each light */
  pictureCheck: null,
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

/** @param {string} message */
export const tell = (message) => update({ message });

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
