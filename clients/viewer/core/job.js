/** Jobs made from other jobs. Nothing here changes its argument, or expects an invalid job. */

/** @typedef {Record<string, any>} Json */

/** The fields whose keys are names that the user chose, and so keep their letter case. */
const KEYED_BY_NAME = ["files", "materials", "parts", "objects", "cameras"];

/**
 * Any JSON value, with the job's own keys in lower case. Keys that clash are left for the server
 * to refuse.
 * @param {any} value
 * @returns {any}
 */
export function lowerCaseKeys(value, keyedByName = false) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => lowerCaseKeys(item));
  const keys = Object.keys(value), lower = keys.map((key) => key.toLowerCase());
  const spelt = keyedByName || new Set(lower).size < keys.length ? keys : lower;
  return Object.fromEntries(keys.map((key, i) => [
    spelt[i],
    lowerCaseKeys(value[key], !keyedByName && KEYED_BY_NAME.includes(lower[i])),
  ]));
}

/** @param {Json} job */
export const sizeOf = (job) => ({ width: job.width ?? 1280, height: job.height ?? 720 });

/** @type {(job: Json, fields: Json) => Json} */
export const withSettings = (job, fields) => ({ ...job, settings: { ...job.settings, ...fields } });

/** @type {(job: Json, fields: Json) => Json} */
export const withScene = (job, fields) => ({ ...job, scene: { ...job.scene, ...fields } });

/** @type {(effect: Json | string) => string} */
export const effectName = (effect) => (typeof effect === "string" ? effect : effect.effect).toLowerCase();

/** A camera has the fields of at most one list in each group. */
const EXCLUSIVE = [
  [["position", "look_at"], ["pose"], ["orbit"], ["from_model"]],
  [["fov"], ["intrinsics"], ["ortho_height"]],
];

/**
 * A camera or settings, as a frame changes them.
 * @type {(base?: Json, changes?: Json) => Json | undefined}
 */
function merged(base, changes) {
  if (!base || !changes) return base ?? changes;
  const result = { ...base, ...changes };
  for (const group of EXCLUSIVE) {
    const given = group.find((keys) => keys.some((key) => key in changes));
    for (const key of group.flat()) if (given && !given.includes(key)) delete result[key];
  }
  for (const key of ["orbit", "intrinsics", "ssao"]) {
    if (changes[key] && typeof base[key] === "object") result[key] = { ...base[key], ...changes[key] };
  }
  return result;
}

/**
 * The job's first camera as its only one, with that camera's size.
 * @type {(job: Json, changes?: Json) => Json}
 */
function oneCamera({ cameras, ...job }, changes) {
  const [name] = Object.keys(cameras ?? {});
  const own = cameras ? merged(cameras[name], changes?.[name]) : job.camera;
  if (!own) return job;
  const { width = job.width, height = job.height, ...camera } = own;
  return { ...job, ...(width && { width }), ...(height && { height }), camera };
}

/**
 * One frame of a list, or the scene that a sequence starts from, seen by one camera.
 * @type {(job: Json, index: number) => Json}
 */
export function oneFrame({ frames, ...whole }, index) {
  const job = oneCamera(whole, frames?.[index]?.cameras);
  if (frames?.animate) return withScene(job, { time: frames.animate.start ?? 0 });
  if (!Array.isArray(frames)) return job;
  const { camera = job.camera, settings, post = job.post, objects, ...scene } = frames[index];
  delete scene.cameras;
  const look = { camera, post, settings: merged(job.settings, settings) };
  return oneCamera({ ...withScene(job, scene), ...look, frames: objects && [{ objects }] });
}

/**
 * The same picture in at most about this many pixels.
 * @type {(job: Json, pixels: number) => Json}
 */
export function shrunk(job, pixels) {
  const full = sizeOf(job), factor = Math.sqrt(pixels / (full.width * full.height));
  if (factor >= 1) return job;
  const [width, height] = [full.width, full.height].map((side) => Math.max(Math.round(side * factor), 1));
  const sx = width / full.width, sy = height / full.height;
  /** @type {Json} */
  const small = { ...job, width, height };
  if (job.camera?.intrinsics) {
    const { fx, fy, cx = (full.width - 1) / 2, cy = (full.height - 1) / 2 } = job.camera.intrinsics;
    const intrinsics = { fx: fx * sx, fy: fy * sy, cx: (cx + 0.5) * sx - 0.5, cy: (cy + 0.5) * sy - 0.5 };
    small.camera = { ...job.camera, intrinsics };
  }
  small.post = job.post?.map((/** @type {any} */ effect) =>
    effectName(effect) === "blur" ? { effect: "blur", radius: (effect.radius ?? 4) * sy } : effect);
  return small;
}

/**
 * A small, quick version for a moving camera or a thumbnail.
 * @type {(job: Json, pixels: number) => Json}
 */
export function draft(job, pixels) {
  const ssao = job.settings?.ssao;
  return withSettings(shrunk(job, pixels), {
    samples: 1,
    compression: "fast",
    ssao: ssao && { ...ssao, samples: Math.min(ssao.samples ?? 16, 16) },
  });
}

/**
 * @param {Json} job
 * @param {Json} owner an object or a part
 * @returns {Json}
 */
export const materialOf = (job, { material }) =>
  (typeof material === "string" ? job.scene.materials[material] : material) ?? {};

/**
 * Adds fields to the material of every object and part.
 * @type {(job: Json, fieldsFor: (material: Json) => Json) => Json}
 */
export function withMaterials(job, fieldsFor) {
  /** @param {Json} owner */
  const changed = (owner) => {
    const material = materialOf(job, owner);
    return { ...owner, material: { ...material, ...fieldsFor(material) } };
  };
  const objects = job.scene?.objects?.map((/** @type {Json} */ object) => ({
    ...changed(object),
    parts: object.parts && Object.fromEntries(
      Object.entries(object.parts).map(([name, part]) => [name, part.material ? changed(part) : part])),
  }));
  return withScene(job, { objects });
}

/**
 * What the job says about the surfaces that have one id.
 * @typedef {object} Subject
 * @property {string} name
 * @property {string} path
 * @property {number} index of the object
 * @property {Json} material
 * @property {string} materialPath
 * @property {boolean} isModel
 */

/**
 * @param {Json} job of one frame
 * @returns {Map<number, Subject>} by id; objects that share one go by the first
 */
export function subjectsOf(job) {
  const subjects = new Map();
  /** @type {Json[]} */ (job.scene?.objects ?? []).forEach((listed, index) => {
    const change = job.frames?.[0].objects[listed.name] ?? {}, object = { ...listed, ...change };
    const name = object.name ?? `${object.model ?? object.shape ?? "mesh"} (objects[${index}])`;
    const path = `scene.objects[${index}]`;
    const material = { ...materialOf(job, listed), ...materialOf(job, change) };
    /** @type {(id: number, owner: Json, fields: Json) => void} */
    const note = (id, owner, fields) => {
      const materialPath = typeof owner.material === "string"
        ? `scene.materials.${owner.material}` : `${fields.path}.material`;
      if (!subjects.has(id)) subjects.set(id, { index, isModel: !!object.model, materialPath, ...fields });
    };
    note(object.id ?? index + 1, listed, { name, path, material });
    for (const [partName, part] of Object.entries(object.parts ?? {})) {
      if (!part.id) continue;
      note(part.id, part, {
        name: `${name} / ${partName}`,
        path: `${path}.parts.${partName}`,
        material: { ...material, ...materialOf(job, part) },
      });
    }
  });
  return subjects;
}
