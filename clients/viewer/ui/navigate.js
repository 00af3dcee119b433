/** Moving the camera, and choosing what to look at. */

import { boxAround, boxCentre, frameBox, orbitFrom, spin, turn } from "../core/camera.js";
import { CHANNELS } from "../core/channels.js";
import { sizeOf } from "../core/job.js";
import { cameraIn, turnOf } from "../core/sequence.js";
import { currentScene } from "../render/scene.js";
import { state, update } from "../state.js";

/** @import {Orbit} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */

const RADIANS_PER_PIXEL = 0.007;

/** In pixels at rest, whatever the size of a draft. */
export const pictureSize = () => sizeOf(state.shots[0]?.job ?? {});

export const fullSize = () => sizeOf(currentScene() ?? {});

/**
 * The job's own pixel in the middle of one of a reduced picture.
 * @param {{x: number, y: number}} pixel
 */
export function fullPixel({ x, y }) {
  const shown = pictureSize(), full = fullSize();
  return { x: Math.floor(((x + 0.5) * full.width) / shown.width), y: Math.floor(((y + 0.5) * full.height) / shown.height) };
}

/** @returns {Json[]} */
const placedObjects = () => state.outline?.objects ?? [];

/** @param {Json[]} objects */
const boxOf = (objects) => boxAround(objects.map(({ bounds }) => bounds).filter(Boolean));

/**
 * What the server frames: the objects in `fit`, or all but shadow catchers.
 * @param {Json} job
 */
function framedBox(job) {
  const fit = cameraIn(job)?.fit;
  return boxOf(placedObjects().filter(({ name }, index) => (fit ? fit.includes(name) : !job.scene.objects[index]?.shadow_catcher)));
}

/**
 * @param {(orbit: Orbit) => Orbit} move
 * @param {boolean} moving more is to come, until `rest`
 */
export function moveCamera(move, moving = true) {
  const scene = currentScene();
  if (!scene || !state.picture) return;
  let orbit = state.orbit && spin(state.orbit, turnOf(scene));
  if (!orbit) {
    const box = framedBox(scene), camera = cameraIn(scene) ?? {};
    // Until the job's own camera is back in the picture, there is nothing to start from.
    const view = state.shots[0].view ?? (state.picture.exact ? null : state.picture.view);
    if (!view) return;
    orbit = orbitFrom(view, camera, box && boxCentre(box), scene.scene?.up);
  }
  update({ orbit: spin(move(orbit), -turnOf(scene)), moving, picked: null });
}

/** @type {(dx: number, dy: number, moving?: boolean) => void} */
export const orbitBy = (dx, dy, moving) =>
  moveCamera((orbit) => turn(orbit, -dx * RADIANS_PER_PIXEL, dy * RADIANS_PER_PIXEL), moving);

export const rest = () => update({ moving: false });

export const resetCamera = () => update({ orbit: null, picked: null, zoom: null });

/** Fills the view with the picked object, or with all of them. */
export function frameSubject() {
  const scene = currentScene(), { picked, explained } = state;
  if (!scene) return;
  const layer = explained?.pixel === picked && explained.pick?.layers[explained.layer];
  const box = layer ? boxOf([placedObjects()[layer.object]]) : framedBox(scene);
  if (box) moveCamera((orbit) => frameBox(orbit, box), false);
}

/** @param {string} channel */
export const showChannel = (channel) => update({ channel, component: null, grid: false });

/** @param {number} steps */
export function stepChannel(steps) {
  const names = Object.keys(CHANNELS);
  if (names.length) showChannel(names[(names.indexOf(state.channel) + steps + names.length) % names.length]);
}

/** @param {number | null} index shown alone, or with the others again if it is already */
export function isolate(index) {
  if (index !== null && index >= (CHANNELS[state.channel]?.components.length ?? 0)) return;
  update({ component: index === state.component ? null : index });
}
