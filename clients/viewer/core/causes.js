/** Why an object is missing from the picture, or black. */

import { boxCentre, project } from "./camera.js";
import { spotOf } from "./checks.js";
import { objectsOf, subjectsOf } from "./job.js";
import { lightAt, REASONS } from "./lights.js";
import { shortText, valuesAt } from "./raster.js";
import { add, distance } from "./vector.js";

/** @import {View} from "./camera.js" */
/** @import {Finding, Rasters} from "./checks.js" */
/** @import {Json, Subject} from "./job.js" */
/** @import {Light, Reason} from "./lights.js" */
/** @import {Vector} from "./vector.js" */

/**
 * What the causes are read from.
 * @typedef {object} Evidence
 * @property {Json} job of one frame, in which each object's id is its place plus one
 * @property {View} view
 * @property {Rasters} rasters CAUSE_CHANNELS, and `direct`: the radiance by lights alone, if shadows could hide it
 * @property {Json[]} objects with their bounds
 * @property {Light[]} lights
 */

/**
 * @typedef {object} Cause
 * @property {string} title
 * @property {string} detail
 * @property {string} path
 * @property {Light} [blocked] the light that a shadow keeps away
 * @property {number[]} [pixels] that show it best
 */

/** @typedef {Cause & {state: string, pixels: number[]}} Trouble `state` is what the object is, such as "black" */
/** @typedef {Finding & {blocked?: Light}} Explanation */

export const CAUSE_CHANNELS = ["color", "radiance", "id", "position", "world_normal", "albedo", "metallic", "occlusion"];

/** A surface is black up to this byte, which is this radiance; and an object is if this share of it is. */
const BLACK_BYTE = 10, BLACK_RADIANCE = 0.004, NEARLY_ALL = 0.9;
const TINY_SHARE = 0.01, FLAT_SHARE = 0.05, MOST_SAMPLES = 200, MOST_NAMED = 3, MOST_EXPLAINED = 200;

/** @type {(rasters: Rasters, name: string, pixel: number) => Vector} */
const read = (rasters, name, pixel) => valuesAt(rasters[name], pixel, 0).slice(0, 3);

/** @type {(pixels: number[], test: (pixel: number) => boolean) => boolean} */
const nearlyAll = (pixels, test) => pixels.filter(test).length >= NEARLY_ALL * pixels.length;

/** @type {(pixels: number[]) => number[]} */
const sampled = (pixels) => pixels.filter((_, i) => i % Math.ceil(pixels.length / MOST_SAMPLES) === 0);

/** @param {number} value */
const metres = (value) => `${shortText(value, 3)} m`;

/** @param {Vector} point */
const pointText = (point) => `(${point.map((value) => shortText(value, 3)).join(", ")})`;

/** @type {(box: Vector[]) => Vector[]} */
const cornersOf = (box) => [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => box[(bits >> axis) & 1][axis]));

/**
 * Floors and walls are in most pictures, also in those that lack their subject.
 * @param {Vector[] | null} box
 */
function isFlat(box) {
  const [thinnest, middle] = box ? add(box[1], box[0], -1).sort((a, b) => a - b) : [1, 1];
  return thinnest <= FLAT_SHARE * middle;
}

/* Missing objects */

/** @type {(object: Json, path: string) => Cause} */
function whyNotDrawn(object, path) {
  if (object.visible === false) return { title: '"visible" is false', detail: "It is hidden by the job.", path: `${path}.visible` };
  if (object.parts) return { title: "its parts are hidden", detail: "No part of it is left to draw.", path: `${path}.parts` };
  return { title: "it has no surface", detail: "It has no triangles, or is scaled to nothing.", path };
}

/**
 * What its bounds alone tell.
 * @type {(box: Vector[], view: View, path: string, isSeen: boolean) => Cause | null}
 */
function whyOutOfSight(box, view, path, isSeen) {
  const corners = cornersOf(box).map((corner) => project(view, corner)), depths = corners.map(({ depth }) => depth);
  const nearest = Math.min(...depths), farthest = Math.max(...depths), size = distance(box[0], box[1]);
  const where = `Its middle is at ${pointText(boxCentre(box))}, and the camera at ${pointText(view.eye)}.`;
  const isInFront = view.ortho || nearest > 0;
  if (!isSeen) {
    const isBeside = isInFront && !view.distortion && (corners.every(({ x }) => x < -0.5) || corners.every(({ x }) => x > view.width - 0.5)
      || corners.every(({ y }) => y < -0.5) || corners.every(({ y }) => y > view.height - 0.5));
    if (farthest <= Math.min(view.near, 0)) return { title: "it is behind the camera", detail: where, path };
    if (isBeside) return { title: "it is outside the view", detail: where, path };
    if (nearest >= view.far) {
      return { title: "the far plane clips it", detail: `It begins ${metres(nearest)} away, and "far" is ${metres(view.far)}.`, path: "camera.far" };
    }
    if (farthest <= view.near) {
      return { title: "the near plane clips it", detail: `It ends ${metres(farthest)} away, and "near" is ${metres(view.near)}.`, path: "camera.near" };
    }
  }
  if (!isInFront || (size * view.fy) / (view.ortho ? 1 : nearest) >= TINY_SHARE * view.height) return null;
  const detail = `It is ${metres(size)} across and ${metres(nearest)} away. Check its "scale" and its file's units, or "normalize" it.`;
  return { title: "it is too small to see", detail, path: `${path}.scale` };
}

/**
 * For an object whose bounds reach into the view.
 * @type {(evidence: Evidence, box: Vector[], subject: Subject, subjects: Map<number, Subject>) => Cause}
 */
function whyUncovered({ view, rasters }, box, { path, materialPath }, subjects) {
  const middle = project(view, boxCentre(box)), x = Math.round(middle.x), y = Math.round(middle.y);
  if (view.eye.every((value, i) => value > box[0][i] && value < box[1][i])) {
    return { title: "the camera is inside it", detail: `It is ${metres(distance(box[0], box[1]))} across. Check its "scale".`, path };
  }
  if ((middle.depth <= 0 && !view.model) || x < 0 || y < 0 || x >= view.width || y >= view.height) {
    return { title: "it is outside the view", detail: `Its middle is at ${pointText(boxCentre(box))}.`, path };
  }
  const cover = subjects.get(valuesAt(rasters.id, x, y)[0]);
  if (cover && project(view, valuesAt(rasters.position, x, y)).depth <= middle.depth) {
    return { title: `“${cover.name}” hides it`, detail: `It is inside or behind “${cover.name}”.`, path };
  }
  if (middle.depth > view.far) return { title: "the far plane clips it", detail: `"far" is ${metres(view.far)}.`, path: "camera.far" };
  return { title: "none of its faces is drawn", detail: "They are transparent or cut out, or seen edge on or from behind.", path: materialPath };
}

/* Black objects */

/** @type {(light: Light, rasters: Rasters, pixel: number) => Reason | number} */
const arrivalAt = (light, rasters, pixel) => lightAt(light, read(rasters, "position", pixel), read(rasters, "world_normal", pixel));

/**
 * Why a light gives nothing to this share of the pixels, or else the most that it gives one.
 * @type {(light: Light, pixels: number[], rasters: Rasters, share?: number) => Reason | number}
 */
export function reachOf(light, pixels, rasters, share = NEARLY_ALL) {
  const arrivals = sampled(pixels).map((pixel) => arrivalAt(light, rasters, pixel));
  const lit = arrivals.filter((arrival) => typeof arrival === "number");
  if (lit.length > (1 - share) * arrivals.length) return Math.max(...lit);
  /** @param {string} reason */
  const count = (reason) => arrivals.filter((arrival) => arrival === reason).length;
  return /** @type {Reason[]} */ (Object.keys(REASONS)).reduce((a, b) => (count(b) > count(a) ? b : a));
}

/**
 * Whether these pixels get next to nothing of the diffuse light that they would without shadows.
 * @type {(light: Light, pixels: number[], rasters: Rasters) => boolean}
 */
function isShadowed(light, pixels, rasters) {
  const shares = sampled(pixels).flatMap((pixel) => {
    const arrival = arrivalAt(light, rasters, pixel);
    const diffuse = Math.min(...read(rasters, "albedo", pixel).map((part, i) => (light.color[i] ? part : 1)));
    const expected = typeof arrival === "number" ? (arrival * diffuse * (1 - rasters.metallic.data[pixel])) / Math.PI : 0;
    return expected > 0 ? [Math.max(...read(rasters, rasters.direct ? "direct" : "radiance", pixel)) / expected] : [];
  });
  return light.shadows && shares.length > 0 && nearlyAll(shares, (share) => share < 0.1);
}

/** @type {(lights: Light[], pixels: number[], rasters: Rasters) => Cause | null} */
function whyNoLightArrives(lights, pixels, rasters) {
  /** @type {Cause[]} */
  const causes = [];
  for (const light of lights) {
    const reach = reachOf(light, pixels, rasters), { name, path } = light;
    if (typeof reach === "string") {
      const { says, advice, field } = REASONS[reach];
      causes.push({ title: `${name} ${says}`, detail: advice, path: `${path}.${field(light)}` });
    } else if (isShadowed(light, pixels, rasters)) {
      /** @param {number} pixel */
      const lux = (pixel) => Number(arrivalAt(light, rasters, pixel)) || 0;
      causes.unshift({
        title: `it is in the shadow of ${name}`, detail: "Something stands between it and the light.", path: `${path}.shadows`,
        blocked: light, pixels: [sampled(pixels).reduce((a, b) => (lux(b) > lux(a) ? b : a))],
      });
    } else {
      return null;
    }
  }
  const others = causes.slice(1, MOST_NAMED + 1).map(({ title }) => title).join(", ");
  return causes.length ? { ...causes[0], detail: `${causes[0].detail}${others && ` No other light reaches it: ${others}.`}` } : null;
}

/**
 * The light that comes from all around, as far as the job tells.
 * @param {Json} job
 * @returns {"none" | "off" | "some"}
 */
export function surroundOf({ scene }) {
  const { lights, ambient, environment = lights || ambient ? "none" : "studio" } = scene ?? {};
  const { map = "studio", intensity = 1 } = typeof environment === "string" ? { map: environment } : environment;
  const isNone = map.toLowerCase() === "none";
  return ambient || (!isNone && intensity > 0) ? "some" : isNone ? "none" : "off";
}

/** @type {(evidence: Evidence, pixels: number[], subject: Subject) => Cause} */
function whyBlack({ job, rasters, lights }, pixels, { materialPath }) {
  /** @type {(name: string, test: (value: number) => boolean) => boolean} */
  const mostly = (name, test) => nearlyAll(sampled(pixels), (pixel) => test(Math.max(...read(rasters, name, pixel))));
  const exposure = job.settings?.exposure ?? 1, surround = surroundOf(job);
  if (exposure === 0 || (exposure < 1 && !mostly("radiance", (value) => value < BLACK_RADIANCE * 5))) {
    return { title: `the exposure is ${exposure}`, detail: "It multiplies all light, and is 1 by default.", path: "settings.exposure" };
  }
  if (mostly("albedo", (value) => value < 0.01)) {
    return { title: "its base colour is black", detail: "The colour, its map and the vertices' colours are multiplied.", path: materialPath };
  }
  const unreached = whyNoLightArrives(lights, pixels, rasters);
  if (unreached) return unreached;
  if (!lights.length && surround === "off") {
    return { title: "the environment's intensity is 0", detail: "There is no other light.", path: "scene.environment.intensity" };
  }
  if (!lights.length && surround === "none") {
    const detail = 'An empty "lights" list also turns the default studio off. Leave it out, or give "environment": "studio".';
    return job.scene.lights ? { title: "there is no light", detail, path: "scene.lights" }
      : { title: "there is no light", detail: 'The environment is "none", and there are no "lights".', path: "scene.environment" };
  }
  if (surround !== "some" && mostly("metallic", (value) => value > 0.9)) {
    return { title: "it is metal with nothing to reflect", detail: 'Lights give a metal only highlights. Add "environment": "studio".', path: materialPath };
  }
  if (!lights.length && mostly("occlusion", (value) => value < 0.05)) {
    return { title: "its occlusion map is black", detail: "That keeps out all ambient and environment light.", path: materialPath };
  }
  if (!lights.length) {
    const isAmbient = job.scene.ambient && !job.scene.environment;
    return { title: `the ${isAmbient ? "ambient light" : "environment"} is too dim`, detail: "There is no other light.", path: isAmbient ? "scene.ambient" : "scene.environment" };
  }
  const lux = lights.map((light) => Number(reachOf(light, pixels, rasters)) || 0), most = Math.max(...lux), { name, path } = lights[lux.indexOf(most)];
  return { title: `${name} is too dim`, detail: `It gives at most ${shortText(most, 2)} lux here, and white takes about 3.`, path: `${path}.intensity` };
}

/* The whole picture */

/**
 * @param {Rasters} rasters
 * @returns {Map<number, number[]>} the pixels of each id but 0
 */
export function pixelsById({ id: ids }) {
  const byId = new Map();
  ids.data.forEach((id, pixel) => id && (byId.get(id) ?? byId.set(id, []).get(id)).push(pixel));
  return byId;
}

/** @type {(evidence: Evidence, object: Json, pixels: number[], subject: Subject, subjects: Map<number, Subject>) => Trouble | null} */
function troubleOf(evidence, object, pixels, subject, subjects) {
  const { view, rasters, objects, lights } = evidence, box = objects[subject.index].bounds;
  const absence = !box ? whyNotDrawn(object, subject.path)
    : whyOutOfSight(box, view, subject.path, pixels.length > 0) ?? (pixels.length ? null : whyUncovered(evidence, box, subject, subjects));
  if (absence) return { ...absence, state: "missing", pixels: [] };
  if (nearlyAll(sampled(pixels), (pixel) => Math.max(...read(rasters, "color", pixel)) <= BLACK_BYTE)) {
    return { pixels, ...whyBlack(evidence, pixels, subject), state: "black" };
  }
  // Without any lights in the job, a model's own are an extra beside the studio.
  const unreached = evidence.job.scene.lights && !subject.material.unlit && whyNoLightArrives(lights, pixels, rasters);
  return unreached ? { pixels, ...unreached, state: "without direct light" } : null;
}

/**
 * One explanation for the objects that have the same trouble.
 * @type {(evidence: Evidence, troubled: {subject: Subject, trouble: Trouble}[]) => Explanation[]}
 */
function summarise({ view }, troubled) {
  /** @type {Map<string, typeof troubled>} */
  const groups = new Map();
  for (const one of troubled) {
    const key = `${one.trouble.state}: ${one.trouble.title}`;
    groups.set(key, [...groups.get(key) ?? [], one]);
  }
  return [...groups].map(([key, group]) => {
    const { detail, path, pixels, blocked } = group[0].trouble, more = group.length - 1;
    return {
      title: `${group[0].subject.name}${more ? `, like ${more} more,` : ""} is ${key}`, detail, path, blocked,
      ...(pixels.length && { channel: "color", spot: spotOf(pixels, view) }),
    };
  });
}

/**
 * A scene may well have objects that are out of view or dark. They are `findings` if no other of
 * their rank shows well, and else only `remarks`. Models rank first, and floors and walls last.
 * Only the first rank is missed.
 * @param {Evidence} evidence
 * @returns {{findings: Explanation[], remarks: Explanation[]}}
 */
export function explainPicture(evidence) {
  const listed = objectsOf(evidence.job), subjects = subjectsOf(evidence.job), pixelsOf = pixelsById(evidence.rasters);
  if (!listed.length) return { findings: [{ title: "The scene has no objects", detail: "There is nothing to draw.", path: "scene" }], remarks: [] };
  const mounts = new Set([...listed, evidence.job.camera].map((child) => child?.parent?.object ?? child?.parent).filter(Boolean));
  const judged = [...subjects]
    .map(([id, subject]) => ({ subject, object: listed[subject.index], pixels: pixelsOf.get(id) ?? [], box: evidence.objects[subject.index].bounds }))
    .filter(({ object, box }) => !object.shadow_catcher && (box || !mounts.has(object.name)))
    .map((one) => ({ ...one, rank: one.subject.isModel ? 2 : Number(!isFlat(one.box)) }))
    .sort((a, b) => b.rank - a.rank || b.pixels.length - a.pixels.length)
    .slice(0, MOST_EXPLAINED)
    .map(({ subject, object, pixels, rank }) => ({ subject, rank, trouble: troubleOf(evidence, object, pixels, subject, subjects) }));
  const bestShown = judged.find(({ trouble }) => !trouble)?.rank ?? -1;
  /** @type {(rank: number, trouble: Trouble) => boolean} */
  const isFault = (rank, { state }) => rank > bestShown && (state !== "missing" || rank === judged[0].rank);
  /** @param {boolean} faults */
  const those = (faults) => summarise(evidence, judged.flatMap(({ subject, rank, trouble }) =>
    (trouble && isFault(rank, trouble) === faults ? [{ subject, trouble }] : [])));
  return { findings: those(true), remarks: those(false) };
}
