/** The black and white points, over a histogram. */

import { histogram, shortText } from "../core/raster.js";
import { currentDisplay, fittedLevels } from "../render/display.js";
import { memo, state, update } from "../state.js";
import { beginDrawing, byId } from "./dom.js";

/** @import {Levels, Raster} from "../core/raster.js" */
/** @import {Display} from "../render/display.js" */

const BINS = 128, INSET = 6;
const COLOURS = ["#d8504c", "#4cb860", "#4c7ce8"];

const canvas = byId("histogram", HTMLCanvasElement);
const inputs = [byId("black", HTMLInputElement), byId("white", HTMLInputElement)];

/** @type {Levels} the values at the histogram's ends, which stay put during a drag */
let span = [0, 1];
/** @type {number | null} */
let dragged = null;

/** @param {Levels | undefined} levels */
function setLevels(levels) {
  const display = currentDisplay();
  if (display?.hasLevels && (!levels || (levels[0] !== levels[1] && levels.every((level) => Math.abs(level) < 1e18)))) {
    update({ levels: { ...state.levels, [display.key]: levels } });
  }
}

/** @type {(index: number, value: number) => void} */
function setLevel(index, value) {
  const [black, white] = currentDisplay()?.levels ?? span;
  setLevels(index ? [black, value] : [value, white]);
}

export function autoLevels() {
  const display = currentDisplay();
  if (display?.range) setLevels(fittedLevels(display.range, display.key));
}

export const resetLevels = () => setLevels(undefined);

/**
 * @param {Raster} raster
 * @param {Raster | null} coverage
 * @param {number | null} component
 * @param {number} low
 * @param {number} high
 */
const count = (raster, coverage, component, low, high) => histogram(raster, { coverage, component }, [low, high], BINS);
const binsOf = memo(count);

/** @param {number} value */
const xOf = (value) => INSET + ((value - span[0]) / (span[1] - span[0])) * (canvas.clientWidth - 2 * INSET);

/** @type {(context: CanvasRenderingContext2D, bins: Uint32Array[]) => void} */
function drawBars(context, bins) {
  const height = canvas.clientHeight, step = (canvas.clientWidth - 2 * INSET) / BINS;
  // Under a cube root, a few stray pixels still show beside a flat floor.
  const tallest = Math.cbrt(Math.max(1, ...bins.map((counts) => Math.max(...counts))));
  context.globalCompositeOperation = "lighter";
  bins.forEach((counts, i) => {
    context.beginPath();
    counts.forEach((pixels, bin) => context.rect(INSET + bin * step, height, step, (-(height - 3) * Math.cbrt(pixels)) / tallest));
    context.fillStyle = bins.length > 1 ? `${COLOURS[i]}70` : "#8791a3";
    context.fill();
  });
  context.globalCompositeOperation = "source-over";
}

/** @type {(display: Display | null, width: number) => void} */
const draw = memo((display) => {
  byId("levels", HTMLFieldSetElement).disabled = !display?.hasLevels;
  if (display && !display.range) return; // a draft keeps the last histogram
  const context = beginDrawing(canvas), range = display?.range;
  inputs.forEach((input, i) => {
    if (input !== document.activeElement) input.value = display?.hasLevels ? shortText(display.levels[i], 5) : "";
  });
  if (!display?.hasLevels || !range) return;
  if (dragged === null) span = [Math.min(range.min, ...display.levels), Math.max(range.max, ...display.levels)];
  drawBars(context, binsOf(display.rasters[0], display.coverage[0], state.component, ...span));
  display.levels.forEach((level, i) => {
    Object.assign(context, { fillStyle: i ? "#fff" : "#000", strokeStyle: "#aab2c0" });
    context.beginPath();
    context.roundRect(xOf(level) - 3, 1, 6, canvas.clientHeight - 2, 3);
    context.fill();
    context.stroke();
  });
});

export const drawLevels = () => draw(currentDisplay(), canvas.clientWidth);

inputs.forEach((input, i) => input.addEventListener("input", () => setLevel(i, input.valueAsNumber)));

canvas.addEventListener("pointerdown", ({ offsetX, pointerId }) => {
  const [toBlack, toWhite] = (currentDisplay()?.levels ?? span).map((level) => Math.abs(xOf(level) - offsetX));
  dragged = Number(toWhite < toBlack);
  canvas.setPointerCapture(pointerId);
});
canvas.addEventListener("pointermove", ({ offsetX }) => {
  const fraction = (offsetX - INSET) / (canvas.clientWidth - 2 * INSET);
  if (dragged !== null) setLevel(dragged, span[0] + fraction * (span[1] - span[0]));
});
canvas.addEventListener("lostpointercapture", () => (dragged = null));
