/** Why the picked pixel looks as it does: its layers, one layer's surface and material, and the light. */

import { nameOf, objectsOf } from "../core/job.js";
import { kindOf, sharesOf, valuesOf } from "../core/pick.js";
import { shortText, toSrgb } from "../core/raster.js";
import { update } from "../state.js";
import { button, element, row, section, setPressed } from "./dom.js";
import { showInJob } from "./editor.js";

/** @import {Json} from "../core/job.js" */
/** @import {Share} from "../core/pick.js" */
/** @import {Explained} from "../state.js" */

/** @param {number[]} values */
const numbers = (values) => values.map((value) => shortText(value, 3)).join("  ");

/** @type {(job: Json, layer: Json) => string} */
export const objectName = (job, { object }) => nameOf(objectsOf(job)[object], object);

/** @type {(label: string, path: string | undefined | null) => Node | string} */
const link = (label, path) => (path ? button(label, () => showInJob(path), "link") : label);

/** @param {number[]} linear */
function chip(linear) {
  const made = element("span", { className: "chip" });
  made.style.background = `rgb(${linear.slice(0, 3).map((part) => 255 * toSrgb(part)).join(" ")})`;
  return made;
}

/** @type {(text: string) => HTMLElement} */
const aside = (text) => element("small", {}, text);

/** @type {(id: string, rows: (Node | false | null)[]) => HTMLElement} */
const table = (id, rows) => element("table", { id, className: "facts" }, ...rows);

/** @type {(job: Json, explained: Explained, layers: Json[]) => HTMLElement} */
const layersSection = (job, explained, layers) => section("Layers, from the front",
  element("div", { id: "layers" }, ...layers.map((layer, index) => {
    const made = element("button", { onclick: () => update({ explained: { ...explained, layer: index } }) },
      element("span", {}, [objectName(job, layer), layer.node].filter(Boolean).join(" / ")),
      aside(`${kindOf(layer)}, ${shortText(layer.depth, 3)} m`));
    setPressed(made, index === explained.layer);
    return made;
  })));

/** @type {(layer: Json) => HTMLElement} */
const surfaceTable = ({ object, node, mesh, triangle }) => table("surface", [
  row("object", link(`objects[${object}]`, `scene.objects[${object}]`)),
  node !== null && row("node", node),
  mesh !== null && row("mesh", mesh),
  triangle !== null && row("triangle", String(triangle)),
]);

/** @type {(layer: Json) => HTMLElement} */
function materialSection({ material }) {
  const { name, set_by: path, alpha_mode: mode, unlit, maps } = material;
  const isColour = /color$|^emission$/;
  return section("Material at this point", table("material", [
    name && row("name", name),
    path && row("set by", link(path, path)),
    row("alpha_mode", mode),
    unlit && row("unlit", "true"),
    ...valuesOf(material).map((one) => row(one.name, isColour.test(one.name) && chip(one.value), numbers(one.value),
      one.factor && aside(`factor ${numbers(one.factor)}`))),
    ...Object.entries(maps).map(([slot, { texel, uv, size }]) => row(slot, numbers(texel), aside(`${size.join("×")}, at uv ${uv.map((/** @type {number} */ part) => Number(part.toFixed(4))).join("  ")}`))),
  ]));
}

/** @param {Share} share */
function shareRow({ source, path, radiance, part, reason }) {
  if (reason) return row(link(source, path), aside(reason));
  const bar = element("b", {}, `${(100 * part).toFixed(1)}%`);
  bar.style.backgroundSize = `${Math.max(100 * part, 0)}%`;
  return row(link(source, path), bar, element("span", {}, numbers(radiance)));
}

/**
 * @param {Json} job
 * @param {Explained} explained
 * @returns {(Node | false | undefined)[]}
 */
export function describeExplanation(job, explained) {
  const { pick, fault } = explained;
  if (!pick) return [element("p", { className: "fault" }, `This pixel could not be explained: ${fault}.`)];
  const { layers } = pick, layer = layers[explained.layer], shares = sharesOf(pick);
  return [
    layers.some((/** @type {Json} */ one) => layers.length > 1 || kindOf(one) !== "opaque") && layersSection(job, explained, layers),
    layer && surfaceTable(layer),
    shares.length > 0 && section("Each light's share of the radiance", table("shares", shares.map(shareRow))),
    layer && materialSection(layer),
  ];
}
