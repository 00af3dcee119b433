/** Reading the server's explanation of a pixel, which docs/pick.md describes. */

/** @import {Json} from "./job.js" */

/**
 * A source of light, or several.
 * @typedef {object} Share
 * @property {string} source
 * @property {number[]} radiance
 * @property {number} part of the pixel's radiance
 * @property {string} [reason] why it gives nothing
 * @property {string} [path] in the job
 */

const MOST_LISTED = 12;
/** Factors that say nothing while they are 1. */
const OF_A_MAP = /_(scale|strength)$/;

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Json} light */
const pathOf = ({ source }) => (["emission", "other lights"].includes(source) ? undefined : `scene.${source}`);

/**
 * The strongest first. Of many lights, the rest are added up, or counted by their reason.
 * @param {Json} pick
 * @returns {Share[]}
 */
export function sharesOf({ lights, radiance: whole }) {
  /** @type {Json[]} */
  const sorted = lights.toSorted((/** @type {Json} */ a, /** @type {Json} */ b) => Math.abs(sum(b.radiance)) - Math.abs(sum(a.radiance)));
  /** @type {Map<string | undefined, Json[]>} */
  const rest = new Map();
  for (const light of sorted.slice(MOST_LISTED)) (rest.get(light.reason) ?? rest.set(light.reason, []).get(light.reason))?.push(light);
  /** @type {(group: Json[]) => Share} */
  function shareOf(group) {
    const [first] = group, radiance = [0, 1, 2].map((c) => sum(group.map((light) => light.radiance[c])));
    const name = group.length > 1 ? { source: `${group.length} more` } : { source: first.source, path: pathOf(first) };
    return { ...name, radiance, part: sum(radiance) / (sum(whole) || 1), reason: first.reason };
  }
  return [...sorted.slice(0, MOST_LISTED).map((light) => [light]), ...rest.values()].map(shareOf);
}

/**
 * The place among `layers` of the surface that the data channels show, or -1.
 * @param {Json} pick
 * @returns {number}
 */
export const mainLayer = (pick) => pick.layers.findIndex((/** @type {Json} */ layer) =>
  ["object", "node", "triangle", "depth"].every((key) => layer[key] === pick[key]));

/**
 * What a surface does to those behind it.
 * @param {Json} layer
 */
export function kindOf({ alpha, material }) {
  const kinds = [alpha < 1 && `alpha ${Number(alpha.toPrecision(3))}`, material.transmission > 0 && "glass"];
  return kinds.filter(Boolean).join(", ") || "opaque";
}

/**
 * A material's values at the point, each with its factor if a map or vertex colours have changed
 * that, and then the factors that have no such value.
 * @param {Json} material
 * @returns {{name: string, value: number[], factor?: number[]}[]}
 */
export function valuesOf({ factors, ...material }) {
  /** @param {number | number[]} value */
  const listed = (value) => [value].flat();
  const own = Object.entries(material).filter(([, value]) => typeof listed(value)[0] === "number").map(([name, given]) => {
    const value = listed(given), factor = listed(factors[name] ?? given).slice(0, value.length);
    return { name, value, factor: factor.some((part, i) => Math.abs(part - value[i]) > 1e-4) ? factor : undefined };
  });
  const others = Object.keys(factors).filter((name) => !(name in material || (OF_A_MAP.test(name) && factors[name] === 1)));
  return [...own, ...others.map((name) => ({ name, value: listed(factors[name]) }))];
}
