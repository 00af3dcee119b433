/** What the buttons and keys do. The list of shortcuts in the help comes from here. */

import { dolly } from "../core/camera.js";
import { clamp } from "../core/vector.js";
import { applyText } from "../render/open.js";
import { state, update } from "../state.js";
import { byId, element } from "./dom.js";
import { showFault } from "./editor.js";
import { saveChannel, showExport } from "./export.js";
import { moveAmongTiles } from "./grid.js";
import { autoLevels, resetLevels } from "./levels.js";
import { frameSubject, isolate, moveCamera, orbitBy, pictureSize, resetCamera, rest, stepChannel } from "./navigate.js";
import { showSources } from "./sources.js";
import { panBy, revealPicked, zoomBy, zoomToActualSize } from "./stage.js";
import { nextCamera, showFrame, stepFrame, togglePlay } from "./timeline.js";

const ORBIT_STEP = 12, PAN_STEP = 24, DOLLY_STEP = 0.9;
/** How many steps a key takes with Shift: of the camera, and through pixels or frames. */
const FAST_MOVES = 4, FAST_COUNT = 10;
const ARROWS = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/** @type {(arrow: number[], isFast: boolean) => void} */
function panView([dx, dy], isFast) {
  const step = PAN_STEP * (isFast ? FAST_MOVES : 1);
  panBy(-dx * step, -dy * step);
}

/** @type {(arrow: number[], isFast: boolean) => void} */
function nudge([dx, dy], isFast) {
  const { picked } = state, { width, height } = pictureSize();
  if (state.grid) return moveAmongTiles(dx, dy);
  if (!picked && state.tool === "picture") return panView([dx, dy], isFast);
  const step = picked ? (isFast ? FAST_COUNT : 1) : ORBIT_STEP * (isFast ? FAST_MOVES : 1);
  if (!picked) return orbitBy(dx * step, dy * step);
  update({ picked: { x: clamp(picked.x + dx * step, 0, width - 1), y: clamp(picked.y + dy * step, 0, height - 1) } });
  revealPicked();
}

function togglePick() {
  const { width, height } = pictureSize();
  update({ picked: state.picked || !state.picture ? null : { x: width >> 1, y: height >> 1 }, tab: "pixel" });
  revealPicked();
}

const toggleGrid = () => update({ grid: !state.grid });
const toggleMarks = () => update({ marks: !state.marks });
const toggleBoxes = () => update({ boxes: !state.boxes });
const fit = () => update({ zoom: null });
const showHelp = () => byId("help-dialog", HTMLDialogElement).showModal();

/** @type {Record<string, () => unknown>} by the button's id */
const BUTTONS = {
  "open": showSources,
  "export": showExport,
  "help": showHelp,
  "grid": toggleGrid,
  "marks": toggleMarks,
  "boxes": toggleBoxes,
  "play": togglePlay,
  "previous-frame": () => stepFrame(-1),
  "next-frame": () => stepFrame(1),
  "reset-joints": () => update({ joints: {} }),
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

/** @type {[keys: string[], meaning: string, act: (place: number, isFast: boolean) => unknown][]} */
const SHORTCUTS = [
  [["[", "]"], "Previous and next channel", (place) => stepChannel(place ? 1 : -1)],
  [["g"], "Grid of every channel", toggleGrid],
  [["1", "2", "3", "4"], "Show one component alone", isolate],
  [["a", "A"], "Fit the black and white points; reset them", (place) => (place ? resetLevels() : autoLevels())],
  [["+", "=", "-"], "Zoom in and out", (place) => zoomBy(place < 2 ? 2 : 1 / 2)],
  [["0", "9"], "Fit the picture; actual size", (place) => (place ? zoomToActualSize() : fit())],
  [["z"], "Drags move the camera, or the picture", () => update({ tool: state.tool === "camera" ? "picture" : "camera" })],
  [["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"], "Move in the grid, move the picked pixel, or else orbit", (place, isFast) => nudge(ARROWS[place], isFast)],
  [["j", "l", "i", "k"], "Pan left, right, up and down", (place, isFast) => panView(ARROWS[place], isFast)],
  [[",", "."], "Dolly out and in", (place, isFast) => moveCamera((orbit) => dolly(orbit, DOLLY_STEP ** ((place ? 1 : -1) * (isFast ? FAST_MOVES : 1))))],
  [[" ", "Home"], "Play or pause; first frame", (place) => (place ? showFrame(0) : togglePlay())],
  [["b", "n"], "Back a frame; next frame", (place, isFast) => stepFrame((place ? 1 : -1) * (isFast ? FAST_COUNT : 1))],
  [["c"], "Next of the job's cameras", nextCamera],
  [["p", "Escape"], "Pick the middle pixel; pick none", (place) => (place ? update({ picked: null, grid: false }) : togglePick())],
  [["f"], "Frame the picked object, or all", frameSubject],
  [["r"], "Back to the job's camera", resetCamera],
  [["m", "x"], "Marks for lights and faults; the annotations' boxes", (place) => (place ? toggleBoxes() : toggleMarks())],
  [["d"], "Wipe or difference", () => update({ compareMode: state.compareMode === "wipe" ? "difference" : "wipe" })],
  [["o", "e", "s"], "Open; export; save the channel as PNG", (place) => [showSources, showExport, () => saveChannel("png")][place]()],
  [["?"], "This list", showHelp],
];

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", " ": "Space" };

/** @type {Record<string, string>} the keys that move faster with Shift, by what they then type */
const SHIFTED = { "J": "j", "L": "l", "I": "i", "K": "k", "B": "b", "N": "n", "<": ",", ">": "." };

let hasKeyMoved = false;

/** @param {KeyboardEvent} event */
function onKey(event) {
  /** @param {string} selector */
  const isIn = (selector) => event.target instanceof Element && event.target.matches(selector);
  const isForField = isIn("[type=range]") ? /^(Arrow|Home)/.test(event.key) : isIn("input:not([type=checkbox]), textarea, select");
  if (isForField || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = SHIFTED[event.key] ?? event.key, shortcut = SHORTCUTS.find(([keys]) => keys.includes(key));
  const pressesControl = key === " " && isIn("button, [type=checkbox]");
  if (!shortcut || pressesControl || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  const wasMoving = state.moving;
  shortcut[2](shortcut[0].indexOf(key), event.shiftKey);
  hasKeyMoved ||= state.moving && !wasMoving;
}

function onKeyUp() {
  if (hasKeyMoved) rest();
  hasKeyMoved = false;
}

export function bindCommands() {
  for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => act());
  addEventListener("keydown", onKey);
  addEventListener("keyup", onKeyUp);
  addEventListener("blur", rest);
  byId("shortcuts").append(...SHORTCUTS.flatMap(([keys, meaning]) => [
    element("dt", {}, ...keys.map((key) => element("kbd", {}, KEY_CAPS[key] ?? key))), element("dd", {}, meaning),
  ]));
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }
}
