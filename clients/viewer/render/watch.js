/** Follows the job that `deferctl view` watches. */

import { state, update } from "../state.js";
import { openRecord, recordText, takeFilesOf } from "./open.js";

/** @import {Json} from "../core/job.js" */

/**
 * @typedef {object} Watch
 * @property {string} key
 * @property {boolean} [ended] deferctl is not connected
 * @property {string} [fault] why deferctl could not send the file's latest version
 * @property {string} [seen] which record came last
 * @property {string} [text] of the version that was opened last
 * @property {Json} [held] the record of a newer version, which would overwrite the user's edits
 */

/** @param {Partial<Watch>} changes */
const change = (changes) => state.watch && update({ watch: { ...state.watch, ...changes } });

/** @param {string | null} key from the address; a reload has the one that is followed already */
export function startWatching(key) {
  if (key !== (state.watch?.key ?? null)) update({ watch: key ? { key } : null });
}

/** @param {Json} record */
export function openVersion(record) {
  const { watch } = state;
  if (!watch) return;
  void openRecord(record, watch.text !== undefined && state.title !== null, watch);
  update({ isEdited: false });
  change({ text: record.job ? state.text : watch.text, held: undefined });
}

/** @param {{jobs: Json[], watchers: Json[]}} recent */
export function followWatched({ jobs, watchers }) {
  const { watch } = state;
  if (!watch) return;
  const watcher = watchers.find((one) => one.watch === watch.key);
  if (watch.ended !== !watcher || watch.fault !== watcher?.fault) change({ ended: !watcher, fault: watcher?.fault });
  // A job that lacks files is about to come again, with them.
  const record = jobs.find((job) => job.watch === watch.key && job.error?.code !== "missing_files");
  const seen = record && `${record.number} ${record.time}`; // a daemon that restarts counts anew
  if (!record || seen === watch.seen) return;
  change({ seen });
  if (watch.text === undefined || watch.text === state.text) return openVersion(record);
  if (record.job && recordText(record) === watch.text) void takeFilesOf(record, state.text);
  else change({ held: record });
}
