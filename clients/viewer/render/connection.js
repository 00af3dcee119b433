/** Keeps in touch with the daemon, and follows the job that `deferctl view` watches. */

import { learnChannels } from "../core/channels.js";
import { state, update } from "../state.js";
import { Failure, getJson, setToken } from "./api.js";
import { applyText, openRecord } from "./open.js";

/** @import {Json} from "../core/job.js" */

const WATCH_MS = 400, HEARTBEAT_MS = 2000;

/** @type {{key: string, shown?: number} | null} */
let watch = null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

export const isWatching = () => watch !== null;

/** Takes the token out of the address bar, where a screenshot or a copied link would give it away. */
export function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const token = fields.get("token"), key = fields.get("watch");
  if (token !== null) setToken(token);
  fields.delete("token");
  history.replaceState(null, "", fields.size ? `#${fields}` : location.pathname);
  watch = key ? { key } : null;
}

export function stopWatching() {
  history.replaceState(null, "", location.pathname);
  watch = null;
}

async function followWatched() {
  const followed = watch;
  if (!followed) return;
  /** @type {{jobs: Json[]}} */
  const { jobs } = await getJson("v1/jobs");
  // A job that lacks files is about to come again, with them.
  const record = jobs.find((job) =>
    job.watch === followed.key && job.state !== "running" && job.error?.code !== "missing_files");
  if (!record || record.number === followed.shown || watch !== followed) return;
  const isNewVersion = followed.shown !== undefined && state.title !== null;
  followed.shown = record.number;
  void openRecord(record, isNewVersion);
}

export async function poll() {
  try {
    if (state.connection !== "online" || !watch) {
      const status = await getJson("v1/status");
      if (state.connection !== "online") {
        learnChannels(status);
        update({ status, connection: "online", problem: null });
        if (state.title !== null) void applyText(state.text);
      }
    }
    await followWatched();
  } catch (error) {
    if (!(error instanceof Failure)) throw error; // the others show in state.connection
  } finally {
    clearTimeout(timer);
    const isEager = watch && state.connection === "online" && !document.hidden;
    if (state.connection !== "locked") timer = setTimeout(poll, isEager ? WATCH_MS : HEARTBEAT_MS);
  }
}
