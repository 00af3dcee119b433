/** What the page has to say: a notice in place of a picture that cannot be made, and a banner beside one. */

import { hasToken, setToken } from "../render/api.js";
import { poll } from "../render/connection.js";
import { bringBackReplaced } from "../render/open.js";
import { openVersion } from "../render/watch.js";
import { memo, state, update } from "../state.js";
import { byId, setText } from "./dom.js";
import { whereIs } from "./editor.js";

const token = byId("token", HTMLInputElement);

/** @returns {[title: string, detail: string] | null} */
function currentNotice() {
  const { connection, problem, watch } = state, later = "This page keeps your work, and carries on when it is back.";
  if (connection === "offline") return ["Disconnected", `${watch ? "deferctl view has ended, or its server is gone" : "The server is gone"}. ${later}`];
  if (connection === "silent") return ["The server does not answer", `It hangs, or the network does. ${later}`];
  if (connection === "locked") return [hasToken() ? "The token is wrong" : "This server needs its token", "It is what the daemon was given as --token."];
  if (problem) return [whereIs(problem) || problem.code.replaceAll("_", " "), problem.message];
  return null;
}

/** @returns {[text: string, ...buttons: string[]]} */
function currentBanner() {
  const { message, replaced, watch, connection, problem } = state;
  if (message) return [message, "dismiss"];
  if (replaced) return [`This has replaced ${replaced.title}, which you had edited.`, "bring-back", "dismiss"];
  if (!watch || connection !== "online") return [""];
  if (watch.ended) return ["deferctl view has ended, so this page no longer follows the file."];
  if (watch.held) return ["The file has changed. Loading it replaces what you have typed here.", "load-version"];
  return [watch.fault && !problem ? `The file is not a valid job, so this is its last valid version. ${watch.fault}` : ""];
}

const askForToken = memo((/** @type {boolean} */ isLocked) => {
  byId("token-form").hidden = !isLocked;
  token.ariaInvalid = String(isLocked && hasToken());
  if (!isLocked) return;
  token.focus();
  token.select();
});

export function drawNotices() {
  const notice = currentNotice(), [banner, ...offered] = currentBanner();
  const { watch, title } = state, isOnline = state.connection === "online";
  byId("notice").hidden = !notice;
  setText("notice-title", notice?.[0] ?? "");
  setText("notice-detail", notice?.[1] ?? "");
  askForToken(state.connection === "locked");
  byId("show-fault").hidden = !isOnline || !state.problem?.span || state.tab === "job";
  byId("retry").hidden = !isOnline || title === null || state.problem?.code === "invalid_job";
  document.body.classList.toggle("stale", Boolean(notice));

  const isWaiting = title === null && watch && !watch.ended;
  byId("loading").hidden = Boolean(notice || state.picture) || (title === null && isOnline && !isWaiting);
  setText("loading", isWaiting ? "Waiting for deferctl view…" : `${state.loading || state.activity || "Connecting"}…`);

  byId("watching").hidden = !watch || watch.ended !== false || !isOnline;
  byId("banner").hidden = !banner;
  setText("banner-text", banner);
  for (const id of ["load-version", "bring-back", "dismiss"]) byId(id).hidden = !offered.includes(id);
}

byId("dismiss").addEventListener("click", () => update(state.message ? { message: "" } : { replaced: null }));
byId("bring-back").addEventListener("click", bringBackReplaced);
byId("load-version").addEventListener("click", () => state.watch?.held && openVersion(state.watch.held));
byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(token.value.trim());
  update({ connection: "connecting" });
  askForToken(false); // so that another refusal selects the text again, however soon it comes
  void poll();
});
