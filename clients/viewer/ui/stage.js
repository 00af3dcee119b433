/** The picture: zoom, the wipe, and what a pointer does on it. */

import { dolly, pan } from "../core/camera.js";
import { exactText, valuesAt } from "../core/raster.js";
import { clamp } from "../core/vector.js";
import { currentDisplay } from "../render/display.js";
import { memo, state, update } from "../state.js";
import { beginDrawing, byId, toCanvas } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { drawBoxes, drawMarks } from "./marks.js";
import { moveCamera, orbitBy, pictureSize, rest } from "./navigate.js";

/** @import {Display} from "../render/display.js" */

/** Where the picture lies on the stage, in CSS pixels. */
/** @typedef {{left: number, top: number, width: number, height: number, scale: number}} Placement */

const MOST_ZOOM = 160, GRID_ZOOM = 12, VALUES_ZOOM = 80;

const canvas = byId("picture", HTMLCanvasElement), wipe = byId("wipe");

function fitScale() {
  const { width, height } = pictureSize();
  return Math.min(canvas.clientWidth / width, canvas.clientHeight / height, MOST_ZOOM) || 1;
}

function currentZoom() {
  const { width, height } = pictureSize();
  return state.zoom ?? { scale: fitScale(), x: width / 2, y: height / 2 };
}

/** @returns {Placement} */
function placement() {
  const { scale, x, y } = currentZoom(), { width, height } = pictureSize();
  return {
    left: Math.round(canvas.clientWidth / 2 - x * scale), top: Math.round(canvas.clientHeight / 2 - y * scale),
    width: width * scale, height: height * scale, scale,
  };
}

/** @type {(x: number, y: number) => {x: number, y: number} | null} */
function pixelAt(x, y) {
  const { left, top, width, height, scale } = placement();
  if (!state.picture || x < left || y < top || x >= left + width || y >= top + height) return null;
  return { x: Math.floor((x - left) / scale), y: Math.floor((y - top) / scale) };
}

export const hoveredPixel = () => state.pointer && pixelAt(state.pointer.x, state.pointer.y);

/** @type {(scale: number, x: number, y: number) => void} */
function setZoom(scale, x, y) {
  const { width, height } = pictureSize();
  update({ zoom: { scale, x: clamp(x, 0, width), y: clamp(y, 0, height) } });
}

/** @type {(factor: number, stageX: number, stageY: number) => void} */
function zoomAbout(factor, stageX, stageY) {
  const { scale, x, y } = currentZoom(), next = clamp(scale * factor, Math.min(fitScale(), 1), MOST_ZOOM);
  if (factor < 1 && next === fitScale()) return update({ zoom: null });
  const shift = 1 / scale - 1 / next;
  setZoom(next, x + (stageX - canvas.clientWidth / 2) * shift, y + (stageY - canvas.clientHeight / 2) * shift);
}

/** @param {number} factor about the picked pixel, or the middle */
export function zoomBy(factor) {
  if (state.picked) setZoom(currentZoom().scale, state.picked.x + 0.5, state.picked.y + 0.5);
  zoomAbout(factor, canvas.clientWidth / 2, canvas.clientHeight / 2);
}

/**
 * Moves the picture or the camera, whichever the tool is for, as a drag of this many pixels would.
 * @type {(dx: number, dy: number) => void}
 */
export function panBy(dx, dy) {
  const { scale, x, y } = currentZoom(), { height } = placement();
  if (state.tool === "picture") setZoom(scale, x - dx / scale, y - dy / scale);
  else moveCamera((orbit) => pan(orbit, dx / height, dy / height));
}

/** Scrolls a zoomed picture just far enough to show the picked pixel and its neighbours. */
export function revealPicked() {
  if (!state.picked || !state.zoom) return;
  const { scale, x, y } = state.zoom;
  /** @type {(middle: number, pixel: number, room: number) => number} */
  const near = (middle, pixel, room) => {
    const reach = Math.max(room / 2 / scale - 1.5, 0);
    return clamp(middle, pixel + 0.5 - reach, pixel + 0.5 + reach);
  };
  setZoom(scale, near(x, state.picked.x, canvas.clientWidth), near(y, state.picked.y, canvas.clientHeight));
}

export const zoomToActualSize = () => zoomBy(1 / (currentZoom().scale * devicePixelRatio));

const sheetsOf = memo((/** @type {Display} */ display) => display.images.map((image) => toCanvas(image)));

const checkers = toCanvas(new ImageData(Uint8ClampedArray.from({ length: 16 * 16 * 4 }, (_, i) =>
  (i % 4 === 3 ? 255 : 38 + 8 * (((i >> 5) ^ (i >> 9)) & 1))), 16));

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Placement} place
 * @param {Display} display
 */
function drawCells(context, { left, top, scale }, { rasters }) {
  const { width, height } = rasters[0];
  /** @type {(start: number, room: number, count: number) => number[]} */
  const visible = (start, room, count) => [Math.max(Math.floor(-start / scale), 0), Math.min(Math.ceil((room - start) / scale), count)];
  const [x0, x1] = visible(left, canvas.clientWidth, width), [y0, y1] = visible(top, canvas.clientHeight, height);
  context.fillStyle = "rgb(128 128 128 / 25%)";
  for (let x = x0; x <= x1; x++) context.fillRect(left + x * scale, top + y0 * scale, 1, (y1 - y0) * scale);
  for (let y = y0; y <= y1; y++) context.fillRect(left + x0 * scale, top + y * scale, (x1 - x0) * scale, 1);
  if (scale < VALUES_ZOOM) return;
  Object.assign(context, { font: "10px monospace", fillStyle: "#fff", strokeStyle: "#000b", lineWidth: 3, textAlign: "center", lineJoin: "round" });
  for (let y = y0; y < y1; y++) {
    for (let x = x0; x < x1; x++) {
      const raster = rasters[x + 0.5 > state.wipe * width ? rasters.length - 1 : 0];
      valuesAt(raster, x, y).forEach((value, i, all) => {
        const at = /** @type {const} */ ([left + (x + 0.5) * scale, top + (y + 0.5) * scale + 13 * (i - all.length / 2) + 10]);
        context.strokeText(exactText(value), ...at);
        context.fillText(exactText(value), ...at);
      });
    }
  }
}

/** @type {(context: CanvasRenderingContext2D, place: Placement) => void} */
function drawPicked(context, { left, top, scale }) {
  if (!state.picked) return;
  const side = Math.max(scale, 9);
  const x = left + (state.picked.x + 0.5) * scale - side / 2, y = top + (state.picked.y + 0.5) * scale - side / 2;
  for (const [strokeStyle, lineWidth] of /** @type {const} */ ([["#000", 4], ["#fff", 1.5]])) {
    Object.assign(context, { strokeStyle, lineWidth }).strokeRect(x, y, side, side);
  }
}

/**
 * The parameters after the first are what else the drawing depends on.
 * @type {(display: Display | null, ...others: unknown[]) => void}
 */
const draw = memo((display) => {
  const context = beginDrawing(canvas), place = placement(), { left, top, width, height } = place;
  wipe.hidden = display?.images.length !== 2;
  if (!display || !state.picture) return;
  const split = left + width * state.wipe;
  context.imageSmoothingEnabled = !state.picture.exact || place.scale * devicePixelRatio < 3;
  context.imageSmoothingQuality = state.picture.exact ? "high" : "low";
  sheetsOf(display).forEach((sheet, i) => {
    context.save();
    context.beginPath();
    context.rect(i ? split : left, top, i ? left + width - split : width, height);
    context.clip();
    context.fillStyle = context.createPattern(checkers, "repeat") ?? "";
    if (display.key === "color") context.fill();
    context.drawImage(sheet, left, top, width, height);
    context.restore();
  });
  wipe.style.left = `${clamp(split, 0, canvas.clientWidth)}px`;
  wipe.ariaValueNow = String(Math.round(state.wipe * 100));
  if (state.marks) drawMarks(context, place, state.picture.view);
  if (state.boxes) drawBoxes(context, place, state.shots[0]?.annotations ?? []);
  if (state.picture.exact && place.scale >= GRID_ZOOM) drawCells(context, place, display);
  drawPicked(context, place);
});

export function drawStage() {
  const { zoom, picked, marks, surfaceCheck, lightCheck, shots } = state;
  draw(currentDisplay(), zoom, picked, marks, state.wipe, surfaceCheck, lightCheck, shots[0]?.rasters.depth,
    state.outline, state.boxes && shots[0]?.annotations, canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
  canvas.dataset.tool = state.tool;
  byId("zoom-fit").textContent = `${Math.round(currentZoom().scale * devicePixelRatio * 100)}%`;
}

listenForGestures(canvas, {
  tap: (x, y) => update({ picked: pixelAt(x, y), tab: "pixel" }),
  drag(dx, dy, isSecondary) {
    if (state.tool === "picture" || isSecondary) panBy(dx, dy);
    else orbitBy(dx, dy);
  },
  zoom(factor, x, y, withControl) {
    if (state.tool === "picture" || withControl) zoomAbout(factor * factor, x, y);
    else moveCamera((orbit) => dolly(orbit, 1 / factor));
  },
  end: rest,
});

canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => update({ pointer: { x, y } }));
canvas.addEventListener("pointerleave", () => update({ pointer: null }));
new ResizeObserver(() => update({})).observe(canvas);

wipe.addEventListener("pointerdown", (event) => wipe.setPointerCapture(event.pointerId));
wipe.addEventListener("pointermove", (event) => {
  const { left, width } = placement(), x = event.clientX - canvas.getBoundingClientRect().left;
  if (wipe.hasPointerCapture(event.pointerId)) update({ wipe: clamp((x - left) / width, 0, 1) });
});
wipe.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -0.02, ArrowRight: 0.02 }[event.key];
  if (!step) return;
  event.preventDefault();
  update({ wipe: clamp(state.wipe + step, 0, 1) });
});
