/** Where a job comes from: dropped files, an example, or what a script has sent. */

import { lowerCaseKeys } from "../core/job.js";
import { getExample, getJson, report } from "../render/api.js";
import { openFiles, openRecord, openText } from "../render/open.js";
import { memo, state, update } from "../state.js";
import { byId, element } from "./dom.js";

/** @import {Json} from "../core/job.js" */
/** @import {Dropped} from "../render/files.js" */

const REFRESH_MS = 2000, MOST_FILES = 20000, READING = "Reading the files";

const dialog = byId("open-dialog", HTMLDialogElement), sources = byId("sources");
const chooser = byId("chooser", HTMLInputElement);

/** @param {() => unknown} open */
async function choose(open) {
  dialog.close();
  update({ loading: READING });
  try {
    await open();
  } catch (error) {
    report(error);
  }
  if (state.loading === READING) update({ loading: "" });
}

/** @param {Json} record */
function summaryOf({ job }) {
  const objects = lowerCaseKeys(job)?.scene?.objects;
  if (!Array.isArray(objects)) return job ? "no objects" : "not kept";
  return objects.slice(0, 6).map((object) => [object?.name, object?.model, object?.shape, "mesh"]
    .find((name) => typeof name === "string")).join(", ");
}

/** @param {Json} record */
const recordRow = (record) => element("li", {}, element("button",
  { disabled: !record.job, title: record.client, onclick: () => choose(() => openRecord(record, false)) },
  element("time", {}, new Date(record.time).toLocaleTimeString()),
  element("span", {}, summaryOf(record)),
  element("small", { className: record.error ? "fault" : "" },
    record.error?.code ?? (record.state === "done" ? `${Math.round(record.ms)} ms` : record.state))));

let listed = "";

async function listRecent() {
  if (state.connection !== "online" || !sources.checkVisibility()) return;
  /** @type {Json[]} */
  const all = (await getJson("v1/jobs").catch(() => null))?.jobs ?? [];
  const jobs = all.filter((record) => record.error?.code !== "missing_files");
  const summary = jobs.map((record) => record.number + record.state).join();
  if (summary !== listed) byId("recent").replaceChildren(...jobs.map(recordRow));
  listed = summary;
}

async function listExamples() {
  /** @type {string[]} */
  const names = await getJson("examples/index.json");
  byId("examples").replaceChildren(...names.map((name) => element("button",
    { onclick: () => choose(async () => openText(name, await getExample(name))) }, name.replace(/\.json$/, ""))));
}

export function showSources() {
  if (state.title === null && !state.watch) return chooser.click();
  dialog.append(sources);
  dialog.showModal();
  void listRecent();
}

const draw = memo((/** @type {boolean} */ isEmpty, /** @type {boolean} */ isOnline) => {
  byId("empty").hidden = !isEmpty || !isOnline;
  if (isOnline) Promise.all([listExamples(), listRecent()]).catch(report);
});

export const drawSources = () => draw(state.title === null && (!state.watch || Boolean(state.watch.ended)), state.connection === "online");

/**
 * Adds a file, or all that is in a folder and not hidden.
 * @param {FileSystemEntry} entry
 * @param {Dropped} dropped
 */
async function gather(entry, dropped) {
  if (dropped.size >= MOST_FILES) throw new RangeError(`more than ${MOST_FILES} files were dropped`);
  if (entry.isFile) {
    dropped.set(entry.fullPath.slice(1), await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail)));
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!entries.length) return;
    for (const inner of entries) if (!inner.name.startsWith(".")) await gather(inner, dropped);
  }
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  const items = [...event.dataTransfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  void choose(async () => {
    const dropped = new Map();
    for (const { entry, file } of items) {
      if (entry) await gather(entry, dropped);
      else if (file) dropped.set(file.name, file);
    }
    await openFiles(dropped);
  });
});
chooser.addEventListener("change", () => {
  const dropped = new Map([...(chooser.files ?? [])].map((file) => [file.name, file]));
  chooser.value = "";
  if (dropped.size) void choose(() => openFiles(dropped));
});
byId("choose-files").addEventListener("click", () => chooser.click());
setInterval(listRecent, REFRESH_MS);
