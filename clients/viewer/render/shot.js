/** A job's images, decoded. */

import { viewOf } from "../core/camera.js";
import { outputOf } from "../core/channels.js";
import { readNpy } from "../core/npy.js";
import { render } from "./api.js";

/** @import {View} from "../core/camera.js" */
/** @import {Rasters} from "../core/checks.js" */
/** @import {Json} from "../core/job.js" */
/** @import {Raster} from "../core/raster.js" */

/**
 * Only to be looked at: a canvas loses the colour of what is nearly transparent.
 * @param {Uint8Array} file
 * @returns {Promise<Raster>}
 */
async function readPng(file) {
  const bitmap = await createImageBitmap(new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (file)]));
  const { width, height } = bitmap;
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true }));
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return { width, height, components: 4, data: context.getImageData(0, 0, width, height).data };
}

/**
 * @param {Json} job
 * @param {Json[]} outputs
 * @param {AbortSignal} signal
 * @returns {Promise<{frames: Rasters[], view: View, done: Json}>} `frames` has one entry, or one for each probe
 */
export async function renderRasters(job, outputs, signal) {
  const reply = await render({ ...job, outputs }, signal);
  /** @type {Rasters[]} */
  const frames = [];
  await Promise.all(reply.outputs.map(async ({ header, file }) => {
    const raster = header.format === "npy" ? readNpy(file) : await readPng(file);
    (frames[header.view ?? 0] ??= {})[header.name] = raster;
  }));
  signal.throwIfAborted();
  return { frames, view: viewOf(reply.outputs[0].header), done: reply.done };
}

/** What has been fetched of one frame at full size. Channels are large, so each waits until it is wanted. */
export class Shot {
  /** @type {Rasters} */ rasters = {};
  /** @type {View | null} */ view = null;
  /** @type {Json | null} that of `color` alone, whose times and warnings are the job's own */ done = null;
  /** The G-buffer's, which the server chooses unless the job does. Known once its bytes are fetched. */
  layout = "";
  /** @type {Json[] | null} */ annotations = null;

  /** @param {Json} job */
  constructor(job) {
    this.job = job;
  }

  /** @param {string[]} names of channels, or `CHANNEL_png` */
  lacks(names) {
    return [...new Set(names)].filter((name) => !this.rasters[name]);
  }

  /**
   * @param {string[]} names
   * @param {AbortSignal} signal
   * @returns {Promise<Json>} the last reply
   */
  async fetch(names, signal) {
    const outputs = names.map((name) =>
      name.endsWith("_png") ? outputOf(name.slice(0, -4), "png") : outputOf(name, "npy"));
    const { frames, view, done } = await renderRasters(this.job, outputs, signal);
    this.rasters = { ...this.rasters, ...frames[0] };
    this.view = view;
    if (names[0] === "color") this.done = done;
    if (names.some((name) => name.startsWith("target"))) this.layout = done.stats.gbuffer;
    return done;
  }

  /** @param {AbortSignal} signal */
  async fetchAnnotations(signal) {
    const { outputs } = await render({ ...this.job, outputs: ["annotations:json"] }, signal);
    this.annotations = JSON.parse(new TextDecoder().decode(outputs[0].file));
  }
}
