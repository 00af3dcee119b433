/** The channels, and how each is shown. */

/** @import {Levels} from "./raster.js" */
/** @import {Json} from "./job.js" */

/**
 * @typedef {object} Channel
 * @property {string} about
 * @property {string} components a letter for each
 * @property {Levels} [levels] or else they are fitted to the frame
 * @property {"srgb" | "heat" | "repeat" | "false"} [colouring]
 * @property {boolean} [bytes] its PNG holds the values themselves
 * @property {boolean} [everywhere] it has values where there is no surface
 * @property {boolean} [nearIsBright]
 * @property {boolean} [zeroIsBlack]
 * @property {boolean} [png16]
 * @property {Json} [output] if its name is not enough to ask for it
 */

/** @type {Levels} */
const UNIT = [0, 1];
/** @type {Levels} */
export const BYTE = [0, 255];

/** @type {(about: string) => Channel} */
const target = (about) => ({ about, components: "RGBA", levels: BYTE, bytes: true });

/** @type {Record<string, Channel>} */
export const CHANNELS = {
  color: { about: "The sRGB picture", components: "RGBA", levels: BYTE, bytes: true, everywhere: true },
  albedo: { about: "Base colour, linear", components: "RGB", levels: UNIT, colouring: "srgb" },
  normal: { about: "Shading normal in view space", components: "XYZ", levels: [-1, 1] },
  roughness: { about: "0 is a mirror and 1 is matt", components: "", levels: UNIT },
  metallic: { about: "0 is a dielectric and 1 a metal", components: "", levels: UNIT },
  depth: { about: "Metres along the view axis", components: "", nearIsBright: true, png16: true },
  id: { about: "The object's id", components: "", colouring: "false", png16: true },
  light_count: { about: "Lights evaluated", components: "", colouring: "heat", zeroIsBlack: true },
  ssao: { about: "Screen-space occlusion; 1 is open", components: "", levels: UNIT },
  occlusion: { about: "The material's occlusion; 1 is open", components: "", levels: UNIT },
  emission: { about: "Emitted light, linear", components: "RGB", levels: UNIT, colouring: "srgb" },
  radiance: {
    about: "Linear light before the tone map", components: "RGB", levels: UNIT, colouring: "srgb", everywhere: true,
  },
  world_normal: {
    about: "Shading normal in world space", components: "XYZ", levels: [-1, 1],
    output: { channel: "normal", space: "world" },
  },
  position: { about: "World position, rebuilt from depth", components: "XYZ" },
  distance: { about: "Metres from the eye", components: "", nearIsBright: true, png16: true },
  uv: { about: "Texture coordinates, after parallax", components: "UV", levels: UNIT, colouring: "repeat" },
  label: { about: "The object's label", components: "", colouring: "false", png16: true },
  target0: target("Packed bytes: base colour and occlusion"),
  target1: target("Packed bytes: normal, material and roughness"),
  target2: target("Packed bytes: the rest of the normal, in 96-bit layouts"),
  raw_depth: { about: "The depth buffer as stored, reversed", components: "" },
  normal_error: { about: "Degrees lost by packing the normal", components: "", zeroIsBlack: true },
  position_error: { about: "Metres between rebuilt and rasterised position", components: "", zeroIsBlack: true },
};

/**
 * An entry of a job's `outputs`. Values are named after their channel, and pictures `CHANNEL_png`.
 * @param {string} name
 * @param {string} format
 * @param {Levels | null} [levels] for a picture
 * @returns {Json}
 */
export function outputOf(name, format, levels) {
  const { output, bytes, colouring, levels: preset } = CHANNELS[name];
  const takesRange = format === "png" && !bytes && colouring !== "false" && levels && levels !== preset;
  return {
    channel: name, ...output, format,
    name: format === "npy" ? name : `${name}_${format}`,
    range: takesRange ? levels : undefined,
  };
}
