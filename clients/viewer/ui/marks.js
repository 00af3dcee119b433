/** What is drawn over the picture: the lights, the surfaces that the checks found fault with, and the annotations' boxes. */

import { project } from "../core/camera.js";
import { FACING_AWAY } from "../core/checks.js";
import { hasPlace } from "../core/lights.js";
import { valuesAt } from "../core/raster.js";
import { add, clamp } from "../core/vector.js";
import { currentLights } from "../render/scene.js";
import { memo, state } from "../state.js";
import { toCanvas } from "./dom.js";

/** @import {View} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */
/** @import {Light} from "../core/lights.js" */
/** @import {Raster} from "../core/raster.js" */
/** @import {Placement} from "./stage.js" */

const AWAY_COLOUR = [255, 84, 104, 170], CULLED_COLOUR = [255, 184, 77, 150];
const BOX_COLOUR = "#5fd39a";
const MOST_LABELS = 16, MOST_MARKS = 512;

const stripesOf = memo((/** @type {Raster} */ { width, height, data }) => {
  const image = new ImageData(width, height);
  data.forEach((flag, pixel) => {
    const isOnStripe = ((pixel % width) + Math.floor(pixel / width)) % 8 < 2;
    if (flag && isOnStripe) image.data.set(flag === FACING_AWAY ? AWAY_COLOUR : CULLED_COLOUR, 4 * pixel);
  });
  return toCanvas(image);
});

/**
 * @param {View} view
 * @param {Light} light
 * @returns {{x: number, y: number, note: string}} in the view's pixels, and within them
 */
export function locateLight(view, light) {
  const { x, y, depth } = project(view, light.position);
  if (depth <= 0) return { x: NaN, y: NaN, note: "behind the camera" };
  const column = clamp(Math.round(x), 0, view.width - 1), row = clamp(Math.round(y), 0, view.height - 1);
  if (column !== Math.round(x) || row !== Math.round(y)) return { x: column, y: row, note: "out of view" };
  const [shot] = state.shots, depths = shot.view && state.picture?.exact && shot.rasters.depth;
  const surface = depths && depths.width === view.width ? valuesAt(depths, column, row)[0] : 0;
  return { x, y, note: surface > 0 && surface < depth ? "hidden" : "" };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} x of the mark
 * @param {number} y
 * @param {string} colour
 */
function drawLabel(context, text, x, y, colour) {
  const width = context.measureText(text).width + 12, room = context.canvas.clientWidth;
  const left = x + 12 + width < room ? x + 12 : Math.max(x - 12 - width, 0);
  context.beginPath();
  context.roundRect(left, y - 9, width, 18, 5);
  context.fillStyle = "#0c0e12d0";
  context.fill();
  context.fillStyle = colour;
  context.fillText(text, left + 6, y + 4);
}

/** @type {(context: CanvasRenderingContext2D, place: Placement, view: View) => void} */
function drawLights(context, { left, top, width }, view) {
  const lights = currentLights(), scale = width / view.width;
  const faults = new Map(state.lightCheck?.findings.map(({ light, title }) => [light, title]));
  context.font = `11px ${getComputedStyle(context.canvas).fontFamily}`;
  lights.forEach((light, index) => {
    const fault = faults.get(light.name), spot = hasPlace(light) && (index < MOST_MARKS || fault) && locateLight(view, light);
    if (!spot || Number.isNaN(spot.x) || (spot.note === "out of view" && !fault)) return;
    const x = left + (spot.x + 0.5) * scale, y = top + (spot.y + 0.5) * scale;
    const colour = fault ? "#ff8593" : spot.note ? "#c3c9d4" : "#ffe9a8";
    context.beginPath();
    context.arc(x, y, lights.length > MOST_LABELS ? 3 : 6, 0, 2 * Math.PI);
    if (!spot.note) Object.assign(context, { fillStyle: colour }).fill();
    if (light.type === "spot") {
      const from = project(view, light.position);
      const to = project(view, add(light.position, light.direction, from.depth / 20));
      context.moveTo(x, y);
      context.lineTo(x + (to.x - from.x) * scale, y + (to.y - from.y) * scale);
    }
    Object.assign(context, { strokeStyle: "#000a", lineWidth: 3.5 }).stroke();
    context.setLineDash(spot.note ? [3, 2] : []);
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 }).stroke();
    context.setLineDash([]);
    const label = fault ?? `${light.name}${spot.note && `, ${spot.note}`}`;
    if (fault || lights.length <= MOST_LABELS) drawLabel(context, label, x, y, colour);
  });
}

/** @type {(context: CanvasRenderingContext2D, place: Placement, view: View) => void} */
export function drawMarks(context, place, view) {
  const check = state.surfaceCheck;
  if (check?.findings.length && check.job === state.shots[0]?.job) {
    context.drawImage(stripesOf(check.flags), place.left, place.top, place.width, place.height);
  }
  if (!state.playing) drawLights(context, place, view);
}

/**
 * Each id's box, and dashed around it the box that it would have with nothing in front.
 * @type {(context: CanvasRenderingContext2D, place: Placement, annotations: Json[]) => void}
 */
export function drawBoxes(context, { left, top, scale }, annotations) {
  const shown = annotations.filter(({ box }) => box).slice(0, MOST_MARKS);
  /** @type {(box: number[], dashes: number[]) => void} */
  const outline = ([x, y, width, height], dashes) => {
    context.setLineDash(dashes);
    context.strokeRect(left + x * scale, top + y * scale, width * scale, height * scale);
  };
  Object.assign(context, { font: `11px ${getComputedStyle(context.canvas).fontFamily}`, strokeStyle: BOX_COLOUR, lineWidth: 2 });
  for (const { id, name, label, box, full_box: whole, visible } of shown) {
    outline(whole, [4, 4]);
    outline(box, []);
    const text = `${name ?? `id ${id}`}${label ? `, label ${label}` : ""}, ${Math.round(100 * visible)}% visible`;
    if (shown.length <= MOST_LABELS) drawLabel(context, text, left + box[0] * scale - 10, top + box[1] * scale + 11, BOX_COLOUR);
  }
}
