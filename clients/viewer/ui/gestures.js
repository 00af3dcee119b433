/** Mouse, pen and touch, as taps, drags and zooms in an element's own pixels. */

/**
 * @typedef {object} Gestures
 * @property {(x: number, y: number, event: PointerEvent) => void} tap
 * @property {(dx: number, dy: number, isSecondary: boolean) => void} drag
 * @property {(factor: number, x: number, y: number, withControl: boolean) => void} [zoom] by the wheel or a pinch
 * @property {() => void} end
 */

const TAP_SLOP = 4, WHEEL_REST_MS = 180, PIXELS_PER_LINE = 30;

/**
 * @param {HTMLElement} surface
 * @param {Gestures} on
 */
export function listenForGestures(surface, on) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let isDragging = false, wheelTimer = 0;

  /** @param {MouseEvent} event */
  function placeOf(event) {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  surface.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, placeOf(event));
    isDragging = pointers.size > 1;
  });

  addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = placeOf(event), dx = to.x - from.x, dy = to.y - from.y;
    if (!isDragging && Math.hypot(dx, dy) < TAP_SLOP) return;
    isDragging = true;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((place) => place !== to);
    if (!other) return on.drag(dx, dy, event.shiftKey || event.buttons > 1);
    const [before, after] = [from, to].map(({ x, y }) => Math.max(Math.hypot(x - other.x, y - other.y), 1));
    on.drag(dx / 2, dy / 2, true);
    on.zoom?.(after / before, (to.x + other.x) / 2, (to.y + other.y) / 2, false);
  });

  /** @param {PointerEvent} event */
  function release(event) {
    const place = pointers.get(event.pointerId);
    if (!place || !pointers.delete(event.pointerId) || pointers.size) return;
    if (isDragging) on.end();
    else if (event.type === "pointerup" && event.button === 0) on.tap(place.x, place.y, event);
  }
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);
  surface.addEventListener("contextmenu", (event) => event.preventDefault());

  if (!on.zoom) return;
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = placeOf(event), pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_LINE : 1);
    on.zoom?.(Math.exp(-pixels / 600), x, y, event.ctrlKey || event.metaKey);
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(on.end, WHEEL_REST_MS);
  }, { passive: false });
}
