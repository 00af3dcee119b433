/** What the buttons and keys do. The list of shortcuts in the help comes from here. */

import { dolly } from "../core/camera.js";
import { clamp } from "../core/vector.js";
import { applyText } from "../render/open.js";
import { state, update } from "../state.js";
import { byId, element } from "./dom.js";
import { showFault } from "./editor.js";
import { saveChannel, showExport } from "./export.js";
import { autoLevels, resetLevels } from "./levels.js";
import { frameSubject, isolate, moveCamera, orbitBy, pictureSize, resetCamera, rest, stepChannel } from "./navigate.js";
import { showSources } from "./sources.js";
import { zoomBy, zoomToActualSize } from "./stage.js";

const ORBIT_STEP = 12;
const ARROWS = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/** @param {number[]} arrow */
function nudge([dx, dy]) {
  if (!state.picked) return orbitBy(dx * ORBIT_STEP, dy * ORBIT_STEP);
  const { width, height } = pictureSize();
  update({ picked: { x: clamp(state.picked.x + dx, 0, width - 1), y: clamp(state.picked.y + dy, 0, height - 1) } });
}

function togglePick() {
  const { width, height } = pictureSize();
  update({ picked: state.picked || !state.picture ? null : { x: width >> 1, y: height >> 1 }, tab: "pixel" });
}

const toggleGrid = () => update({ grid: !state.grid });
const toggleMarks = () => update({ marks: !state.marks });
const fit = () => update({ zoom: null });
const showHelp = () => byId("help-dialog", HTMLDialogElement).showModal();

/** @type {Record<string, () => unknown>} by the button's id */
const BUTTONS = {
  "open": showSources,
  "export": showExport,
  "help": showHelp,
  "grid": toggleGrid,
  "marks": toggleMarks,
  "tool-camera": () => update({ tool: "camera" }),
  "tool-picture": () => update({ tool: "picture" }),
  "reset-camera": resetCamera,
  "zoom-out": () => zoomBy(1 / 2),
  "zoom-fit": fit,
  "zoom-in": () => zoomBy(2),
  "auto-levels": autoLevels,
  "reset-levels": resetLevels,
  "mode-wipe": () => update({ compareMode: "wipe" }),
  "mode-difference": () => update({ compareMode: "difference" }),
  "reset-settings": () => update({ overrides: {}, problem: null }),
  "see-findings": () => update({ tab: "checks" }),
  "show-fault": showFault,
  "job-fault": showFault,
  "retry": () => applyText(state.text),
};

/** @type {[keys: string[], meaning: string, act: (place: number) => unknown][]} */
const SHORTCUTS = [
  [["[", "]"], "Previous and next channel", (place) => stepChannel(place ? 1 : -1)],
  [["g"], "Grid of every channel", toggleGrid],
  [["1", "2", "3", "4"], "Show one component alone", isolate],
  [["a", "A"], "Fit the black and white points; reset them", (place) => (place ? resetLevels() : autoLevels())],
  [["+", "=", "-"], "Zoom in and out", (place) => zoomBy(place < 2 ? 2 : 1 / 2)],
  [["0", "9"], "Fit the picture; actual size", (place) => (place ? zoomToActualSize() : fit())],
  [["z"], "Drags move the camera, or the picture", () => update({ tool: state.tool === "camera" ? "picture" : "camera" })],
  [["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"], "Move the picked pixel, or else orbit", (place) => nudge(ARROWS[place])],
  [[",", "."], "Dolly out and in", (place) => moveCamera((orbit) => dolly(orbit, place ? 0.9 : 1 / 0.9))],
  [["p", "Escape"], "Pick the middle pixel; pick none", (place) => (place ? update({ picked: null, grid: false }) : togglePick())],
  [["f"], "Frame the picked object, or all", frameSubject],
  [["r"], "Back to the job's camera", resetCamera],
  [["m"], "Marks for lights and faults", toggleMarks],
  [["d"], "Wipe or difference", () => update({ compareMode: state.compareMode === "wipe" ? "difference" : "wipe" })],
  [["o", "e", "s"], "Open; export; save the channel as PNG", (place) => [showSources, showExport, () => saveChannel("png")][place]()],
  [["?"], "This list", showHelp],
];

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = SHORTCUTS.find(([keys]) => keys.includes(event.key));
  if (!shortcut || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  shortcut[2](shortcut[0].indexOf(event.key));
}

export function bindCommands() {
  for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => act());
  addEventListener("keydown", onKey);
  addEventListener("keyup", ({ key }) => /^(Arrow|[,.])/.test(key) && state.moving && rest());
  addEventListener("blur", rest);
  byId("shortcuts").append(...SHORTCUTS.flatMap(([keys, meaning]) => [
    element("dt", {}, ...keys.map((key) => element("kbd", {}, KEY_CAPS[key] ?? key))), element("dd", {}, meaning),
  ]));
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }
}
