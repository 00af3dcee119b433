/** The files that the user has dropped, and getting them to the server. */

import { sha256 } from "../core/sha256.js";
import { update } from "../state.js";
import { checkReadable, Failure, putFile, tryOut } from "./api.js";

/** @import {Json} from "../core/job.js" */

/** @typedef {Map<string, File>} Dropped by path */

/** @type {WeakMap<File, Promise<string>>} */
const hashes = new WeakMap();

/** @param {File} file */
export function hashOf(file) {
  const hash = hashes.get(file) ?? checkReadable(file).then(() => sha256(file));
  hashes.set(file, hash);
  return hash;
}

/** @param {string} text */
function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * The letters and digits of a file's stem and of its suffix, which every spelling of them shares.
 * @param {string} path
 */
function lettersOf(path) {
  const base = unescaped(path.split(/[/\\]/).at(-1) ?? "").normalize("NFD").toLowerCase();
  const [stem, suffix = ""] = base.replace(/[^.\p{L}\p{N}]/gu, "").split(/\.(?=[^.]*$)/);
  return { stem, suffix };
}

/**
 * Finds the dropped files that a name could mean. The server chooses among them.
 * @param {Dropped} dropped
 * @returns {(name: string, anySuffix: boolean) => {names: string[]} | null}
 */
function offersFrom(dropped) {
  /** @type {Map<string, {path: string, suffix: string}[]>} */
  const byStem = new Map();
  for (const path of dropped.keys()) {
    const { stem, suffix } = lettersOf(path), namesakes = byStem.get(stem) ?? [];
    namesakes.push({ path, suffix });
    byStem.set(stem, namesakes);
  }
  return (name, anySuffix) => {
    const { stem, suffix } = lettersOf(name);
    const names = (byStem.get(stem) ?? []).filter((one) => anySuffix || one.suffix === suffix).map((one) => one.path);
    return names.length ? { names } : null;
  };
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
  const offerFor = offersFrom(dropped);
  // A dropped file wins over one that the server has, and may be one that was lacking.
  for (const name of dropped.size ? textsIn([job.scene, job.frames], new Set(files.keys())) : []) {
    const file = dropped.get(name), value = file ? await hashOf(file) : offerFor(name, false);
    if (value) files.set(name, value);
    else if (typeof files.get(name) !== "string") files.delete(name);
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
        const file = dropped.get(name);
        if (!file && files.get(name)) throw error; // the server has forgotten an upload
        files.set(name, file ? await upload(name, file, signal) : offerFor(name, true));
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
