/** The channels and formats that the server's status describes, and how each channel is shown. */

/** @import {Levels} from "./raster.js" */
/** @import {Json} from "./job.js" */

/**
 * @typedef {object} Channel
 * @property {string} about
 * @property {string} components a letter for each
 * @property {string[]} formats
 * @property {Levels} [levels] or else they are fitted to the frame
 * @property {"srgb" | "heat" | "repeat" | "false"} [colouring]
 * @property {boolean} [bytes] its PNG holds the values themselves
 * @property {boolean} [everywhere] it has values where there is no surface
 * @property {boolean} [unmasked] its PNG shows the lack of a surface as the value 0, and not always as black
 * @property {boolean} [nearIsBright]
 * @property {boolean} [zeroIsBlack]
 * @property {boolean} [inspected] it is among a picked pixel's decoded values
 * @property {boolean} [costly] it takes a target or a pass of its own
 * @property {string} [setting] without which it says nothing
 * @property {Json} [output] if its name is not enough to ask for it
 */

/** @typedef {{title: string, suffix: string, picture: boolean}} Format */

/** @type {Levels} */
const UNIT = [0, 1];
/** @type {Levels} */
export const BYTE = [0, 255];

/** @type {Record<string, Partial<Channel>>} */
const LOOKS = {
  bytes: { levels: BYTE, bytes: true, unmasked: true },
  light: { levels: UNIT, colouring: "srgb" },
  fraction: { levels: UNIT, unmasked: true },
  direction: { levels: [-1, 1] },
  repeating: { levels: UNIT, colouring: "repeat" },
  low_bright: { nearIsBright: true },
  false_color: { colouring: "false" },
  motion: { colouring: "false", components: "" },
  ramp: { colouring: "heat", unmasked: true },
};

/** @type {Record<string, Channel>} in the order shown; empty until the server has answered */
export let CHANNELS = {};
/** @type {Record<string, Format>} */
export let FORMATS = {};

/**
 * A channel in view space is listed again in world space, as `world_NAME`.
 * @type {(name: string, row: Json) => {name: string, rank: number, channel: Channel}[]}
 */
function entriesOf(name, { meaning, formats, space, viewer }) {
  const about = meaning.split(". ")[0].replaceAll("`", ""), last = Number.MAX_SAFE_INTEGER;
  const channel = {
    formats, components: viewer.letters, ...LOOKS[viewer.look],
    about: space ? `${about}, in ${space} space` : about,
    everywhere: viewer.lit, zeroIsBlack: viewer.from_zero,
    inspected: viewer.inspected, costly: viewer.costly, setting: viewer.setting,
  };
  const entry = { name, rank: viewer.rank ?? last, channel };
  if (space !== "view") return [entry];
  const inWorld = { about: `${about}, in world space`, inspected: false, output: { channel: name, space: "world" } };
  return [entry, { name: `world_${name}`, rank: last, channel: { ...channel, ...inWorld } }];
}

/** @param {Json} status */
export function learnChannels({ channels, formats }) {
  const entries = Object.entries(channels)
    .filter(([, row]) => row.formats.includes("png") && row.formats.includes("npy"))
    .flatMap(([name, row]) => entriesOf(name, row))
    .sort((a, b) => a.rank - b.rank);
  CHANNELS = Object.fromEntries(entries.map(({ name, channel }) => [name, channel]));
  FORMATS = formats;
}

/** @type {(test: (channel: Channel) => unknown) => string[]} */
export const channelsThat = (test) => Object.keys(CHANNELS).filter((name) => test(CHANNELS[name]));

/** @type {(job: Json) => string[]} */
export const inspectedChannels = (job) =>
  channelsThat(({ inspected, setting }) => inspected && (!setting || job.settings?.[setting]));

/**
 * An entry of a job's `outputs`. Values are named after their channel, and pictures `CHANNEL_png`.
 * @param {string} name
 * @param {string} format
 * @param {Levels | null} [levels] for a picture
 * @param {number | null} [component] that a picture shows alone
 * @returns {Json}
 */
export function outputOf(name, format, levels, component) {
  const { output, colouring, levels: preset } = CHANNELS[name];
  const takesRange = FORMATS[format].picture && colouring !== "false" && levels && levels !== preset;
  return {
    channel: name, ...output, format,
    name: format === "npy" ? name : `${name}_${format}`,
    range: takesRange ? levels : undefined,
    component: FORMATS[format].picture ? component ?? undefined : undefined,
  };
}
