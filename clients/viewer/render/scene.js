/** The job that is on screen: the accepted one, with all that the user has chosen laid over it. */

import { cameraOf } from "../core/camera.js";
import { withControls } from "../core/controls.js";
import { lightsOf } from "../core/lights.js";
import { oneFrame, withCamera, withClip, withJoints } from "../core/sequence.js";
import { memo, state } from "../state.js";

/** @import {Orbit} from "../core/camera.js" */
/** @import {Json} from "../core/job.js" */
/** @import {Clip, Joints} from "../core/sequence.js" */

/** @type {(job: Json, clip: Clip | null, joints: Joints, frame: number, camera: string | null) => Json} */
const frameOf = memo((job, clip, joints, frame, camera) => oneFrame(withJoints(withClip(job, clip), joints), frame, camera));

/** @type {(job: Json, orbit: Orbit | null) => Json} */
const aimed = (job, orbit) => (orbit ? withCamera(job, { camera: cameraOf(orbit) }) : job);

const sceneOf = memo(withControls), jobOf = memo(aimed), listLights = memo(lightsOf);

/** The shown frame, with the job's own settings and camera. */
export const currentFrame = () => state.job && frameOf(state.job, state.clip, state.joints, state.frame, state.camera);

/** The same, with the user's settings. */
export function currentScene() {
  const frame = currentFrame();
  return frame && sceneOf(frame, state.overrides);
}

/** The same, with the user's camera. */
export function currentJob() {
  const scene = currentScene();
  return scene && jobOf(scene, state.orbit);
}

/**
 * B of a comparison starts from the job again, since a setting cannot be taken off.
 * @param {Record<string, string>} compared
 */
export const comparedJob = (compared) =>
  aimed(withControls(/** @type {Json} */ (currentFrame()), { ...state.overrides, ...compared }), state.orbit);

/** The job's lights and then the models', as of the last frame that rested. */
export const currentLights = () => (state.outline ? listLights(state.outline) : []);
