/** Making and finding elements. Text only ever becomes text nodes. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @template {HTMLElement} [Type=HTMLElement]
 * @param {string} id
 * @param {new () => Type} [type]
 * @returns {Type}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new TypeError(`the page has no #${id}`);
  return /** @type {Type} */ (found);
}

/** @type {(label: string, onclick: () => void, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "") => element("button", { onclick, className }, label);

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const section = (title, ...content) => element("section", {}, element("h3", {}, title), ...content);

/** @type {(heading: Child, ...content: Child[]) => HTMLTableRowElement} */
export const row = (heading, ...content) =>
  element("tr", {}, element("th", { scope: "row" }, heading), element("td", {}, ...content));

/** @type {(id: string, text: string) => void} */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shownValues = new WeakMap();

/**
 * Leaves a field alone until the value is a new one, since the user may be typing in it.
 * @type {(field: HTMLInputElement | HTMLSelectElement, value: string) => void}
 */
export function showValue(field, value) {
  if (field !== document.activeElement || shownValues.get(field) !== value) field.value = value;
  shownValues.set(field, value);
}

/**
 * As replaceChildren. If a button had the focus, the new one with its label gets it.
 * @type {(parent: HTMLElement, children: Node[]) => void}
 */
export function refill(parent, children) {
  const { activeElement: focused } = document;
  const namesakes = () => [...parent.querySelectorAll("button")].filter((one) => one.textContent === focused?.textContent);
  const place = namesakes().findIndex((one) => one === focused);
  parent.replaceChildren(...children);
  if (place >= 0) namesakes()[place]?.focus({ preventScroll: true });
}

/** @type {(control: Element, isOn: boolean) => void} */
export const setPressed = (control, isOn) => control.setAttribute("aria-pressed", String(isOn));

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * @param {ImageData} image
 * @param {HTMLCanvasElement} canvas
 */
export function toCanvas(image, canvas = element("canvas")) {
  Object.assign(canvas, { width: image.width, height: image.height });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * Clears a canvas and gives it the screen's resolution, to be drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function beginDrawing(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = contextOf(canvas);
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
