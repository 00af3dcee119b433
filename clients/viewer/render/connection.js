/** Keeps in touch with the daemon. */

import { CHANNELS, learnChannels } from "../core/channels.js";
import { state, update } from "../state.js";
import { Failure, getJson, setToken } from "./api.js";
import { applyText } from "./open.js";
import { followWatched, startWatching } from "./watch.js";

const WATCH_MS = 400, HEARTBEAT_MS = 2000;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** Takes the token out of the address bar, where a screenshot or a copied link would give it away. */
export function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const token = fields.get("token");
  if (token !== null) setToken(token);
  fields.delete("token");
  history.replaceState(null, "", fields.size ? `#${fields}` : location.pathname);
  startWatching(fields.get("watch"));
}

export async function poll() {
  try {
    if (state.connection !== "online" || !state.watch) {
      const status = await getJson("v1/status");
      if (state.connection !== "online") {
        learnChannels(status);
        update({ status, connection: "online", problem: null, channel: state.channel in CHANNELS ? state.channel : "color" });
        if (state.title !== null) void applyText(state.text);
      }
    }
    if (state.watch) followWatched(await getJson("v1/jobs"));
  } catch (error) {
    if (!(error instanceof Failure)) throw error; // the others show in state.connection
  } finally {
    clearTimeout(timer);
    const isEager = state.watch && state.connection === "online" && !document.hidden;
    if (state.connection !== "locked") timer = setTimeout(poll, isEager ? WATCH_MS : HEARTBEAT_MS);
  }
}
