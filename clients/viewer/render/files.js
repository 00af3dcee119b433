/** The files that the user has dropped, and getting them to the server. */

import { sha256 } from "../core/sha256.js";
import { update } from "../state.js";
import { Failure, putFile, tryOut } from "./api.js";

/** @import {Json} from "../core/job.js" */

/** @typedef {Map<string, File>} Dropped by path */

/** @type {WeakMap<File, Promise<string>>} */
const hashes = new WeakMap();

/** @param {File} file */
function hashOf(file) {
  const hash = hashes.get(file) ?? sha256(file);
  hashes.set(file, hash);
  return hash;
}

/** @param {string} path */
const partsOf = (path) => path.normalize().toLowerCase().split(/[/\\]/).reverse();

/**
 * The file that a job or a model means: the one whose path ends most like the name, in any letter
 * case, if only one does.
 * @param {Dropped} dropped
 * @param {string} name
 */
export function findDropped(dropped, name) {
  if (dropped.has(name)) return dropped.get(name);
  const wanted = partsOf(name);
  let best, bestLength = 0;
  for (const [path, file] of dropped) {
    const parts = partsOf(path), mismatch = wanted.findIndex((part, i) => part !== parts[i]);
    const length = mismatch < 0 ? wanted.length : mismatch;
    if (length > bestLength) [best, bestLength] = [file, length];
    else if (length === bestLength) best = undefined;
  }
  return best;
}

/**
 * @param {unknown} value
 * @param {Set<string>} found
 */
function textsIn(value, found = new Set()) {
  if (typeof value === "string") found.add(value);
  else if (value && typeof value === "object") for (const item of Object.values(value)) textsIn(item, found);
  return found;
}

/**
 * Fills in the job's `files` and uploads what the server lacks, until the server accepts the job.
 * @param {Json} job
 * @param {Json} known the hashes that came with it
 * @param {Dropped} dropped
 * @param {AbortSignal} signal
 * @returns {Promise<Json>} its `files`
 */
export async function supplyFiles(job, known, dropped, signal) {
  const files = new Map(Object.entries({ ...known, ...job.files }));
  // A dropped file wins over one that the server has.
  for (const name of dropped.size ? textsIn([job.scene, job.frames], new Set(files.keys())) : []) {
    const file = findDropped(dropped, name);
    if (file) files.set(name, await hashOf(file));
  }
  for (const asked = new Set(); ; ) {
    try {
      await tryOut({ ...job, files: Object.fromEntries(files) }, signal);
      return Object.fromEntries(files);
    } catch (error) {
      const missing = (error instanceof Failure && error.problem.files) || [];
      if (!missing.length || missing.some((name) => asked.has(name))) throw error;
      for (const name of missing) {
        asked.add(name);
        const file = findDropped(dropped, name);
        if (!file && files.get(name)) throw error; // the server has forgotten an upload
        files.set(name, file ? await upload(name, file, signal) : null);
      }
    }
  }
}

/** @type {(name: string, file: File, signal: AbortSignal) => Promise<string>} */
async function upload(name, file, signal) {
  update({ loading: `Uploading ${name}` });
  const hash = await hashOf(file);
  await putFile(hash, file, signal);
  return hash;
}
