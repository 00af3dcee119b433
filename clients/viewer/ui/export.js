/** Taking away what is shown: as the text of a job, as an archive with its files, or as one image. */

import { archiveOf, fitsInArchive, uploadsOf } from "../core/archive.js";
import { CHANNELS, FORMATS, outputOf } from "../core/channels.js";
import { SNIPPETS } from "../core/snippets.js";
import { Failure, hasToken, render } from "../render/api.js";
import { levelsForPng } from "../render/display.js";
import { hashOf } from "../render/files.js";
import { currentJob } from "../render/scene.js";
import { state, tell } from "../state.js";
import { byId, element, setPressed } from "./dom.js";

const MOST_NAMED = 4, DOWNLOAD_MS = 60000;

const dialog = byId("export-dialog", HTMLDialogElement), area = byId("snippet", HTMLTextAreaElement);
const chooser = byId("archive-chooser", HTMLInputElement);

/** @type {Map<string, File>} by hash: the files of a job that another program uploaded */
const chosen = new Map();

/** @param {string} format */
const shownOutput = (format) =>
  ({ ...outputOf(state.channel, format, levelsForPng(state.channel), state.component), name: state.channel });

/** @param {string} format */
const shownJob = (format) => ({ ...currentJob(), outputs: [shownOutput(format)] });

/** @param {string[]} names */
const someOf = (names) =>
  names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");

/** @type {(file: Blob, name: string) => void} */
function download(file, name) {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @param {string} kind */
function showSnippet(kind) {
  // A job's file is better without hashes, which would go stale; a command needs them.
  const job = shownJob("png"), files = kind === "json" || !Object.keys(state.job?.files).length ? undefined : state.job?.files;
  const server = { origin: location.origin, address: `${location.hostname}:${state.status?.port}`, needsToken: hasToken() };
  area.value = SNIPPETS[kind]({ ...job, files }, server);
  for (const other of Object.keys(SNIPPETS)) setPressed(byId(`as-${other}`), other === kind);
  byId("copy").textContent = "Copy";
}

/** The picture stays at the last valid version of the text, and so does all that is exported. */
const staleNote = () => (state.text === state.acceptedText ? ""
  : `The job's text ${state.problem ? "has a fault" : "is not checked yet"}, so this is its last valid version.`);

/** The job's uploads that the page has, and the names of the others. */
function filesAtHand() {
  const job = state.job ?? {}, names = uploadsOf(job), found = new Map();
  for (const name of names) {
    const file = state.sources.dropped.get(name) ?? chosen.get(job.files[name]);
    if (file) found.set(name, file);
  }
  return { names, found, lacking: names.filter((name) => !found.has(name)) };
}

function describeFiles() {
  const { names, lacking } = filesAtHand(), canPack = names.every(fitsInArchive);
  byId("export-files").hidden = !names.length;
  Object.assign(byId("save-archive"), { hidden: !canPack, textContent: lacking.length ? "Choose files…" : "Save with its files (.tar)" });
  byId("needed-files").textContent = `The JSON works only beside ${someOf(names)}.`
    + (canPack && lacking.length ? ` For one archive of it all, choose ${someOf(lacking)}.` : "");
}

function saveArchive() {
  const { found, lacking } = filesAtHand();
  if (lacking.length) chooser.click();
  else download(archiveOf(shownJob("png"), state.sources.jobPath, found), "job.tar");
}

export function showExport() {
  if (!state.job) return tell(state.title === null ? "Open a job first." : "There is nothing to export until the job is valid.");
  showSnippet("json");
  describeFiles();
  byId("export-note").textContent = [staleNote(), state.compared && "Of a comparison, this is A."].filter(Boolean).join(" ");
  byId("saved-channel").textContent = state.channel;
  byId("formats").replaceChildren(...CHANNELS[state.channel].formats.map((format) =>
    element("button", { id: `save-${format}`, onclick: () => saveChannel(format) }, FORMATS[format].title)));
  dialog.showModal();
}

/** @param {string} format */
export async function saveChannel(format) {
  dialog.close();
  if (!state.job) return tell("Nothing was saved: there is no valid job.");
  if (state.connection !== "online") return tell("Nothing was saved: the server is not connected.");
  const name = state.channel + FORMATS[format].suffix, note = staleNote();
  try {
    const { outputs } = await render(shownJob(format));
    download(new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (outputs[0].file)]), name);
    if (note) tell(`Saved ${name}. ${note}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    tell(`Nothing was saved: ${error.message}.`);
  }
}

for (const kind of Object.keys(SNIPPETS)) byId(`as-${kind}`).addEventListener("click", () => showSnippet(kind));

byId("save-archive").addEventListener("click", saveArchive);
chooser.addEventListener("change", async () => {
  for (const file of chooser.files ?? []) chosen.set(await hashOf(file), file);
  chooser.value = "";
  describeFiles();
});

// navigator.clipboard is withheld from a page such as http://deferd:7451.
byId("copy").addEventListener("click", () => {
  area.select();
  byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});
