/** A slider for each joint of each robot. */

import { nameOf, objectsOf } from "../core/job.js";
import { shortText } from "../core/raster.js";
import { currentFrame } from "../render/scene.js";
import { memo, state, update } from "../state.js";
import { byId, element } from "./dom.js";
import { rest } from "./navigate.js";

/** @import {Json} from "../core/job.js" */

const MOST_SLIDERS = 200;

/** @type {(object: number, name: string, value: number) => void} */
const setJoint = (object, name, value) =>
  update({ joints: { ...state.joints, [object]: { ...state.joints[object], [name]: value } }, moving: true });

/**
 * @param {number} object
 * @param {string} label
 * @param {Json} joint
 */
function sliderFor(object, label, { name, type, lower, upper }) {
  const reach = type === "prismatic" ? 1 : Math.PI; // of a joint without limits
  const input = Object.assign(document.createElement("input"), { type: "range", step: "any", min: String(lower ?? -reach), max: String(upper ?? reach), name });
  const value = () => Number(input.valueAsNumber.toPrecision(6)), output = element("output");
  input.addEventListener("input", () => setJoint(object, name, value()));
  for (const end of ["change", "pointerup", "pointercancel"]) input.addEventListener(end, rest);
  const row = element("label", { className: "field joint" }, element("span", { title: label }, label), input, output);
  return { object, name, unit: type === "prismatic" ? "m" : "rad", input, output, row };
}

/** By their JSON, so that a slider is not replaced while it is dragged. */
const slidersOf = memo((/** @type {Json | null} */ job, /** @type {string} */ modelsText) => {
  const models = JSON.parse(modelsText);
  const robots = objectsOf(job ?? {}).map((object, index) => ({ object, index, joints: models[object.model]?.joints ?? [] }))
    .filter(({ joints }) => joints.length).slice(0, MOST_SLIDERS);
  const sliders = robots.flatMap(({ object, index, joints }) => /** @type {Json[]} */ (joints).filter(({ mimics }) => !mimics).map((joint) => ({ object, index, joint })))
    .slice(0, MOST_SLIDERS).map(({ object, index, joint }) =>
      sliderFor(index, robots.length > 1 ? `${nameOf(object, index)}: ${joint.name}` : joint.name, joint));
  byId("joints").replaceChildren(...sliders.map(({ row }) => row));
  byId("joints-section").hidden = !sliders.length;
  return sliders;
});

const showValues = memo((/** @type {ReturnType<typeof slidersOf>} */ sliders, /** @type {Json | null} */ frame) => {
  const objects = sliders.length ? objectsOf(frame ?? {}) : [];
  for (const { object, name, unit, input, output, row } of sliders) {
    const value = objects[object].joints?.[name] ?? 0;
    input.value = String(value);
    output.textContent = `${shortText(value, 3)} ${unit}`;
    row.classList.toggle("changed", state.joints[object]?.[name] !== undefined);
  }
  byId("reset-joints").hidden = !Object.keys(state.joints).length;
});

export const drawJoints = () => showValues(slidersOf(state.job, JSON.stringify(state.outline?.models ?? {})), currentFrame());
