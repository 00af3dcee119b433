/** The settings laid over the job, the comparison, and what a frame costs. */

import { CONTROLS, SWITCH } from "../core/controls.js";
import { currentFrame, currentScene } from "../render/scene.js";
import { memo, state, update } from "../state.js";
import { byId, element, setPressed, showValue } from "./dom.js";

/** @import {Json} from "../core/job.js" */

const compare = byId("compare", HTMLSelectElement);

/** @type {(key: string, value: string) => void} */
function override(key, value) {
  const overrides = { ...state.overrides, [key]: value };
  if (!value || CONTROLS[key].read(currentFrame() ?? {}) === value) delete overrides[key];
  update({ overrides, problem: null });
}

/**
 * @param {string} key
 * @returns {{input: HTMLElement, show: (value: string) => void}}
 */
function inputFor(key) {
  const { choices, least } = CONTROLS[key];
  if (choices && choices !== SWITCH) {
    const select = document.createElement("select");
    select.append(...choices.map((choice) => new Option(choice, choice)));
    select.onchange = () => override(key, select.value);
    return { input: select, show: (value) => (select.value = value) };
  }
  const box = document.createElement("input");
  if (choices) {
    box.type = "checkbox";
    box.onchange = () => override(key, SWITCH[Number(box.checked)]);
    return { input: box, show: (value) => (box.checked = value === "on") };
  }
  Object.assign(box, { type: "number", step: "any", min: least ?? "" });
  box.onchange = () => box.reportValidity() && override(key, box.value);
  return { input: box, show: (value) => showValue(box, value) };
}

const fields = Object.entries(CONTROLS).map(([key, { label, choices }]) => {
  const { input, show } = inputFor(key), isSwitch = choices === SWITCH;
  input.id = `set-${key}`;
  const row = element("label", { className: isSwitch ? "switch" : "field" }, element("span", {}, label), input);
  byId(isSwitch ? "switches" : "fields").append(row);
  return { key, row, show };
});

/** @type {(key: string) => string} */
const valueInA = (key) => state.overrides[key] ?? CONTROLS[key].read(currentScene() ?? {});

/** @type {(key: string, value: string) => string} */
const nameOf = (key, value) => (CONTROLS[key].choices === SWITCH || key === "samples" ? `${CONTROLS[key].label} ${value}` : value);

function drawComparison() {
  const [key, value] = Object.entries(state.compared ?? {})[0] ?? [];
  compare.replaceChildren(new Option("nothing", ""), ...Object.entries(CONTROLS).flatMap(([other, { label, choices }]) =>
    (choices ? element("optgroup", { label }, ...choices
      .filter((choice) => choice !== valueInA(other) || (other === key && choice === value))
      .map((choice) => new Option(nameOf(other, choice), `${other}=${choice}`))) : [])));
  compare.value = key ? `${key}=${value}` : "";
  byId("compare-modes", HTMLFieldSetElement).disabled = !key;
  byId("label-a").textContent = key ? `A: ${nameOf(key, valueInA(key))}` : "";
  byId("label-b").textContent = key ? `B: ${nameOf(key, value)}` : "";
}

/** @type {(...inputs: unknown[]) => void} */
const drawControls = memo(() => {
  byId("controls", HTMLFieldSetElement).disabled = !state.job;
  for (const { key, row, show } of fields) {
    show(valueInA(key));
    row.classList.toggle("changed", key in state.overrides);
  }
  byId("reset-settings").hidden = !Object.keys(state.overrides).length;
  byId("set-time", HTMLInputElement).disabled = Boolean(currentFrame()?.frames?.animate); // the timeline sets it
  drawComparison();
});

/** @type {(name: string, texts: string[], share?: number) => HTMLElement} */
const costRow = (name, texts, share) => element("tr", {}, element("th", { scope: "row" }, name),
  element("td", {}, share !== undefined && element("meter", { value: share, ariaLabel: name })),
  ...texts.map((text) => element("td", {}, text)));

const drawCosts = memo((/** @type {Json | undefined} */ a, /** @type {Json | undefined} */ b) => {
  const all = /** @type {Json[]} */ ([a, b].filter(Boolean));
  const stages = [...new Set(all.flatMap((stats) => Object.keys(stats.stage_ms)))];
  /** @type {(stats: Json) => number[]} */
  const times = (stats) => stages.map((stage) => stats.stage_ms[stage] ?? 0);
  const longest = Math.max(...all.flatMap(times));
  byId("costs").replaceChildren(...(a ? [
    ...(b ? [costRow("", ["A", "B"])] : []),
    costRow("whole job", all.map((stats) => `${stats.job_ms.toFixed(1)} ms`)),
    costRow("G-buffer", all.map((stats) => `${(stats.gbuffer_bytes / 2 ** 20).toFixed(1)} MiB`)),
    ...stages.map((stage, i) => costRow(stage, all.map((stats) => `${times(stats)[i].toFixed(1)} ms`), times(a)[i] / longest || 0)),
    costRow("bits a pixel", all.map((stats) => String(stats.bits_per_pixel))),
    costRow("lit by", all.map((stats) => stats.lighting)),
    costRow("draws", all.map((stats) => stats.draws.toLocaleString("en"))),
    costRow("vertices", all.map((stats) => stats.vertices.toLocaleString("en"))),
  ] : []));
});

export function drawSettings() {
  if (!state.playing) drawControls(currentFrame(), state.overrides, state.compared);
  for (const mode of ["wipe", "difference"]) setPressed(byId(`mode-${mode}`), state.compareMode === mode);
  const [a, b] = state.shots.map((shot) => shot.done?.stats);
  if (a || !state.job) drawCosts(a, b);
}

compare.addEventListener("change", () => {
  const [key, value] = compare.value.split("=");
  update({ compared: key ? { [key]: value } : null, problem: null });
});
