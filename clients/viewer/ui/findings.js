/** What the checks found, the server's warnings, and where the lights are. */

import { hasPlace } from "../core/lights.js";
import { currentLights } from "../render/scene.js";
import { memo, state, update } from "../state.js";
import { button, byId, element, refill } from "./dom.js";
import { showInJob } from "./editor.js";
import { locateLight } from "./marks.js";
import { pictureSize, showChannel } from "./navigate.js";

/** @import {Finding} from "../core/checks.js" */
/** @import {Light} from "../core/lights.js" */

const MOST_LISTED = 40;

/** @type {(channel: string, spot: number[]) => void} */
function inspect(channel, [across, down]) {
  const { width, height } = pictureSize();
  showChannel(channel);
  update({ picked: { x: Math.floor(across * width), y: Math.floor(down * height) }, tab: "pixel" });
  requestAnimationFrame(() => byId("tab-pixel").focus()); // the pressed button is about to be hidden
}

/** @type {(finding: Finding, className: string) => HTMLElement} */
const card = ({ title, detail, path, channel, spot }, className) => element("li", { className },
  element("h3", {}, title), element("p", {}, detail),
  channel && spot && button(`Inspect ${channel}`, () => inspect(channel, spot)),
  button("Show in the job", () => showInJob(path)));

/** @type {(light: Light, index: number) => HTMLElement} */
function lightRow(light, index) {
  const view = state.shots[0]?.view, note = view && hasPlace(light) && locateLight(view, light).note;
  return element("li", {}, button(light.name, () => showInJob(light.path), "link"),
    ` ${[light.type, light.shadows && "shadows", note, state.pictureCheck?.notes[index]].filter(Boolean).join(", ")}`);
}

/** @type {(...inputs: unknown[]) => void} */
const draw = memo(() => {
  const findings = [state.pictureCheck, state.lightCheck, state.surfaceCheck].flatMap((check) => check?.findings ?? []);
  /** @type {string[]} */
  const warnings = state.shots[0]?.done?.warnings ?? [];
  const lights = currentLights(), remarks = state.pictureCheck?.remarks ?? [];
  const count = findings.length + warnings.length;
  refill(byId("findings"), [
    ...findings.slice(0, MOST_LISTED).map((finding) => card(finding, "finding")),
    ...warnings.slice(0, MOST_LISTED).map((warning) => element("li", { className: "finding warning" }, element("p", {}, warning))),
  ]);
  refill(byId("remarks"), remarks.slice(0, MOST_LISTED).map((remark) => card(remark, "remark")));
  byId("remarks-section").hidden = !remarks.length;
  refill(byId("lights"), lights.slice(0, MOST_LISTED).map(lightRow));
  byId("lights-section").hidden = !lights.length;
  byId("all-clear").hidden = count > 0 || !state.lightCheck || state.pictureCheck?.job !== state.shots[0]?.job;
  Object.assign(byId("finding-count"), { hidden: !count, textContent: String(count) });
  const counts = Object.entries({ "likely fault": findings.length, "warning": warnings.length })
    .filter(([, number]) => number).map(([noun, number]) => `${number} ${noun}${number > 1 ? "s" : ""}`);
  Object.assign(byId("see-findings"), { hidden: !count, textContent: counts.join(", ") });
});

export function drawFindings() {
  const [shot] = state.shots;
  if (!state.moving && !state.playing) draw(state.outline, state.pictureCheck, state.lightCheck, state.surfaceCheck, shot?.done, shot?.rasters.depth);
}
