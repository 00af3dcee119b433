/** From a picture's values and the user's levels to what is drawn. */

import { BYTE, CHANNELS } from "../core/channels.js";
import { difference, measure, paint } from "../core/raster.js";
import { memo, state } from "../state.js";

/** @import {Levels, Raster} from "../core/raster.js" */
/** @import {Picture} from "../state.js" */

/** As in the server's PNGs, the dimmest surface stands out from the black background. */
const DIMMEST = 40 / 215;

/** @type {Record<string, Levels>} what the last exact picture of each channel was shown with */
const lastFitted = {};

/**
 * The levels with which the server's PNG looks like the exact picture.
 * @param {string} channel
 */
export const levelsForPng = (channel) => state.levels[channel] ?? CHANNELS[channel].levels ?? lastFitted[channel];

/**
 * @param {{min: number, max: number}} range
 * @param {string} key of the levels
 * @returns {Levels}
 */
export function fittedLevels({ min, max }, key) {
  const channel = CHANNELS[key], span = max - min || Math.abs(max) || 1;
  if (!channel || channel.zeroIsBlack) return [0, max || 1];
  if (channel.levels) return min || max ? [max - span, max] : channel.levels;
  return channel.nearIsBright ? [min + (1 + DIMMEST) * span, min] : [max - (1 + DIMMEST) * span, max];
}

/**
 * @param {Picture} picture
 * @param {boolean} wantsDifference
 * @param {number | null} component
 */
function chooseValues(picture, wantsDifference, component) {
  if (!wantsDifference || picture.rasters.length < 2) return { ...picture, key: picture.channel, share: null };
  const { raster, share } = difference(picture.rasters, component, picture.surfaces);
  return { rasters: [raster], coverage: [null], key: `${picture.channel} difference`, share, falseColours: undefined };
}

/**
 * Of A and B together, so that a wipe shows both on one scale.
 * @param {Raster[]} rasters
 * @param {(Raster | null)[]} coverage
 * @param {number | null} component
 */
const measureAll = (rasters, coverage, component) => rasters
  .map((raster, i) => measure(raster, { coverage: coverage[i], component }))
  .reduce((a, b) => ({
    min: Math.min(a.min, b.min), max: Math.max(a.max, b.max), nans: a.nans + b.nans, infinities: a.infinities + b.infinities,
  }));

const valuesOf = memo(chooseValues), rangeOf = memo(measureAll);

/**
 * The levels for a PNG's bytes, which may have the channel's levels in them already.
 * @param {string} channel
 * @param {Levels} levels
 * @param {boolean} isDifference
 * @returns {Levels}
 */
function levelsInBytes(channel, levels, isDifference) {
  if (CHANNELS[channel].bytes) return levels;
  const baked = levelsForPng(channel);
  if (!isDifference || !baked) return BYTE;
  const perUnit = 255 / Math.abs(baked[1] - baked[0]);
  return [levels[0] * perUnit, Math.max(levels[1] * perUnit, levels[0] * perUnit + 1)];
}

/**
 * @param {Picture} picture
 * @param {boolean} wantsDifference
 * @param {number | null} component
 * @param {typeof state.levels} chosen
 */
function describe(picture, wantsDifference, component, chosen) {
  const { rasters, coverage, key, share, falseColours } = valuesOf(picture, wantsDifference, component);
  const channel = CHANNELS[picture.channel], isDifference = share !== null;
  const range = picture.exact ? rangeOf(rasters, coverage, component) : null;
  if (range) lastFitted[key] = fittedLevels(range, key);
  const levels = chosen[key] ?? CHANNELS[key]?.levels ?? lastFitted[key] ?? BYTE;
  const isPlain = !isDifference && !(channel.colouring === "repeat" && chosen[key]);
  const look = falseColours ? { levels: BYTE }
    : picture.exact ? { levels, colouring: isPlain ? channel.colouring : undefined }
    : { levels: levelsInBytes(picture.channel, levels, isDifference) };
  const images = (falseColours ?? rasters).map((raster, i) => new ImageData(
    paint(raster, { ...look, component, coverage: channel.unmasked ? null : coverage[i], keepAlpha: key === "color" }), raster.width));
  return { rasters, coverage, key, share, range, levels, images, hasLevels: CHANNELS[key]?.colouring !== "false" };
}

const remembered = memo(describe);

/** @typedef {ReturnType<typeof describe>} Display */

export const currentDisplay = () =>
  state.picture && remembered(state.picture, state.compareMode === "difference", state.component, state.levels);
