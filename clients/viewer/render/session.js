/** Keeps the open job, its files and the view of it across a reload of the tab. */

import { memo, onUpdate, state, update } from "../state.js";
import { loadDrop, storeDrop } from "./storage.js";

/** @import {Json} from "../core/job.js" */
/** @import {Dropped} from "./files.js" */

const KEY = "deferd session";
const KEPT = /** @type {const} */ ([
  "title", "text", "isEdited", "watch", "frame", "camera", "clip", "joints", "overrides", "compared", "orbit", "channel", "component",
  "levels", "compareMode", "tool", "zoom", "picked", "marks", "boxes", "tab",
]);

/** Of a larger drop, only the files that the job uses are copied. */
const WHOLE_DROP_BYTES = 256 * 2 ** 20;

/** @type {{files: Dropped, key?: number}} what is stored, or without a key is being stored or could not be */
let drop = { files: new Map() };

const worthKeeping = memo((/** @type {Dropped} */ dropped, /** @type {Json | undefined} */ used) => {
  if ([...dropped.values()].reduce((sum, { size }) => sum + size, 0) <= WHOLE_DROP_BYTES) return dropped;
  const files = new Map([...dropped].filter(([path]) => used?.[path]));
  return files.size === drop.files.size && [...files].every(([path, file]) => drop.files.get(path) === file) ? drop.files : files;
});

function keepFiles() {
  const files = worthKeeping(state.sources.dropped, state.job?.files);
  if (files === drop.files) return;
  const current = /** @type {typeof drop} */ (drop = { files });
  if (files.size) storeDrop(files).then((key) => (current.key = key), () => {}); // see `save`
}

/** @returns {boolean} whether a reload would bring everything back */
function save() {
  const known = { ...state.sources.known, ...state.job?.files }, sources = { ...state.sources, known, dropped: drop.key };
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ...Object.fromEntries(KEPT.map((name) => [name, state[name]])), sources }));
    return !state.replaced && (!drop.files.size || drop.key !== undefined);
  } catch { // the text is beyond the browser's few megabytes
    sessionStorage.removeItem(KEY);
    return false;
  }
}

/** Brings back what the tab showed, and keeps it from then on. */
export async function resumeSession() {
  const saved = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  if (saved) {
    const key = saved.sources.dropped, files = key && await loadDrop(key).catch(() => {});
    if (files) drop = { files, key };
    update({ ...saved, sources: { ...saved.sources, dropped: drop.files } });
  }
  onUpdate(keepFiles);
  addEventListener("beforeunload", (event) => save() || event.preventDefault());
  // A phone may end a page without unloading it.
  document.addEventListener("visibilitychange", save);
}
