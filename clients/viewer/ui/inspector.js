/** The picked pixel: what made it, the server's own values, and the bytes that they were decoded from. */

import { facing, toWorld } from "../core/camera.js";
import { channelsThat, inspectedChannels } from "../core/channels.js";
import { AWAY_COSINE } from "../core/checks.js";
import { exactText, shortText, valuesAt } from "../core/raster.js";
import { memo, state } from "../state.js";
import { button, byId, element, refill, row, section } from "./dom.js";
import { describeExplanation, objectName } from "./explanation.js";
import { fullPixel, showChannel } from "./navigate.js";

/** @import {Shot} from "../render/shot.js" */
/** @import {Explained} from "../state.js" */

/** @typedef {(name: string) => number[] | undefined} Reader */

/** @type {(names: string[], read: Reader) => HTMLTableElement} */
function valueTable(names, read) {
  return element("table", { className: "values" }, ...names.map((name) => {
    const texts = read(name)?.map(exactText) ?? ["…"];
    const made = row(button(name, () => showChannel(name), "link"), ...texts.map((text) => element("span", {}, text)));
    made.dataset.channel = name;
    return made;
  }));
}

/** @type {(layout: string, read: Reader) => HTMLElement} */
function bytesSection(layout, read) {
  /** @type {string[][]} */
  const targets = state.status?.layouts[layout]?.targets ?? [];
  return section(`Stored bytes, ${layout}`, ...targets.map((meanings, index) => {
    const name = `target${index}`, bytes = read(name);
    const table = element("table", { className: "bytes" }, element("caption", {}, button(name, () => showChannel(name), "link")),
      ...meanings.map((meaning, i) => element("tr", {},
        element("th", { scope: "row" }, "RGBA"[i]),
        element("td", { className: "byte" }, String(bytes?.[i] ?? "…")),
        element("td", { className: "hex" }, bytes?.[i].toString(16).padStart(2, "0")),
        element("td", { title: meaning }, meaning))));
    table.dataset.channel = name;
    return table;
  }), valueTable(["raw_depth"], read));
}

/**
 * @param {Shot} shot
 * @param {{x: number, y: number}} pixel
 * @param {number[] | undefined} normal
 */
function normalNote({ view }, { x, y }, normal) {
  if (!view || !normal) return undefined;
  const cosine = Math.min(Math.max(facing(view, x, y, normal), -1), 1);
  const world = toWorld(view, normal).map((value) => shortText(Math.round(value * 1000) / 1000)).join(", ");
  return element("p", { className: cosine < AWAY_COSINE ? "fault" : "quiet" },
    `The normal ${cosine < AWAY_COSINE ? "faces away: it " : ""}is ${Math.round((Math.acos(cosine) * 180) / Math.PI)}° `
    + `from the eye; in the world, (${world}).`);
}

/** @type {(pixel: {x: number, y: number}, shot: Shot) => Reader} */
const readerOf = ({ x, y }, { rasters }) => (name) => rasters[name] && valuesAt(rasters[name], x, y);

/** @param {Explained | null} explained */
function titleOf(explained) {
  if (!explained?.pick) return explained ? "" : "…";
  const layer = explained.pick.layers[explained.layer];
  return layer ? objectName(explained.shot.job, layer) : "No surface";
}

/** @type {(pixel: {x: number, y: number}, shots: Shot[], channel: string, explained: Explained | null) => (Node | false | undefined)[]} */
function describe(pixel, [shot, compared], channel, explained) {
  const read = readerOf(pixel, shot), id = read("id")?.[0];
  // The last pixel's explanation stays, dimmed, so that the panel does not jump at each key.
  const ariaBusy = String(explained?.pixel !== pixel || explained.shot !== shot);
  const swatch = element("span", { className: "swatch" }), [red, green, blue, alpha = 255] = read("color") ?? [0, 0, 0, 0];
  swatch.style.background = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  const lit = channelsThat(({ everywhere }) => everywhere), decoded = inspectedChannels(shot.job);
  const isListed = [...lit, ...decoded].includes(channel) || /^(target|raw)/.test(channel);
  return [
    element("header", {}, swatch,
      element("h2", { id: "picked-name", ariaBusy }, titleOf(explained)),
      element("span", { id: "picked-place" }, Object.values(fullPixel(pixel)).join(", "))),
    valueTable(isListed ? lit : [...lit, channel], read),
    compared && section("In B", valueTable([channel], readerOf(pixel, compared))),
    element("div", { id: "explanation", ariaBusy }, ...(explained ? describeExplanation(explained.shot.job, explained)
      : [element("p", { className: "quiet" }, "Explaining the pixel. The first one takes seconds, while shaders compile.")])),
    id !== 0 && section("Decoded from the G-buffer", valueTable(decoded, read), normalNote(shot, pixel, read("normal"))),
    id !== 0 && bytesSection(shot.layout, read),
  ];
}

/** @type {(pixel: typeof state.picked, shots: Shot[], channel: string, explained: Explained | null, ...rasters: unknown[]) => void} */
const draw = memo((pixel, shots, channel, explained) => {
  const isPicked = pixel && shots.length > 0;
  byId("pixel-hint").hidden = Boolean(isPicked);
  refill(byId("pixel-values"), [element("div", {}, ...(isPicked ? describe(pixel, shots, channel, explained) : []))]);
});

export const drawInspector = () =>
  draw(state.picked, state.shots, state.channel, state.explained, state.shots[0]?.rasters, state.shots[1]?.rasters);
