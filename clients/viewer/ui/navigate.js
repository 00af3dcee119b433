/** Moving the camera, and choosing what to look at. */

import { boxAround, boxCentre, frameBox, orbitFrom, turn } from "../core/camera.js";
import { CHANNELS } from "../core/channels.js";
import { sizeOf, subjectsOf } from "../core/job.js";
import { valuesAt } from "../core/raster.js";
import { currentScene } from "../render/pipeline.js";
import { state, update } from "../state.js";

/** @import {Orbit} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */

const RADIANS_PER_PIXEL = 0.007;

/** In pixels at rest, whatever the size of a draft. */
export const pictureSize = () => sizeOf(state.shots[0]?.job ?? {});

/** @param {Json[]} objects */
const boxOf = (objects) => boxAround(objects.map(({ bounds }) => bounds).filter(Boolean));

/**
 * What the server frames: the objects in `fit`, or all but shadow catchers.
 * @param {Json} scene
 */
const framedBox = ({ camera, scene }) => boxOf(state.objects.filter(({ name }, index) =>
  (camera?.fit ? camera.fit.includes(name) : !scene.objects[index]?.shadow_catcher)));

/**
 * @param {(orbit: Orbit) => Orbit} move
 * @param {boolean} moving more is to come, until `rest`
 */
export function moveCamera(move, moving = true) {
  const scene = currentScene();
  if (!scene || !state.picture) return;
  let { orbit } = state;
  if (!orbit) {
    const box = framedBox(scene), camera = scene.camera ?? {};
    // Until the job's own camera is back in the picture, there is nothing to start from.
    const view = state.shots[0].view ?? (state.picture.exact ? null : state.picture.view);
    if (!view) return;
    orbit = orbitFrom(view, camera, box && boxCentre(box), scene.scene?.up);
  }
  update({ orbit: move(orbit), moving, picked: null, hovered: null });
}

/** @type {(dx: number, dy: number, moving?: boolean) => void} */
export const orbitBy = (dx, dy, moving) =>
  moveCamera((orbit) => turn(orbit, -dx * RADIANS_PER_PIXEL, dy * RADIANS_PER_PIXEL), moving);

export const rest = () => update({ moving: false });

export const resetCamera = () => update({ orbit: null, picked: null, zoom: null });

/** Fills the view with the picked object, or with all of them. */
export function frameSubject() {
  const scene = currentScene(), ids = state.shots[0]?.rasters.id;
  if (!scene) return;
  const id = state.picked && ids ? valuesAt(ids, state.picked.x, state.picked.y)[0] : 0;
  const subject = subjectsOf(scene).get(id);
  const box = subject ? boxOf([state.objects[subject.index]]) : framedBox(scene);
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
