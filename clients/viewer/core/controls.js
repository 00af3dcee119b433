/** The settings that the viewer can lay over a job. Their values are text, as in a form. */

import { effectName, withFrames, withMaterials, withScene, withSettings } from "./job.js";
import { timeOf } from "./sequence.js";

/** @import {Json} from "./job.js" */

/**
 * @typedef {object} Control
 * @property {string} label
 * @property {string[]} [choices] or else it takes a number
 * @property {number} [least]
 * @property {(job: Json) => string} read
 * @property {(job: Json, value: string) => Json} apply
 */

export const SWITCH = ["off", "on"];
const AS_WRITTEN = "as written", AUTOMATIC = "automatic";

/**
 * @param {string} label
 * @param {string} field
 * @param {(string | number)[]} choices
 * @returns {Control}
 */
const setting = (label, field, choices, preset = choices[0]) => ({
  label,
  choices: choices.map(String),
  read: (job) => String(job.settings?.[field] ?? preset).toLowerCase(),
  apply: (job, value) => withSettings(job, { [field]: choices.find((choice) => String(choice) === value) }),
});

/** @type {(label: string, name: string) => Control} */
const effect = (label, name) => ({
  label,
  choices: SWITCH,
  read: (job) => (job.post?.map(effectName).includes(name) ? "on" : "off"),
  apply(job, value) {
    /** @type {(Json | string)[]} */
    const post = job.post ?? [];
    return { ...job, post: value === "on" ? [...post, name] : post.filter((one) => effectName(one) !== name) };
  },
});

/**
 * The server refuses a mapping whose maps a material lacks.
 * @type {(material: Json, mapping: string) => Json}
 */
function mappingFor(material, mapping) {
  const hasRelief = material.height_map || material.depth_map;
  if (mapping === "normal" && !material.normal_map) return hasRelief ? { mapping: "flat" } : {};
  return hasRelief || mapping === "flat" || mapping === "normal" ? { mapping } : {};
}

/** @type {Record<string, Control>} */
export const CONTROLS = {
  gbuffer: {
    ...setting("Layout", "gbuffer", [AUTOMATIC, "octahedral64", "spherical64", "xyz96", "precise96"]),
    apply: (job, value) => withSettings(job, { gbuffer: value === AUTOMATIC ? undefined : value }),
  },
  reconstruct: setting("Reconstruction", "reconstruct", ["inverse-projection", "frustum"]),
  lighting: setting("Lighting", "lighting", ["auto", "tiled", "volumes"]),
  mapping: {
    label: "Mapping",
    choices: [AS_WRITTEN, "flat", "normal", "parallax", "pom", "pom_shadow"],
    read: () => AS_WRITTEN,
    apply: (job, value) => withMaterials(job, (material) => mappingFor(material, value)),
  },
  samples: setting("Samples", "samples", [1, 4, 9, 16], 4),
  tone_map: setting("Tone map", "tone_map", ["neutral", "aces", "none"]),
  exposure: {
    label: "Exposure",
    least: 0,
    read: (job) => String(job.settings?.exposure ?? 1),
    apply: (job, value) => withSettings(job, { exposure: Number(value) }),
  },
  time: {
    label: "Time (s)",
    read: (job) => String(timeOf(job) ?? ""),
    apply: (job, value) => withFrames(withScene(job, { time: Number(value) }), (frame) => ({ ...frame, time: undefined })),
  },
  ssao: {
    label: "SSAO",
    choices: SWITCH,
    read: (job) => (job.settings?.ssao ? "on" : "off"),
    apply: (job, value) => withSettings(job, { ssao: value === "on" }),
  },
  bloom: effect("Bloom", "bloom"),
  dof: effect("Depth of field", "dof"),
  blur: effect("Blur", "blur"),
  fxaa: effect("FXAA", "fxaa"),
};

/** @type {(job: Json, values: Record<string, string>) => Json} */
export const withControls = (job, values) => Object.entries(values).reduce(
  (changed, [key, value]) => (CONTROLS[key].read(job) === value ? changed : CONTROLS[key].apply(changed, value)),
  job,
);
