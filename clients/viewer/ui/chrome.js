/** What surrounds the picture: the header, the toolbar, the tabs and the status line. */

import { CHANNELS } from "../core/channels.js";
import { exactText, shortText, valuesAt } from "../core/raster.js";
import { currentDisplay } from "../render/display.js";
import { memo, state, update } from "../state.js";
import { button, byId, refill, setPressed, setText } from "./dom.js";
import { fullPixel, fullSize, isolate, pictureSize, showChannel } from "./navigate.js";
import { hoveredPixel } from "./stage.js";

/** @import {Display} from "../render/display.js" */

const TABS = ["pixel", "checks", "settings", "job"];

const channels = byId("channel", HTMLSelectElement);

const listChannels = memo((/** @type {typeof CHANNELS} */ known) =>
  channels.replaceChildren(...Object.keys(known).map((name) => new Option(name, name))));

/** @type {(known: typeof CHANNELS, channel: string, component: number | null) => void} */
const drawChannel = memo((known, channel, component) => {
  listChannels(known);
  channels.value = channel;
  const letters = [...known[channel]?.components ?? ""];
  refill(byId("components"), letters.map((letter, index) => {
    const made = button(letter, () => isolate(index));
    made.title = `Show ${letter} alone (${index + 1})`;
    setPressed(made, index === component);
    return made;
  }));
});

/** @param {Display | null} display */
function describeValues(display) {
  if (!display?.range || !state.picture) return "";
  const { range, rasters, share } = display, pixel = hoveredPixel();
  if (pixel && pixel.x < rasters[0].width && pixel.y < rasters[0].height) {
    const { x, y } = fullPixel(pixel);
    return `${x}, ${y}:  ${rasters.map((raster) => valuesAt(raster, pixel.x, pixel.y).map(exactText).join("  ")).join("  |  ")}`;
  }
  if (share === 0) return range.max ? "A and B differ only where neither has a surface" : "A and B are identical";
  if (share !== null) return `|A − B|: ${shortText(100 * share, 3)}% of the surfaces' pixels differ, by up to ${shortText(range.max)}`;
  return `${CHANNELS[state.picture.channel].about}: ${shortText(range.min)} to ${shortText(range.max)}`;
}

function drawStatusLine() {
  const display = currentDisplay(), { nans = 0, infinities = 0 } = display?.range ?? {};
  setText("readout", describeValues(display));
  setText("nans", nans ? `${nans} NaN` : "");
  setText("infinities", infinities ? `${infinities} infinite` : "");
  const view = state.picture?.view, isReduced = state.job && pictureSize().width < fullSize().width;
  setText("size", view ? `${view.width}×${view.height}${state.picture?.exact ? (isReduced ? ", reduced" : "") : ", draft"}` : "");
  setText("activity", state.loading || (state.moving || state.playing ? "" : state.activity));
}

export function drawChrome() {
  setText("title", state.title ?? "");
  document.title = state.title ? `${state.title} – deferd` : "deferd";
  setText("server", state.connection === "online" ? state.status?.renderer : state.connection);
  document.body.dataset.connection = state.connection;
  document.body.classList.toggle("blank", state.title === null);
  byId("stage").ariaBusy = String(Boolean(state.loading || state.activity) || state.isTyping || state.moving || state.playing);
  byId("reset-camera").ariaDisabled = String(!state.orbit); // a disabled button would lose the focus
  setPressed(byId("tool-camera"), state.tool === "camera");
  setPressed(byId("tool-picture"), state.tool === "picture");
  setPressed(byId("marks"), state.marks);
  setPressed(byId("boxes"), state.boxes);
  setPressed(byId("grid"), state.grid);
  for (const tab of TABS) {
    setPressed(byId(`tab-${tab}`), tab === state.tab);
    byId(`panel-${tab}`).hidden = tab !== state.tab;
  }
  drawChannel(CHANNELS, state.channel, state.component);
  drawStatusLine();
}

channels.addEventListener("change", () => showChannel(channels.value));
for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => update({ tab }));
