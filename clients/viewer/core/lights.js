/** The job's lights and the models' own, as the server's outline has them. */

import { add, clamp, dot, scale } from "./vector.js";

/** @import {Json} from "./job.js" */
/** @import {Vector} from "./vector.js" */

/**
 * @typedef {object} Light
 * @property {string} name
 * @property {string} path in the job, of the light or of its model
 * @property {"directional" | "point" | "spot"} type
 * @property {Vector} color
 * @property {number} intensity
 * @property {Vector} position unless it is directional
 * @property {Vector} direction unless it is a point
 * @property {number} [range]
 * @property {number} outer_angle of a spot
 * @property {boolean} shadows
 */

/** @typedef {"off" | "range" | "cone" | "behind"} Reason */

/** @type {Record<Reason, {says: string, advice: string, field: (light: Light) => string}>} */
export const REASONS = {
  off: {
    says: "is off", advice: "Its intensity is 0, or its colour is black.",
    field: ({ intensity }) => (intensity ? "color" : "intensity"),
  },
  range: { says: "is out of range", advice: 'A light has faded to nothing at its "range".', field: () => "range" },
  cone: { says: "points away", advice: 'What is in view lies outside its cone. "direction" is the way that the light travels.', field: () => "direction" },
  behind: {
    says: "shines on the far side", advice: 'What is in view faces away from it. A light\'s "direction" is the way that it travels.',
    field: ({ type }) => (type === "directional" ? "direction" : "position"),
  },
};

/** @type {(outline: Json) => Light[]} */
export const lightsOf = ({ lights }) => lights.map((/** @type {Json} */ { object, index, ...light }) => (object === undefined
  ? { ...light, name: `lights[${index}]`, path: `scene.lights[${index}]` }
  : { ...light, name: `objects[${object}].lights[${index}]`, path: `scene.objects[${object}]` }));

/** @param {Light} light */
export const hasPlace = (light) => light.type !== "directional";

/** @type {(light: Light, point: Vector) => Vector} not of length 1 */
export const towards = (light, point) => (hasPlace(light) ? add(light.position, point, -1) : scale(light.direction, -1));

/**
 * The lux on a surface, without shadows and a cone's soft edge, or why there are none.
 * @type {(light: Light, point: Vector, normal: Vector) => Reason | number}
 */
export function lightAt(light, point, normal) {
  const strength = light.intensity * Math.max(...light.color), way = towards(light, point), length = Math.hypot(...way);
  const fade = light.range ? clamp(1 - (length / light.range) ** 4, 0, 1) : 1, cosine = dot(normal, way) / length;
  if (!strength) return "off";
  if (!fade) return "range";
  if (light.type === "spot" && -dot(light.direction, way) / length <= Math.cos((light.outer_angle * Math.PI) / 180)) return "cone";
  return cosine > 0 ? (strength * fade * cosine) / length ** 2 : "behind";
}
