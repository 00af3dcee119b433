/** What surrounds the picture: the header, the toolbar, the tabs, the status line and notices. */

import { CHANNELS } from "../core/channels.js";
import { sizeOf } from "../core/job.js";
import { exactText, shortText, valuesAt } from "../core/raster.js";
import { hasToken, setToken } from "../render/api.js";
import { isWatching, poll } from "../render/connection.js";
import { currentDisplay } from "../render/display.js";
import { memo, state, update } from "../state.js";
import { button, byId, setPressed } from "./dom.js";
import { whereIs } from "./editor.js";
import { isolate, pictureSize, showChannel } from "./navigate.js";

/** @import {Display} from "../render/display.js" */

const TABS = ["pixel", "checks", "settings", "job"];

const channels = byId("channel", HTMLSelectElement);

/** @type {(id: string, text: string) => void} */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const listChannels = memo((/** @type {typeof CHANNELS} */ known) =>
  channels.replaceChildren(...Object.keys(known).map((name) => new Option(name, name))));

/** @type {(known: typeof CHANNELS, channel: string, component: number | null) => void} */
const drawChannel = memo((known, channel, component) => {
  listChannels(known);
  channels.value = channel;
  const letters = [...known[channel]?.components ?? ""];
  byId("components").replaceChildren(...letters.map((letter, index) => {
    const made = button(letter, () => isolate(index));
    made.title = `Show ${letter} alone (${index + 1})`;
    setPressed(made, index === component);
    return made;
  }));
});

/** @param {Display | null} display */
function describeValues(display) {
  if (!display?.range || !state.picture) return "";
  const { range, rasters, share } = display, pixel = state.hovered;
  if (pixel && pixel.x < rasters[0].width && pixel.y < rasters[0].height) {
    return `${pixel.x}, ${pixel.y}:  ${rasters.map((raster) => valuesAt(raster, pixel.x, pixel.y).map(exactText).join("  ")).join("  |  ")}`;
  }
  if (share === 0) return "A and B are identical";
  if (share !== null) return `|A − B|: ${shortText(100 * share, 3)}% of the pixels differ, by up to ${shortText(range.max)}`;
  return `${CHANNELS[state.picture.channel].about}: ${shortText(range.min)} to ${shortText(range.max)}`;
}

function drawStatusLine() {
  const display = currentDisplay(), { nans = 0, infinities = 0 } = display?.range ?? {};
  setText("readout", describeValues(display));
  setText("nans", nans ? `${nans} NaN` : "");
  setText("infinities", infinities ? `${infinities} infinite` : "");
  const view = state.picture?.view, isReduced = state.job && pictureSize().width < sizeOf(state.job).width;
  setText("size", view ? `${view.width}×${view.height}${state.picture?.exact ? (isReduced ? ", reduced" : "") : ", draft"}` : "");
  setText("activity", state.loading || (state.moving ? "" : state.activity));
}

/** @returns {[title: string, detail: string] | null} */
function currentNotice() {
  const { connection, problem } = state;
  if (connection === "offline") return ["Disconnected", "The server does not answer. This page carries on when it is back."];
  if (connection === "locked") return [hasToken() ? "The token is wrong" : "This server needs its token", "It is what the daemon was given as --token."];
  if (problem) return [whereIs(problem) || problem.code.replaceAll("_", " "), problem.message];
  return null;
}

function drawNotice() {
  const notice = currentNotice(), isOnline = state.connection === "online";
  byId("notice").hidden = !notice;
  setText("notice-title", notice?.[0] ?? "");
  setText("notice-detail", notice?.[1] ?? "");
  byId("token-form").hidden = state.connection !== "locked";
  byId("show-fault").hidden = !isOnline || !state.problem?.span || state.tab === "job";
  byId("retry").hidden = !isOnline || state.title === null || state.problem?.code === "invalid_job";
  const isWaiting = state.title === null && isWatching();
  byId("loading").hidden = Boolean(notice || state.picture) || (state.title === null && isOnline && !isWaiting);
  setText("loading", isWaiting ? "Waiting for deferctl view…" : `${state.loading || state.activity || "Connecting"}…`);
  document.body.classList.toggle("stale", Boolean(notice));
}

export function drawChrome() {
  setText("title", state.title ?? "");
  document.title = state.title ? `${state.title} – deferd` : "deferd";
  setText("server", state.connection === "online" ? state.status?.renderer : state.connection);
  byId("watching").hidden = !isWatching();
  document.body.dataset.connection = state.connection;
  document.body.classList.toggle("blank", state.title === null);
  byId("stage").ariaBusy = String(Boolean(state.loading || state.activity) || state.moving);
  byId("export", HTMLButtonElement).disabled = !state.job;
  byId("reset-camera", HTMLButtonElement).disabled = !state.orbit;
  setPressed(byId("tool-camera"), state.tool === "camera");
  setPressed(byId("tool-picture"), state.tool === "picture");
  setPressed(byId("marks"), state.marks);
  setPressed(byId("grid"), state.grid);
  for (const tab of TABS) {
    setPressed(byId(`tab-${tab}`), tab === state.tab);
    byId(`panel-${tab}`).hidden = tab !== state.tab;
  }
  drawChannel(CHANNELS, state.channel, state.component);
  drawStatusLine();
  drawNotice();
}

channels.addEventListener("change", () => showChannel(channels.value));
for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => update({ tab }));
byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token", HTMLInputElement).value.trim());
  update({ connection: "connecting" });
  void poll();
});
