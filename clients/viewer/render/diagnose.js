/** The extra renders that the checks need. */

import { outputOf } from "../core/channels.js";
import { checkLight, checkSurfaces, SURFACE_CHANNELS } from "../core/checks.js";
import { shrunk, subjectsOf, withMaterials, withScene } from "../core/job.js";
import { add } from "../core/vector.js";
import { renderRasters } from "./shot.js";

/** @import {Json} from "../core/job.js" */

const SURFACE_PIXELS = 640 * 360, MOST_LIGHTS = 8, LIGHT_VIEW_SIDE = 8;
const DIRECTIONS = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];

/** @param {string[]} names */
const values = (names) => names.map((name) => outputOf(name, "npy"));

/** @param {Json} job */
const twoSided = (job) => withMaterials(job, () => ({ double_sided: true }));

/** @param {Json} job */
const geometryOnly = (job) => withScene(
  { ...job, post: [], settings: { ...job.settings, samples: 1, ssao: false } }, { lights: [] });

/**
 * @param {Json} job of one frame
 * @param {AbortSignal} signal
 */
export async function diagnoseSurfaces(job, signal) {
  const small = geometryOnly(shrunk(job, SURFACE_PIXELS));
  const { frames, view } = await renderRasters(small, values(SURFACE_CHANNELS), signal);
  const both = await renderRasters(twoSided(small), values(["id", "depth"]), signal);
  const { findings, flags } = checkSurfaces(view, frames[0], both.frames[0], subjectsOf(job));
  return { job, findings, flags: { width: view.width, height: view.height, components: 1, data: flags } };
}

/**
 * Each light costs twelve tiny frames, so those within an object's bounds go first.
 * @param {Json} job
 * @param {Json[]} objects with their bounds
 */
function suspects(job, objects) {
  /** @type {Json[]} */
  const lights = job.scene?.lights ?? [];
  /** @param {number[]} point */
  const isInBounds = (point) => objects.some(({ bounds }) =>
    bounds && point.every((value, i) => value > bounds[0][i] && value < bounds[1][i]));
  const placed = lights
    .map((light, index) => ({ light, index, position: light.position ?? [0, 0, 0] }))
    .filter(({ light }) => light.type.toLowerCase() !== "directional");
  if (placed.length <= MOST_LIGHTS) return placed;
  /** @type {typeof placed} */
  const chosen = [];
  for (const one of placed) if (chosen.length < MOST_LIGHTS && isInBounds(one.position)) chosen.push(one);
  return chosen;
}

/**
 * @param {Json} job of one frame
 * @param {Json[]} objects
 * @param {AbortSignal} signal
 */
export async function diagnoseLights(job, objects, signal) {
  const lights = suspects(job, objects);
  if (!lights.length) return { job, findings: [] };
  const frames = lights.flatMap(({ position }) => DIRECTIONS.map((direction) => ({
    ...job.frames?.[0],
    camera: { position, look_at: add(position, direction, 1 + Math.hypot(...position)), fov: 90 },
  })));
  const probe = { ...geometryOnly(job), width: LIGHT_VIEW_SIDE, height: LIGHT_VIEW_SIDE, frames };
  const one = await renderRasters(probe, values(["id", "depth"]), signal);
  const both = await renderRasters(twoSided(probe), values(["id", "depth", "emission"]), signal);
  const subjects = subjectsOf(job), count = DIRECTIONS.length;
  const findings = lights.flatMap(({ light, index }, i) => checkLight(
    light, index, one.frames.slice(i * count, (i + 1) * count), both.frames.slice(i * count, (i + 1) * count), subjects,
  ) ?? []);
  return { job, findings };
}
