/** What the checks found, the server's warnings, and where the lights are. */

import { currentScene } from "../render/pipeline.js";
import { memo, state, update } from "../state.js";
import { button, byId, element } from "./dom.js";
import { showInJob } from "./editor.js";
import { hasPlace, locateLight } from "./marks.js";
import { pictureSize, showChannel } from "./navigate.js";

/** @import {Finding} from "../core/checks.js" */
/** @import {Json} from "../core/job.js" */

const MOST_LISTED = 40;

/** @type {(channel: string, spot: number[]) => void} */
function inspect(channel, [across, down]) {
  const { width, height } = pictureSize();
  showChannel(channel);
  update({ picked: { x: Math.floor(across * width), y: Math.floor(down * height) }, tab: "pixel" });
}

/** @param {Finding} finding */
const card = ({ title, detail, path, channel, spot }) => element("li", { className: "finding" },
  element("h3", {}, title), element("p", {}, detail),
  channel && spot && button(`Inspect ${channel}`, () => inspect(channel, spot)),
  button("Show in the job", () => showInJob(path)));

/** @type {(light: Json, index: number) => HTMLElement} */
function lightRow(light, index) {
  const view = state.shots[0]?.view, note = view && hasPlace(light) && locateLight(view, light).note;
  return element("li", {}, button(`lights[${index}]`, () => showInJob(`scene.lights[${index}]`), "link"),
    ` ${[light.type, light.shadows && "shadows", note].filter(Boolean).join(", ")}`);
}

/** @type {(...inputs: unknown[]) => void} */
const draw = memo(() => {
  const findings = [...(state.lightCheck?.findings ?? []), ...(state.surfaceCheck?.findings ?? [])];
  /** @type {string[]} */
  const warnings = state.shots[0]?.done?.warnings ?? [];
  /** @type {Json[]} */
  const lights = currentScene()?.scene?.lights ?? [];
  const count = findings.length + warnings.length;
  byId("findings").replaceChildren(
    ...findings.slice(0, MOST_LISTED).map(card),
    ...warnings.slice(0, MOST_LISTED).map((warning) => element("li", { className: "finding warning" }, element("p", {}, warning))));
  byId("lights").replaceChildren(...lights.slice(0, MOST_LISTED).map(lightRow));
  byId("lights-section").hidden = !lights.length;
  byId("all-clear").hidden = count > 0 || !state.lightCheck;
  Object.assign(byId("finding-count"), { hidden: !count, textContent: String(count) });
  const counts = Object.entries({ "likely fault": findings.length, "warning": warnings.length })
    .filter(([, number]) => number).map(([noun, number]) => `${number} ${noun}${number > 1 ? "s" : ""}`);
  Object.assign(byId("see-findings"), { hidden: !count, textContent: counts.join(", ") });
});

export function drawFindings() {
  const [shot] = state.shots;
  if (!state.moving) draw(state.lightCheck, state.surfaceCheck, shot?.done, shot?.rasters.depth);
}
