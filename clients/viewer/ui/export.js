/** Taking things away: the job as text, and a channel as a file. */

import { CHANNELS, FORMATS, outputOf } from "../core/channels.js";
import { SNIPPETS } from "../core/snippets.js";
import { hasToken, render, report } from "../render/api.js";
import { currentJob } from "../render/pipeline.js";
import { state } from "../state.js";
import { byId, element, setPressed } from "./dom.js";

const dialog = byId("export-dialog", HTMLDialogElement), area = byId("snippet", HTMLTextAreaElement);

/** @param {string} kind */
function showSnippet(kind) {
  const job = currentJob();
  if (!job) return;
  // A job's file is better without hashes, which would go stale; a command needs them.
  const isFile = kind === "json", files = isFile || !Object.keys(job.files).length ? undefined : job.files;
  const outputs = isFile ? job.outputs : [{ ...outputOf(state.channel, "png"), name: state.channel }];
  const server = { origin: location.origin, address: `${location.hostname}:${state.status?.port}`, needsToken: hasToken() };
  area.value = SNIPPETS[kind]({ ...job, files, outputs }, server);
  for (const other of Object.keys(SNIPPETS)) setPressed(byId(`as-${other}`), other === kind);
  byId("copy").textContent = "Copy";
}

export function showExport() {
  if (!state.job) return;
  showSnippet("json");
  byId("saved-channel").textContent = state.channel;
  byId("formats").replaceChildren(...CHANNELS[state.channel].formats.map((format) =>
    element("button", { id: `save-${format}`, onclick: () => saveChannel(format) }, FORMATS[format].title)));
  dialog.showModal();
}

/** @param {string} format */
export async function saveChannel(format) {
  const job = currentJob(), { channel } = state;
  if (!job) return;
  dialog.close();
  try {
    const { outputs } = await render({ ...job, outputs: [outputOf(channel, format, state.levels[channel])] });
    const href = URL.createObjectURL(new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (outputs[0].file)]));
    element("a", { href, download: channel + FORMATS[format].suffix }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    report(error);
  }
}

for (const kind of Object.keys(SNIPPETS)) byId(`as-${kind}`).addEventListener("click", () => showSnippet(kind));

// navigator.clipboard is withheld from a page such as http://deferd:7451.
byId("copy").addEventListener("click", () => {
  area.select();
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});
