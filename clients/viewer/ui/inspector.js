/** The picked pixel: the server's own values, and the bytes that they were decoded from. */

import { facing, toWorld } from "../core/camera.js";
import { channelsThat, inspectedChannels } from "../core/channels.js";
import { AWAY_COSINE } from "../core/checks.js";
import { subjectsOf } from "../core/job.js";
import { exactText, shortText, valuesAt } from "../core/raster.js";
import { memo, state } from "../state.js";
import { button, byId, element } from "./dom.js";
import { showInJob } from "./editor.js";
import { showChannel } from "./navigate.js";

/** @import {Json, Subject} from "../core/job.js" */
/** @import {Shot} from "../render/shot.js" */

/** @typedef {(name: string) => number[] | undefined} Reader */

/** @type {(title: string, ...content: (Node | false | undefined)[]) => HTMLElement} */
const section = (title, ...content) => element("section", {}, element("h3", {}, title), ...content);

/** @type {(heading: Node | string, texts: string[]) => HTMLTableRowElement} */
const row = (heading, texts) => element("tr", {}, element("th", { scope: "row" }, heading),
  element("td", {}, ...texts.map((text) => element("span", {}, text))));

/** @type {(names: string[], read: Reader) => HTMLTableElement} */
function valueTable(names, read) {
  return element("table", { className: "values" }, ...names.map((name) => {
    const made = row(button(name, () => showChannel(name), "link"), read(name)?.map(exactText) ?? ["…"]);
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

/** @param {Subject} subject */
function materialSection({ material, materialPath, isModel }) {
  const fields = Object.entries(material).map(([key, value]) => row(key, [JSON.stringify(value)]));
  const note = isModel ? "The rest is the model's own." : fields.length ? "" : "The default material.";
  return section("Material in the job", element("table", { className: "values material" }, ...fields),
    element("p", { className: "quiet" }, note, " ", button("Show in the job", () => showInJob(materialPath), "link")));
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

/** @type {(pixel: {x: number, y: number}, shots: Shot[], channel: string) => (Node | false | undefined)[]} */
function describe(pixel, [shot, compared], channel) {
  const read = readerOf(pixel, shot), id = read("id")?.[0], subject = subjectsOf(shot.job).get(id ?? 0);
  const swatch = element("span", { className: "swatch" }), [red, green, blue, alpha = 255] = read("color") ?? [0, 0, 0, 0];
  swatch.style.background = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  const lit = channelsThat(({ everywhere }) => everywhere), decoded = inspectedChannels(shot.job);
  const isListed = [...lit, ...decoded].includes(channel) || /^(target|raw)/.test(channel);
  return [
    element("header", {}, swatch,
      element("h2", { id: "picked-name" }, id === undefined ? "…" : id ? (subject?.name ?? `id ${id}`) : "No surface"),
      element("span", { id: "picked-place" }, `${pixel.x}, ${pixel.y}`)),
    valueTable(isListed ? lit : [...lit, channel], read),
    compared && section("In B", valueTable([channel], readerOf(pixel, compared))),
    id !== 0 && section("Decoded", valueTable(decoded, read), normalNote(shot, pixel, read("normal"))),
    id !== 0 && bytesSection(shot.layout, read),
    subject && materialSection(subject),
  ];
}

/** @type {(pixel: typeof state.picked, shots: Shot[], channel: string, ...rasters: unknown[]) => void} */
const draw = memo((pixel, shots, channel) => {
  const isPicked = pixel && shots.length > 0;
  byId("pixel-hint").hidden = Boolean(isPicked);
  byId("pixel-values").replaceChildren(element("div", {}, ...(isPicked ? describe(pixel, shots, channel) : [])));
});

export const drawInspector = () => draw(state.picked, state.shots, state.channel, state.shots[0]?.rasters, state.shots[1]?.rasters);
