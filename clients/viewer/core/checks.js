/** Finds the usual causes of a wrong picture in the G-buffer's values. */

import { facing } from "./camera.js";
import { shortText } from "./raster.js";

/** @import {View} from "./camera.js" */
/** @import {Json, Subject} from "./job.js" */
/** @import {Light} from "./lights.js" */
/** @import {Raster} from "./raster.js" */

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {string} detail
 * @property {string} path in the job
 * @property {string} [channel] that shows it
 * @property {number[]} [spot] where, as fractions of the picture's width and height
 * @property {string} [light] its name
 */

/** @typedef {Record<string, Raster>} Rasters */

export const SURFACE_CHANNELS = ["id", "depth", "normal", "roughness", "metallic"];
export const FACING_AWAY = 1, CULLED = 2;

/** Smooth shading and normal maps tip a few normals past the silhouette, which is no fault. */
export const AWAY_COSINE = -0.2;
const FEWEST_PIXELS = 12, AWAY_SHARE = 0.1, CULLED_SHARE = 0.5;
const ENCLOSED_SHARE = 0.7, BEHIND_SHARE = 0.35;

/**
 * Whether drawing both sides of every triangle brings a nearer surface to this pixel.
 * @type {(oneSided: Rasters, twoSided: Rasters, pixel: number) => boolean}
 */
const isBackFace = (oneSided, twoSided, pixel) => twoSided.id.data[pixel] > 0
  && (oneSided.id.data[pixel] === 0 || twoSided.depth.data[pixel] < 0.999 * oneSided.depth.data[pixel]);

/** The pixels of one id. */
class Tally {
  /** @type {number[]} */ seen = [];
  /** @type {number[]} */ away = [];
  /** @type {number[]} */ culled = [];
  twoSidedCount = 0;
}

/**
 * @param {View} view
 * @param {Rasters} surfaces
 * @param {Rasters} twoSided
 */
function tallyById(view, surfaces, twoSided) {
  /** @type {Map<number, Tally>} */
  const tallies = new Map();
  /** @param {number} id */
  const tallyOf = (id) => tallies.get(id) ?? /** @type {Tally} */ (tallies.set(id, new Tally()).get(id));
  const normals = surfaces.normal.data;
  surfaces.id.data.forEach((id, pixel) => {
    if (id) {
      const normal = [normals[3 * pixel], normals[3 * pixel + 1], normals[3 * pixel + 2]];
      const cosine = facing(view, pixel % view.width, Math.floor(pixel / view.width), normal);
      tallyOf(id).seen.push(pixel);
      if (cosine < AWAY_COSINE) tallyOf(id).away.push(pixel);
    }
    const nearest = twoSided.id.data[pixel];
    if (nearest) tallyOf(nearest).twoSidedCount++;
    if (isBackFace(surfaces, twoSided, pixel)) tallyOf(nearest).culled.push(pixel);
  });
  return tallies;
}

/**
 * One of the pixels, in their midst, as fractions of the picture.
 * @type {(pixels: number[], view: View) => number[]}
 */
export function spotOf(pixels, { width, height }) {
  const row = Math.floor(pixels[pixels.length >> 1] / width), inRow = pixels.filter((pixel) => Math.floor(pixel / width) === row);
  return [((inRow[inRow.length >> 1] % width) + 0.5) / width, (row + 0.5) / height];
}

/** @type {(part: number[], whole: number) => string} */
const percent = (part, whole) => `${Math.round((100 * part.length) / whole)}%`;

/**
 * @param {Json} material
 * @param {number[]} pixels
 * @param {Rasters} surfaces
 * @returns {[title: string, detail: string] | null}
 */
function roughnessMapFault(material, pixels, { roughness, metallic }) {
  const map = material.metallic_roughness_map;
  if (!map || material.unlit) return null;
  let low = 1, high = 0, roughSum = 0, metalSum = 0;
  for (const pixel of pixels) {
    low = Math.min(low, roughness.data[pixel]);
    high = Math.max(high, roughness.data[pixel]);
    roughSum += roughness.data[pixel];
    metalSum += metallic.data[pixel];
  }
  const rule = "Roughness is read from the map's green channel, and metallic from its blue.";
  if (high - low < 0.01) {
    return ["its roughness map shows no pattern", `Roughness is ${shortText(high, 2)} all over, in spite of “${map}”. ${rule}`];
  }
  const ratio = metalSum / roughSum;
  if (ratio > 0.1 && pixels.every((pixel) => Math.abs(metallic.data[pixel] - ratio * roughness.data[pixel]) < 0.02)) {
    return ["its roughness map also makes it metal", `“${map}” looks like a grey image. ${rule} Set "metallic" to 0, or pack the two.`];
  }
  return null;
}

/**
 * @param {View} view
 * @param {Rasters} surfaces SURFACE_CHANNELS
 * @param {Rasters} twoSided id and depth, with no face culled
 * @param {Map<number, Subject>} subjects
 * @returns {{findings: Finding[], flags: Uint8Array}} with FACING_AWAY or CULLED for each pixel
 */
export function checkSurfaces(view, surfaces, twoSided, subjects) {
  /** @type {Finding[]} */
  const findings = [];
  const flags = new Uint8Array(view.width * view.height);
  for (const [id, { seen, away, culled, twoSidedCount }] of tallyById(view, surfaces, twoSided)) {
    const subject = subjects.get(id);
    if (!subject) continue;
    /** @type {(pixels: number[], channel: string, path: string, title: string, detail: string) => void} */
    const report = (pixels, channel, path, title, detail) => {
      findings.push({ title: `${subject.name}: ${title}`, detail, path, channel, spot: spotOf(pixels, view) });
    };
    if (culled.length >= Math.max(FEWEST_PIXELS, CULLED_SHARE * twoSidedCount)) {
      for (const pixel of culled) flags[pixel] = CULLED;
      report(culled, "normal", subject.path, "its near side is not drawn",
        `${percent(culled, twoSidedCount)} of it is back faces, which are culled. It is inside out or seen `
        + 'from behind: wind its triangles counter-clockwise, or make it "double_sided".');
    }
    if (away.length >= Math.max(FEWEST_PIXELS, AWAY_SHARE * seen.length)) {
      for (const pixel of away) flags[pixel] ||= FACING_AWAY;
      report(away, "normal", subject.path, "its normals face away",
        `On ${percent(away, seen.length)} of its pixels the normal points away from the camera, so light `
        + "on this side misses it. Its normals are flipped, or its normal map is not in tangent space.");
    }
    const fault = seen.length >= 10 * FEWEST_PIXELS && roughnessMapFault(subject.material, seen, surfaces);
    if (fault) report(seen, "roughness", `${subject.materialPath}.metallic_roughness_map`, ...fault);
  }
  return { findings, flags };
}

/**
 * Judges a light by what it sees: from inside an object, that is the object's back faces. Without
 * shadows, it may well be in something that glows, or in the model that it belongs to.
 * @param {Light} light
 * @param {Rasters[]} oneSided id and depth, in each direction from the light
 * @param {Rasters[]} twoSided the same and emission, with no face culled
 * @param {Map<number, Subject>} subjects
 * @returns {Finding | null}
 */
export function checkLight(light, oneSided, twoSided, subjects) {
  /** @type {Map<number, number>} */
  const shares = new Map();
  twoSided.forEach((seen, face) => seen.id.data.forEach((id, pixel, ids) => {
    const isLamp = seen.emission.data.subarray(3 * pixel, 3 * pixel + 3).some((value) => value > 0);
    if (!isBackFace(oneSided[face], seen, pixel) || (!light.shadows && (isLamp || subjects.get(id)?.path === light.path))) return;
    shares.set(id, (shares.get(id) ?? 0) + 1 / (ids.length * twoSided.length));
  }));
  const [id, share] = [...shares].sort((a, b) => b[1] - a[1])[0] ?? [0, 0];
  if (share < BEHIND_SHARE) return null;
  const name = `“${subjects.get(id)?.name ?? id}”`;
  return {
    title: `${light.name} is ${share < ENCLOSED_SHARE ? "behind" : "inside"} ${name}`,
    detail: `It sees the back of ${name}, so it cannot light the front. `
      + (light.shadows ? "Its shadows keep the light from passing." : "Without shadows, it still shines through on other objects."),
    path: `${light.path}.position`,
    light: light.name,
  };
}
