/** From a job's text to a job that the server has accepted. */

import { CONTROLS } from "../core/controls.js";
import { lowerCaseKeys, MOST_PIXELS, shrunk, sizeOf } from "../core/job.js";
import { findPath, formatJson, JsonFault, scanJson } from "../core/json_text.js";
import { cameraIn, oneCamera, oneFrame, withClip } from "../core/sequence.js";
import { state, tell, update } from "../state.js";
import { ask, Failure, report } from "./api.js";
import { supplyFiles } from "./files.js";

/** @import {Json} from "../core/job.js" */
/** @import {Clip} from "../core/sequence.js" */
/** @import {Sources} from "../state.js" */
/** @import {Dropped} from "./files.js" */
/** @import {Watch} from "./watch.js" */

/** A robot's folder also holds its meshes, and a xacro file is opened to be told what it needs. */
const MODELS = [/\.urdf$/i, /\.xacro$/i, /\.(glb|gltf|obj|ply|stl|fbx|dae)$/i], JOB = /\.json$/i;
const TRIAL_SIDE = 16;
const WHAT_OPENS = "a job (.json) or a model: glTF, OBJ, PLY, STL, FBX, Collada or URDF";
const EDITORS_OWN = /\.(blend\d*|max|c4d|m[ab]|skp|ztl|f3d|sldprt|fcstd)$/i;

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
 * From the text, since an object puts keys that are numbers before the others.
 * @param {string} text of a valid job
 */
function firstCameraIn(text) {
  const [, cameras] = [...scanJson(text).members ?? []].find(([key]) => key.toLowerCase() === "cameras") ?? [];
  return [...cameras?.members?.keys() ?? []][0] ?? null;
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
 * @param {Json} outline
 * @param {string | null} firstCamera
 */
function whatStays(job, { frames, models }, firstCamera) {
  const old = state.job, objects = job.scene?.objects;
  const isFrameNew = job.only_frame !== undefined && (old ? old.only_frame !== job.only_frame : !state.frame);
  const frame = Math.min(isFrameNew ? job.only_frame : state.frame, frames - 1);
  const camera = Object.hasOwn(job.cameras ?? {}, state.camera ?? "") ? state.camera : firstCamera;
  const joints = Object.fromEntries(Object.entries(state.joints).flatMap(([place, values]) => {
    const object = objects?.[place], written = old ? old.scene.objects[place].joints : object?.joints;
    /** @param {[string, number]} entry */
    const stays = ([name]) => written?.[name] === object.joints?.[name]
      && models[object.model]?.joints.some((/** @type {Json} */ joint) => joint.name === name);
    const kept = object ? Object.entries(values).filter(stays) : [];
    return kept.length ? [[place, Object.fromEntries(kept)]] : [];
  }));
  const stays = { frame, camera, joints, playing: state.playing && frames === state.outline?.frames };
  const after = oneFrame(job, frame, camera), { width, height } = sizeOf(shrunk(after, MOST_PIXELS)), { picked } = state;
  // After a reload, the job in which the pixel was picked is not known.
  if (!old) return { ...stays, ...(picked && (picked.x >= width || picked.y >= height) && { picked: null, zoom: null }) };
  const before = oneFrame(old, state.frame, state.camera);
  const sameSize = before.width === after.width && before.height === after.height;
  return {
    ...stays,
    orbit: JSON.stringify(cameraIn(before)) === JSON.stringify(cameraIn(after)) ? state.orbit : null,
    overrides: Object.fromEntries(Object.entries(state.overrides)
      .filter(([key]) => CONTROLS[key].read(before) === CONTROLS[key].read(after))),
    ...(sameSize ? {} : { picked: null, zoom: null }),
  };
}

/**
 * The job's outline with the clip, if it still has that.
 * @type {(job: Json, wanted: Clip | null, signal: AbortSignal) => Promise<{outline: Json, clip: Clip | null}>}
 */
async function outlineWith(job, wanted, signal) {
  const whole = { ...job, only_frame: undefined }, outline = await ask("outline", whole, signal);
  const clip = wanted && outline.models[job.scene?.objects?.[wanted.object]?.model]?.animations[wanted.animation] ? wanted : null;
  return { outline: clip ? await ask("outline", withClip(whole, clip), signal) : outline, clip };
}

/**
 * @param {string} text a new version of the open job
 * @param {Clip | null} wantedClip which decides how many frames there are
 */
export async function applyText(text, wantedClip = state.clip) {
  opening.abort();
  const { signal } = (opening = new AbortController()), { known, dropped } = state.sources;
  update({ text, loading: "Loading" });
  try {
    const written = parse(text);
    const job = /** @type {Json} */ ({ ...written, files: await supplyFiles(trialOf(written), known, dropped, signal) });
    const firstCamera = firstCameraIn(text);
    const { outline, clip } = await outlineWith(oneCamera(job, firstCamera), wantedClip, signal);
    // It is the first camera's target, and must not follow another camera.
    if (outline.pivot) job.frames = { ...job.frames, pivot: outline.pivot };
    update({ ...whatStays(job, outline, firstCamera), job, outline, clip, acceptedText: text, problem: null, loading: "" });
  } catch (error) {
    if (signal.aborted) return;
    update({ loading: "" });
    if (error instanceof Failure) {
      const { problem } = error;
      Object.assign(problem, { text, span: problem.path ? findPath(text, problem.path) : problem.span });
    }
    report(error);
  }
}

/**
 * @param {string} title
 * @param {string} text
 * @param {Partial<Sources>} [sources]
 * @param {Watch | null} watch that it comes from
 */
export function openText(title, text, sources, watch = null) {
  if (!watch) history.replaceState(null, "", location.pathname);
  if (state.isEdited && state.text !== text) update({ replaced: { title: state.title ?? "", text: state.text, sources: state.sources } });
  update({
    title, watch, isEdited: false, sources: { known: {}, dropped: new Map(), jobPath: "job.json", ...sources },
    job: null, outline: null, problem: null, message: "", frame: 0, playing: false, camera: null, clip: null, joints: {},
    overrides: {}, compared: null, orbit: null, moving: false, zoom: null, picked: null, levels: {}, shots: [],
    picture: null, explained: null, thumbnails: null, pictureCheck: null, surfaceCheck: null, lightCheck: null,
  });
  return applyText(text.replace(/\r\n?/g, "\n"));
}

export function bringBackReplaced() {
  if (!state.replaced) return;
  const { title, text, sources } = state.replaced;
  update({ replaced: null });
  void openText(title, text, sources);
  update({ isEdited: true });
}

/** @param {Json} record from /v1/jobs */
function splitRecord({ job: sent, files }) {
  const filesKey = Object.keys(sent).find((key) => key.toLowerCase() === "files") ?? "files";
  const { [filesKey]: listed, ...job } = sent;
  return { known: { ...files, ...listed }, text: `${formatJson(job)}\n` };
}

/** @param {Json} record */
export const recordText = (record) => splitRecord(record).text;

/** @type {(record: Json, text: string) => Promise<void>} */
export function takeFilesOf(record, text) {
  update({ sources: { ...state.sources, known: splitRecord(record).known, dropped: new Map() } });
  return applyText(text);
}

/**
 * @param {Json} record
 * @param {boolean} isNewVersion of the open job
 * @param {Watch | null} watch
 */
export function openRecord(record, isNewVersion, watch = null) {
  if (!record.job) {
    return report(new Failure(record.error ?? { code: "limit", message: "the job is too large for the server to keep; drop its file here" }));
  }
  const { known, text } = splitRecord(record);
  return isNewVersion ? takeFilesOf(record, text) : openText(record.watch ? "deferctl view" : `Job ${record.number}`, text, { known }, watch);
}

/** @param {string[]} paths of which none could be used */
function sayUnused(paths) {
  const project = paths.find((path) => EDITORS_OWN.test(path));
  if (project) return tell(`Only the program that made ${project} can read it. Export it from there as glTF (.glb).`);
  const subject = paths.length > 1 ? "None of these files is" : `${paths[0]} is not`;
  tell(`${subject} ${state.title === null ? "" : "a file that this job names, "}${WHAT_OPENS}.`);
}

/**
 * Windows' programs save UTF-16 with its mark. Any other encoding could only be guessed.
 * @param {Blob} file
 */
async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer()), encoding = bytes[0] === 0xFF && bytes[1] === 0xFE ? "utf-16le" : "utf-8";
  try {
    return { text: new TextDecoder(encoding, { fatal: true }).decode(bytes), isSound: true };
  } catch {
    return { text: new TextDecoder(encoding).decode(bytes), isSound: false };
  }
}

/**
 * Opens the job or else the model among the files. Other files, and a model that a failed job
 * names, are added to the open job.
 * @param {Dropped} dropped
 */
export async function openFiles(dropped) {
  const paths = [...dropped.keys()].sort().sort((a, b) => a.split("/").length - b.split("/").length);
  const [model, ...others] = MODELS.map((kind) => paths.filter((path) => kind.test(path))).find(({ length }) => length) ?? [];
  const isAwaited = state.problem && model && state.text.includes(/** @type {File} */ (dropped.get(model)).name);
  for (const path of paths.filter((one) => JOB.test(one))) {
    const file = /** @type {File} */ (dropped.get(path)), limit = state.status?.limits.job_bytes;
    const { text, isSound } = await readText(file.slice(0, limit));
    if (paths.length > 1 && !/"scene"/i.test(text)) continue; // a model's folder may hold other JSON
    if (file.size > limit) throw new Failure({ code: "limit", message: `${file.name} is larger than a job may be, ${limit} bytes` });
    if (!isSound) return tell(`${file.name} is not UTF-8; save it in that encoding.`);
    return openText(file.name, text, { dropped, jobPath: path });
  }
  if (model && !isAwaited) {
    const opened = openText(model, `${formatJson({ scene: { objects: [{ model }] } })}\n`, { dropped });
    if (others.length) tell(`This is the first of ${others.length + 1} models. To see another, such as ${others[0]}, name it in the Job tab.`);
    return opened;
  }
  if (state.title === null) return sayUnused(paths);
  update({ sources: { ...state.sources, dropped: new Map([...state.sources.dropped, ...dropped]) } });
  await applyText(state.text);
  const isUsed = state.problem ? !paths.every((path) => EDITORS_OWN.test(path)) : paths.some((path) => state.job?.files[path]);
  if (!isUsed && !state.loading) sayUnused(paths);
}
