/** From a job's text to a job that the server has accepted. */

import { CONTROLS } from "../core/controls.js";
import { lowerCaseKeys, oneFrame } from "../core/job.js";
import { findPath, formatJson, JsonFault, scanJson } from "../core/json_text.js";
import { state, update } from "../state.js";
import { Failure, report } from "./api.js";
import { supplyFiles } from "./files.js";

/** @import {Json} from "../core/job.js" */
/** @import {Dropped} from "./files.js" */

/** A robot's folder also holds its meshes, and a xacro file is opened to be told what it needs. */
const MODELS = [/\.urdf$/i, /\.xacro$/i, /\.(glb|gltf|obj|ply|stl|fbx|dae)$/i], JOB = /\.json$/i;
const TRIAL_SIDE = 16;

/** @type {{known: Json, dropped: Dropped}} */
let files = { known: {}, dropped: new Map() };
let opening = new AbortController();

/**
 * @param {string} text
 * @returns {Json}
 */
function parse(text) {
  const code = "invalid_job";
  try {
    if (!scanJson(text).members) throw new JsonFault("a job is a JSON object", 0);
  } catch (error) {
    throw error instanceof JsonFault ? new Failure({ code, message: error.message, span: error.span }) : error;
  }
  const job = lowerCaseKeys(JSON.parse(text));
  if (job.files === null || typeof (job.files ?? {}) !== "object" || Array.isArray(job.files)) {
    throw new Failure({ code, path: "files", message: "expected an object of names and hashes" });
  }
  return job;
}

/**
 * The job as it is written, so that any fault in it is found, but tiny if its size is in order.
 * @param {Json} job
 */
function trialOf(job) {
  /** @param {any} side */
  const small = (side = TRIAL_SIDE) =>
    (Number.isInteger(side) && side <= state.status?.limits.image_side ? Math.min(side, TRIAL_SIDE) : side);
  return { ...job, width: small(job.width), height: small(job.height) };
}

/**
 * What the user has set stays, unless the new text changes that very thing.
 * @param {Json} job
 */
function whatStays(job) {
  const frame = Math.min(state.frame, (job.frames?.length ?? 1) - 1);
  if (!state.job) return { frame };
  const before = oneFrame(state.job, state.frame), after = oneFrame(job, frame);
  const sameSize = before.width === after.width && before.height === after.height;
  return {
    frame,
    orbit: JSON.stringify(before.camera) === JSON.stringify(after.camera) ? state.orbit : null,
    overrides: Object.fromEntries(Object.entries(state.overrides)
      .filter(([key]) => CONTROLS[key].read(before) === CONTROLS[key].read(after))),
    ...(sameSize ? {} : { picked: null, zoom: null }),
  };
}

/** @param {string} text a new version of the open job */
export async function applyText(text) {
  opening.abort();
  const { signal } = (opening = new AbortController());
  update({ text, loading: "Loading" });
  try {
    const written = parse(text);
    const job = { ...written, files: await supplyFiles(trialOf(written), files.known, files.dropped, signal) };
    signal.throwIfAborted();
    update({ ...whatStays(job), job, problem: null, loading: "" });
  } catch (error) {
    if (signal.aborted) return;
    update({ loading: "" });
    if (error instanceof Failure && error.problem.path) error.problem.span = findPath(text, error.problem.path);
    report(error);
  }
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Partial<typeof files>} [sources]
 */
export function openText(title, text, sources) {
  files = { known: {}, dropped: new Map(), ...sources };
  update({
    title, job: null, problem: null, frame: 0, overrides: {}, compared: null, orbit: null, moving: false,
    zoom: null, picked: null, levels: {}, shots: [], picture: null, thumbnails: null, surfaceCheck: null,
    lightCheck: null,
  });
  return applyText(text.replace(/\r\n?/g, "\n"));
}

/**
 * @param {Json} record from /v1/jobs
 * @param {boolean} isNewVersion of the open job
 */
export function openRecord(record, isNewVersion) {
  if (!record.job) {
    return report(new Failure(record.error ?? { code: "limit", message: "the job is too large for the server to keep; drop its file here" }));
  }
  const filesKey = Object.keys(record.job).find((key) => key.toLowerCase() === "files") ?? "files";
  const { [filesKey]: listed, ...job } = record.job;
  const known = { ...record.files, ...listed }, text = `${formatJson(job)}\n`;
  if (!isNewVersion) return openText(record.watch ? "deferctl view" : `Job ${record.number}`, text, { known });
  files = { known, dropped: new Map() };
  return applyText(text);
}

/**
 * Opens the job or else the model among the files. Other files, and a model that a failed job
 * names, are added to the open job.
 * @param {Dropped} dropped
 */
export async function openFiles(dropped) {
  const paths = [...dropped.keys()].sort((a, b) => a.split("/").length - b.split("/").length);
  const model = MODELS.map((kind) => paths.find((path) => kind.test(path))).find(Boolean);
  const isAwaited = state.problem && model && state.text.includes(/** @type {File} */ (dropped.get(model)).name);
  for (const path of paths.filter((one) => JOB.test(one))) {
    const file = /** @type {File} */ (dropped.get(path)), limit = state.status?.limits.job_bytes;
    const text = await file.slice(0, limit).text();
    if (paths.length > 1 && !/"scene"/i.test(text)) continue; // a model's folder may hold other JSON
    if (file.size > limit) throw new Failure({ code: "limit", message: `${file.name} is larger than a job may be, ${limit} bytes` });
    return openText(file.name, text, { dropped });
  }
  if (model && !isAwaited) return openText(model, `${formatJson({ scene: { objects: [{ model }] } })}\n`, { dropped });
  if (state.title === null) {
    throw new Failure({ code: "unsupported", message: "none of these files is a job (.json) or a model (glTF, OBJ, PLY, STL, FBX, Collada, URDF)" });
  }
  files = { known: files.known, dropped: new Map([...files.dropped, ...dropped]) };
  return applyText(state.text);
}
