/** The extra renders that the checks need. */

import { CAUSE_CHANNELS, explainPicture, pixelsById, reachOf, surroundOf } from "../core/causes.js";
import { outputOf } from "../core/channels.js";
import { checkLight, checkSurfaces, SURFACE_CHANNELS } from "../core/checks.js";
import { MOST_IDS, nameOf, objectsOf, shrunk, sizeOf, subjectsOf, withMaterials, withOwnIds, withScene, withSettings } from "../core/job.js";
import { hasPlace, REASONS } from "../core/lights.js";
import { withProbes } from "../core/sequence.js";
import { add } from "../core/vector.js";
import { ask } from "./api.js";
import { renderRasters } from "./shot.js";

/** @import {Explanation} from "../core/causes.js" */
/** @import {Json} from "../core/job.js" */
/** @import {Light} from "../core/lights.js" */
/** @import {Vector} from "../core/vector.js" */

const SURFACE_PIXELS = 640 * 360, CAUSE_PIXELS = 320 * 180, MOST_LIGHTS = 8, LIGHT_VIEW_SIDE = 8;
const MOST_NOTED_LIGHTS = 40, FAINTEST_ALPHA = 0.004;
const DIRECTIONS = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];

/** @param {string[]} names */
const values = (names) => names.map((name) => outputOf(name, "npy"));

/** @param {Json} job */
const twoSided = (job) => withMaterials(job, () => ({ double_sided: true }));

/** @param {Json} job */
const withoutEffects = (job) => withSettings({ ...job, post: [] }, { samples: 1, ssao: false });

/** @param {Json} job */
const geometryOnly = (job) => withScene(withoutEffects(withOwnIds(job, true)), { lights: [] });

/** @type {(position: Vector, direction: Vector) => Json} */
const probeAt = (position, direction) => ({ position, look_at: add(position, direction, 1 + Math.hypot(...position)), fov: 90 });

/**
 * @param {Json} job of one frame
 * @param {AbortSignal} signal
 */
export async function diagnoseSurfaces(job, signal) {
  const small = geometryOnly(shrunk(job, SURFACE_PIXELS));
  const { frames, view } = await renderRasters(small, values(SURFACE_CHANNELS), signal);
  const both = await renderRasters(twoSided(small), values(["id", "depth"]), signal);
  const { findings, flags } = checkSurfaces(view, frames[0], both.frames[0], subjectsOf(small));
  return { job, findings, flags: { width: view.width, height: view.height, components: 1, data: flags } };
}

/**
 * Asks about a pixel in a shadow, to name what casts it.
 * @type {(job: Json, explanation: Explanation, signal: AbortSignal) => Promise<Explanation>}
 */
async function withCaster(job, explanation, signal) {
  const { blocked, spot } = explanation, { width, height } = sizeOf(job);
  if (!blocked || !spot) return explanation;
  const { lights } = await ask("pick", job, signal, { x: Math.floor(spot[0] * width), y: Math.floor(spot[1] * height) });
  const blocker = lights.find((/** @type {Json} */ { source }) => source === blocked.name)?.blocker;
  if (!blocker) return explanation;
  const name = [nameOf(objectsOf(job)[blocker.object], blocker.object), blocker.node].filter(Boolean).join(" / ");
  return { ...explanation, detail: explanation.detail.replace("Something", () => `“${name}”`) };
}

/**
 * @param {Json} job of one frame
 * @param {Json[]} objects with their bounds
 * @param {Light[]} lights
 * @param {AbortSignal} signal
 */
export async function diagnosePicture(job, objects, lights, signal) {
  if (objectsOf(job).length > MOST_IDS) return { job, findings: [], remarks: [], notes: [] };
  const small = withSettings(withoutEffects(withOwnIds(shrunk(job, CAUSE_PIXELS))), { alpha_threshold: FAINTEST_ALPHA });
  const { frames: [rasters], view } = await renderRasters(small, values(CAUSE_CHANNELS), signal);
  if (surroundOf(job) === "some" && lights.some(({ shadows }) => shadows)) {
    const byLights = withScene(small, { ambient: undefined, environment: "none" });
    rasters.direct = (await renderRasters(byLights, values(["radiance"]), signal)).frames[0].radiance;
  }
  const { findings, remarks } = explainPicture({ job: small, view, rasters, objects, lights });
  for (const [i, finding] of findings.slice(0, MOST_LIGHTS).entries()) findings[i] = await withCaster(small, finding, signal);
  const surfaces = [...pixelsById(rasters).values()].sort((a, b) => b.length - a.length).slice(0, MOST_NOTED_LIGHTS);
  const notes = lights.slice(0, MOST_NOTED_LIGHTS).map((light) => {
    const reaches = surfaces.map((pixels) => reachOf(light, pixels, rasters, 1)), [first] = reaches;
    return typeof first === "string" && reaches.every((reach) => typeof reach === "string") ? REASONS[first].says : "";
  });
  return { job, findings, remarks, notes };
}

/**
 * Each light costs twelve tiny views, so those within an object's bounds go first.
 * @param {Light[]} lights
 * @param {Json[]} objects with their bounds
 */
function suspects(lights, objects) {
  /** @param {number[]} point */
  const isInBounds = (point) => objects.some(({ bounds }) =>
    bounds && point.every((value, i) => value > bounds[0][i] && value < bounds[1][i]));
  const placed = lights.filter(hasPlace);
  if (placed.length <= MOST_LIGHTS) return placed;
  /** @type {Light[]} */
  const chosen = [];
  for (const one of placed) if (chosen.length < MOST_LIGHTS && isInBounds(one.position)) chosen.push(one);
  return chosen;
}

/**
 * @param {Json} job of one frame
 * @param {Json[]} objects
 * @param {Light[]} all
 * @param {AbortSignal} signal
 */
export async function diagnoseLights(job, objects, all, signal) {
  const count = DIRECTIONS.length, lights = suspects(all, objects);
  if (!lights.length) return { job, findings: [] };
  const cameras = lights.flatMap(({ position }) => DIRECTIONS.map((direction) => probeAt(position, direction)));
  const probe = withProbes({ ...geometryOnly(job), width: LIGHT_VIEW_SIDE, height: LIGHT_VIEW_SIDE }, cameras);
  const one = await renderRasters(probe, values(["id", "depth"]), signal);
  const both = await renderRasters(twoSided(probe), values(["id", "depth", "emission"]), signal);
  const subjects = subjectsOf(withOwnIds(job, true));
  const findings = lights.flatMap((light, i) => checkLight(
    light, one.frames.slice(i * count, (i + 1) * count), both.frames.slice(i * count, (i + 1) * count), subjects,
  ) ?? []);
  return { job, findings };
}
