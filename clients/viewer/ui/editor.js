/** The job's text. A copy of it behind the text area carries the highlight of a fault. */

import { findPath, JsonFault, lineAndColumn } from "../core/json_text.js";
import { applyText } from "../render/open.js";
import { memo, state, update } from "../state.js";
import { byId, element } from "./dom.js";

/** @import {Span} from "../core/json_text.js" */
/** @import {Problem} from "../state.js" */

const TYPING_REST_MS = 500;

const area = byId("job-text", HTMLTextAreaElement), backdrop = byId("job-backdrop");
let timer = 0;

/** @type {(span?: Span | null, className?: string) => HTMLElement | undefined} */
function highlight(span, className = "") {
  const text = `${area.value}\n`;
  const mark = span ? element("mark", { className }, text.slice(span.start, span.end)) : undefined;
  backdrop.replaceChildren(...(span && mark ? [text.slice(0, span.start), mark, text.slice(span.end)] : [text]));
  return mark;
}

/** @type {(span: Span, className?: string) => void} */
function reveal(span, className) {
  update({ tab: "job" });
  requestAnimationFrame(() => {
    area.setSelectionRange(span.start, span.start);
    area.focus({ preventScroll: true });
    highlight(span, className)?.scrollIntoView({ block: "center", inline: "nearest" });
  });
}

/** @param {string} path */
export function showInJob(path) {
  try {
    const span = findPath(state.text, path);
    if (span) reveal(span);
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    showFault();
  }
}

export const showFault = () => state.problem?.span && reveal(state.problem.span, "fault");

/** @param {Problem} problem */
export function whereIs({ path, span, text = "" }) {
  const place = span && lineAndColumn(text, span.start);
  return [path, place && `line ${place.line}${path ? "" : `, column ${place.column}`}`].filter(Boolean).join(", ");
}

const draw = memo((/** @type {string} */ text, /** @type {Problem | null} */ problem) => {
  if (area.value !== text) area.value = text;
  const span = problem?.text === text ? problem.span : null;
  highlight(span, "fault");
  area.ariaInvalid = String(Boolean(span));
  Object.assign(byId("job-fault"), {
    hidden: !problem?.span, textContent: problem?.span ? `${whereIs(problem)}: ${problem.message}` : "",
  });
});

export const drawEditor = () => draw(state.text, state.problem);

function apply() {
  clearTimeout(timer);
  void applyText(state.text);
  update({ isTyping: false });
}

// The state follows every key, so that drawing it can never bring back an older text.
area.addEventListener("input", () => {
  update({ text: area.value, isTyping: true, isEdited: true, title: state.title ?? "New job" });
  clearTimeout(timer);
  timer = setTimeout(apply, TYPING_REST_MS);
});
area.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) apply();
  if (event.key === "Escape") area.blur();
});
