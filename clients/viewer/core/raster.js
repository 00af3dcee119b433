/** Arrays of pixel values: measuring them, and turning them into something to look at. */

/**
 * @typedef {object} Raster
 * @property {number} width
 * @property {number} height
 * @property {number} components
 * @property {Uint8Array | Uint8ClampedArray | Uint16Array | Float32Array} data
 */

/** @typedef {[black: number, white: number]} Levels */

/**
 * Which values count.
 * @typedef {object} Selection
 * @property {number | null} component or else the first three
 * @property {Raster | null} coverage 0 where there is no surface
 */

const NAN_COLOUR = [255, 0, 255], INFINITY_COLOUR = [0, 255, 255];
/** As in the server's pictures. */
const HEAT = [[0, 0, 0], [38.25, 25.5, 191.25], [229.5, 38.25, 63.75], [255, 204, 0], [255, 255, 255]];
const STEPS = 255 * 16;

/** @type {(raster: Raster, x: number, y: number) => number[]} */
export function valuesAt({ width, components, data }, x, y) {
  const at = (y * width + x) * components;
  return Array.from(data.subarray(at, at + components));
}

/**
 * The fewest digits that give back the same 32-bit float.
 * @param {number} value
 */
export function exactText(value) {
  if (Number.isInteger(value) && Math.abs(value) < 1e7) return String(value);
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return Math.abs(short) < 1e-4 ? short.toExponential() : String(short);
  }
  return String(value);
}

/** @type {(value: number, digits?: number) => string} */
export const shortText = (value, digits = 4) => String(Number(value.toPrecision(digits)));

/**
 * The components from `first` up to `end`. A picture without alpha has none to isolate.
 * @type {(raster: Raster, selection: Selection) => [first: number, end: number]}
 */
const selected = ({ components }, { component }) =>
  component === null || component >= components ? [0, Math.min(components, 3)] : [component, component + 1];

/**
 * The range of the finite values, and the count of the others.
 * @param {Raster} raster
 * @param {Selection} selection
 */
export function measure(raster, selection) {
  const { data, components } = raster, [first, end] = selected(raster, selection);
  const covered = selection.coverage?.data;
  let min = Infinity, max = -Infinity, nans = 0, infinities = 0;
  for (let pixel = 0, at = 0; at < data.length; pixel++, at += components) {
    if (covered?.[pixel] === 0) continue;
    for (let c = first; c < end; c++) {
      const value = data[at + c];
      if (Number.isFinite(value)) {
        if (value < min) min = value;
        if (value > max) max = value;
      } else if (Number.isNaN(value)) nans++;
      else infinities++;
    }
  }
  return min > max ? { min: 0, max: 0, nans, infinities } : { min, max, nans, infinities };
}

/**
 * @param {Raster} raster
 * @param {Selection} selection
 * @param {Levels} span rising
 * @param {number} binCount
 * @returns {Uint32Array[]} for each selected component
 */
export function histogram(raster, selection, [low, high], binCount) {
  const { data, components } = raster, [first, end] = selected(raster, selection);
  const covered = selection.coverage?.data, perUnit = binCount / (high - low);
  return Array.from({ length: end - first }, (_, i) => {
    const bins = new Uint32Array(binCount);
    for (let pixel = 0, at = first + i; at < data.length; pixel++, at += components) {
      if (covered?.[pixel] === 0 || !(data[at] >= low && data[at] <= high)) continue;
      bins[Math.min(Math.floor((data[at] - low) * perUnit), binCount - 1)]++;
    }
    return bins;
  });
}

/**
 * The absolute difference, and the share of the surfaces' pixels that have any.
 * @param {Raster[]} rasters A and B, of the same shape
 * @param {number | null} component that alone counts
 * @param {Raster[]} coverage of each: a pixel counts if either has a surface
 */
export function difference([a, b], component, coverage) {
  const data = new Float32Array(a.data.length), { components } = a;
  const only = component !== null && component < components ? component : null;
  let differing = 0, surfaces = 0;
  for (let pixel = 0, at = 0; at < data.length; pixel++) {
    let differs = false;
    for (let c = 0; c < components; c++, at++) {
      if (a.data[at] === b.data[at]) continue;
      data[at] = Math.abs(a.data[at] - b.data[at]);
      differs ||= only === null || c === only;
    }
    if (coverage.length && !coverage[0].data[pixel] && !coverage[1].data[pixel]) continue;
    surfaces++;
    differing += Number(differs);
  }
  return { raster: { ...a, data }, share: differing / (surfaces || 1) };
}

/** @param {number} linear */
export const toSrgb = (linear) => (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);

/**
 * @param {string | undefined} colouring
 * @returns {Uint8ClampedArray[]} red, green and blue at each step from black to white
 */
function ramps(colouring) {
  return [0, 1, 2].map((c) => Uint8ClampedArray.from({ length: STEPS + 1 }, (_, step) => {
    const t = step / STEPS;
    if (colouring === "srgb") return 255 * toSrgb(t);
    if (colouring !== "heat") return 255 * t;
    const stop = Math.min(Math.floor(t * 4), 3);
    return HEAT[stop][c] + (HEAT[stop + 1][c] - HEAT[stop][c]) * (t * 4 - stop);
  }));
}

/** @type {Record<string, Uint8ClampedArray[]>} */
const RAMPS = { linear: ramps(undefined), srgb: ramps("srgb"), heat: ramps("heat") };

/**
 * One component comes out grey, and a pixel without a surface black.
 * @param {Raster} raster
 * @param {Selection & {levels: Levels, colouring?: string, keepAlpha?: boolean}} look
 * @returns {Uint8ClampedArray<ArrayBuffer>} RGBA
 */
export function paint(raster, look) {
  const { data, components } = raster, [first, end] = selected(raster, look);
  const [black, white] = look.levels, gain = 1 / (white - black), covered = look.coverage?.data;
  const ramp = RAMPS[look.colouring ?? ""] ?? RAMPS.linear, repeats = look.colouring === "repeat";
  const stride = end - first > 1 ? 1 : 0, shown = stride ? end - first : 3;
  const hasAlpha = look.keepAlpha && components === 4 && stride;
  const rgba = new Uint8ClampedArray(raster.width * raster.height * 4);
  for (let pixel = 0, at = first; at < data.length; pixel++, at += components) {
    rgba[4 * pixel + 3] = hasAlpha ? data[at + 3] : 255;
    if (covered?.[pixel] === 0) continue;
    for (let c = 0; c < shown; c++) {
      const value = data[at + c * stride];
      if (!Number.isFinite(value)) {
        rgba.set(Number.isNaN(value) ? NAN_COLOUR : INFINITY_COLOUR, 4 * pixel);
        break;
      }
      let t = (value - black) * gain;
      if (t < 0 || t > 1) t = repeats ? t - Math.floor(t) : Number(t > 1);
      rgba[4 * pixel + c] = ramp[c][(t * STEPS + 0.5) | 0];
    }
  }
  return rgba;
}
