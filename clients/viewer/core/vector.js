/** Vectors of three numbers. */

/** @typedef {number[]} Vector */

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => a.map((value) => value * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.hypot(...add(a, b, -1));

/** @type {(a: Vector) => Vector} */
export const unit = (a) => scale(a, 1 / Math.hypot(...a));

/**
 * Rodrigues' formula, about a unit axis.
 * @type {(a: Vector, axis: Vector, radians: number) => Vector}
 */
export const rotate = (a, axis, radians) => add(
  add(scale(a, Math.cos(radians)), cross(axis, a), Math.sin(radians)),
  axis,
  dot(axis, a) * (1 - Math.cos(radians)),
);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
