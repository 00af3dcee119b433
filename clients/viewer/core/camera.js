/** The camera that a frame was rendered with, and the one that the user moves. */

import { add, clamp, cross, distance, dot, rotate, scale, unit } from "./vector.js";

/** @import {Vector} from "./vector.js" */
/** @import {Json} from "./job.js" */

/**
 * A frame's camera, in OpenGL's axes. An orthographic lens has `fx` and `fy` in pixels per metre.
 * @typedef {object} View
 * @property {Vector} eye
 * @property {Vector} right
 * @property {Vector} up
 * @property {Vector} back
 * @property {boolean} ortho
 * @property {number} fx
 * @property {number} fy
 * @property {number} cx
 * @property {number} cy
 * @property {number} width
 * @property {number} height
 * @property {number} near
 * @property {number} far
 * @property {string} [model] "fisheye"
 * @property {number[]} [distortion] OpenCV's
 */

/**
 * @typedef {object} Orbit
 * @property {Vector} target
 * @property {number} radius
 * @property {Vector} right
 * @property {Vector} back
 * @property {Vector} pole what it turns about
 * @property {Vector} zenith the up that a job's camera has by default
 * @property {number} spread the view's height at the target, over `radius`
 * @property {Json} lens a job camera's fields, other than its place
 */

const CLOSEST_TO_POLE = 0.002, UNDISTORTING_ROUNDS = 8;

/**
 * @param {Json} header of a frame
 * @returns {View}
 */
export function viewOf({ camera, width, height }) {
  /** @param {number} i */
  const column = (i) => [0, 1, 2].map((row) => camera.pose[row][i]);
  const flip = camera.axes === "opencv" ? -1 : 1, perMetre = height / camera.ortho_height;
  return {
    eye: column(3), right: column(0), up: scale(column(1), flip), back: scale(column(2), flip),
    ortho: !camera.intrinsics, width, height, near: camera.near, far: camera.far,
    ...(camera.intrinsics ?? { fx: perMetre, fy: perMetre, cx: (width - 1) / 2, cy: (height - 1) / 2 }),
  };
}

/**
 * How much a lens stretches what is this far from its axis: an angle for a fisheye, and else a
 * tangent. The other terms, which move a mark by a pixel or so, are left out.
 * @type {(view: View, away: number) => number}
 */
function stretch({ model, distortion: k = [] }, away) {
  /** @param {number[]} places */
  const series = (...places) => 1 + places.reduceRight((sum, place) => (sum + (k[place] ?? 0)) * away * away, 0);
  return model === "fisheye" ? series(0, 1, 2, 3) : series(0, 1, 4) / series(5, 6, 7);
}

/**
 * Pixel centres are at whole numbers. `depth` is negative behind the camera.
 * @param {View} view
 * @param {Vector} point
 */
export function project(view, point) {
  const offset = add(point, view.eye, -1), depth = -dot(offset, view.back);
  const x = dot(offset, view.right), y = dot(offset, view.up), aside = Math.hypot(x, y);
  const away = view.model === "fisheye" ? Math.atan2(aside, depth) : aside / depth;
  const factor = view.ortho ? 1 : aside && (away * stretch(view, away)) / aside;
  return { x: view.cx + view.fx * x * factor, y: view.cy - view.fy * y * factor, depth };
}

/**
 * The cosine between a view-space normal at a pixel and the way to the eye.
 * @type {(view: View, x: number, y: number, normal: Vector) => number}
 */
export function facing(view, x, y, normal) {
  if (view.ortho) return normal[2];
  const u = (view.cx - x) / view.fx, v = (y - view.cy) / view.fy, drawn = Math.sqrt(u * u + v * v);
  let away = drawn;
  for (let round = 0; view.distortion && round < UNDISTORTING_ROUNDS; round++) away = drawn / stretch(view, away);
  const angle = view.model === "fisheye" ? away : Math.atan(away);
  return ((normal[0] * u + normal[1] * v) * Math.sin(angle)) / (drawn || 1) + normal[2] * Math.cos(angle);
}

/** @type {(view: View, direction: Vector) => Vector} */
export const toWorld = (view, [x, y, z]) => add(add(scale(view.right, x), view.up, y), view.back, z);

/**
 * A level camera's `right` is square to the world's up, which is Y, or Z in robotics.
 * @param {View} view
 * @param {Vector} zenith as the job has it
 */
function guessPole({ right, up }, zenith) {
  const level = [zenith, [0, 0, 1]].filter((axis) => Math.abs(dot(axis, right)) < 1e-3);
  const pole = level.find((axis) => dot(axis, up) > -1e-3);
  return pole ?? up;
}

/**
 * The orbit that starts exactly where the job's camera is.
 * @param {View} view
 * @param {Json} camera the job's
 * @param {Vector | null} centre of what there is to see
 * @param {string} up the scene's
 * @returns {Orbit}
 */
export function orbitFrom(view, camera, centre, up = "y") {
  const zenith = up.toLowerCase() === "z" ? [0, 0, 1] : [0, 1, 0];
  const given = camera.parent ? {} : camera; // a mounted camera's vectors are not the world's
  const aim = given.look_at ?? given.orbit?.target ?? centre;
  const depth = aim ? project(view, aim).depth : 0;
  const radius = depth > view.far * 1e-6 ? depth : Math.abs(view.far) / 4;
  const extent = view.height / view.fy;
  /** @type {Json} */
  const lens = { near: camera.near, far: camera.far };
  if (view.ortho) lens.ortho_height = extent;
  else if (camera.intrinsics) lens.intrinsics = camera.intrinsics;
  else lens.fov = (Math.atan(extent / 2) * 360) / Math.PI;
  return {
    target: add(view.eye, view.back, -radius), radius, right: view.right, back: view.back, lens,
    zenith, pole: given.up ? unit(given.up) : guessPole(view, zenith),
    spread: view.ortho ? extent / radius : extent,
  };
}

/**
 * Moves the eye to its right and upwards, by angles in radians, and stops short of the poles.
 * @type {(orbit: Orbit, rightwards: number, upwards: number) => Orbit}
 */
export function turn(orbit, rightwards, upwards) {
  const { pole, right } = orbit, limit = Math.PI / 2 - CLOSEST_TO_POLE;
  const elevation = Math.atan2(dot(orbit.back, pole), dot(cross(orbit.back, right), pole));
  const back = rotate(orbit.back, right, elevation - clamp(elevation + upwards, -limit, limit));
  return {
    ...orbit,
    back: unit(rotate(back, pole, rightwards)),
    right: unit(rotate(right, pole, rightwards)),
  };
}

/**
 * As a turntable turns it.
 * @type {(orbit: Orbit, radians: number) => Orbit}
 */
export function spin(orbit, radians) {
  const [right, back, pole] = [orbit.right, orbit.back, orbit.pole].map((axis) => rotate(axis, orbit.zenith, radians));
  return { ...orbit, right, back, pole };
}

/**
 * Drags the scene right and down, by fractions of the picture's height.
 * @type {(orbit: Orbit, dx: number, dy: number) => Orbit}
 */
export function pan(orbit, dx, dy) {
  const height = orbit.spread * orbit.radius, up = cross(orbit.back, orbit.right);
  return { ...orbit, target: add(add(orbit.target, orbit.right, -dx * height), up, dy * height) };
}

/** @type {(orbit: Orbit, factor: number) => Orbit} */
export function dolly(orbit, factor) {
  const nearest = 1e-6 * Math.max(Math.hypot(...orbit.target), 1e-3);
  const radius = clamp(orbit.radius * factor, nearest, 1e12);
  if (!orbit.lens.ortho_height) return { ...orbit, radius };
  // An orthographic eye stays where it is, since coming closer would only clip the scene.
  const height = (orbit.lens.ortho_height * radius) / orbit.radius;
  return { ...orbit, spread: height / orbit.radius, lens: { ...orbit.lens, ortho_height: height } };
}

/** @type {(box: Vector[]) => Vector} */
export const boxCentre = ([low, high]) => scale(add(low, high), 0.5);

/**
 * @param {Vector[][]} boxes
 * @returns {Vector[] | null}
 */
export function boxAround(boxes) {
  if (!boxes.length) return null;
  return boxes.reduce(([low, high], box) => [
    low.map((value, i) => Math.min(value, box[0][i])),
    high.map((value, i) => Math.max(value, box[1][i])),
  ]);
}

/** @type {(orbit: Orbit, box: Vector[]) => Orbit} */
export function frameBox(orbit, box) {
  const factor = (1.2 * distance(box[0], box[1])) / (orbit.spread * orbit.radius);
  return dolly({ ...orbit, target: boxCentre(box) }, factor || 1);
}

/**
 * The orbit as a job's camera, without digits that could not move a pixel.
 * @param {Orbit} orbit
 * @returns {Json}
 */
export function cameraOf({ target, radius, right, back, lens, spread, zenith }) {
  const decimals = clamp(6 - Math.floor(Math.log10(radius * Math.min(spread, 1))), 0, 20);
  /** @type {(vector: Vector, places: number) => Vector} */
  const rounded = (vector, places) => vector.map((value) => Number(value.toFixed(places)) + 0);
  const up = cross(back, right), isUpright = Math.abs(dot(right, zenith)) < 1e-6 && dot(up, zenith) > 0.05;
  return {
    position: rounded(add(target, back, radius), decimals),
    look_at: rounded(target, decimals),
    up: isUpright ? undefined : rounded(up, 7),
    ...lens,
    fov: lens.fov && Number(lens.fov.toPrecision(9)),
  };
}
