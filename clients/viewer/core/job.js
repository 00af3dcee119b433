/** Jobs made from other jobs. Nothing here changes its argument, or expects an invalid job. */

/** @typedef {Record<string, any>} Json */

/** The fields whose keys are names that the user chose, and so keep their letter case. */
const KEYED_BY_NAME = ["files", "materials", "parts", "objects", "cameras", "joints"];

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

/**
 * Changes each entry of a list of frames. Another kind of sequence stays as it is.
 * @type {(job: Json, change: (frame: Json) => Json) => Json}
 */
export const withFrames = (job, change) => (Array.isArray(job.frames) ? { ...job, frames: job.frames.map(change) } : job);

/**
 * Gives an object fields that no frame takes back. `fieldsFor` gets the object, or a frame's changes to it.
 * @type {(job: Json, index: number, fieldsFor: (given: Json) => Json) => Json}
 */
export function withObject(job, index, fieldsFor) {
  const object = job.scene.objects[index], { name } = object;
  /** @param {Json} given */
  const changed = (given) => ({ ...given, ...fieldsFor(given) });
  return withFrames(withScene(job, { objects: job.scene.objects.with(index, changed(object)) }), (frame) =>
    (frame.objects?.[name] ? { ...frame, objects: { ...frame.objects, [name]: changed(frame.objects[name]) } } : frame));
}

/** @type {(object: Json | undefined, change: (value: Json) => Json) => Json | undefined} */
const mapValues = (object, change) =>
  object && Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export const MOST_IDS = 65535;

/**
 * Puts every object in the data channels, with its place plus one as its id.
 * @param {Json} job
 * @param {boolean} partsToo whether the parts that have an id or a material get the ids after those
 * @returns {Json}
 */
export function withOwnIds(job, partsToo = false) {
  let last = job.scene?.objects?.length ?? 0;
  /** @type {(owner: Json, idFor: (part: Json) => number | undefined) => Json} */
  const renumbered = (owner, idFor) => ({
    ...owner, id: undefined, in_data: undefined, parts: mapValues(owner.parts, (part) => ({ ...part, id: idFor(part) })),
  });
  const objects = job.scene?.objects?.map((/** @type {Json} */ object) =>
    renumbered(object, ({ id, material }) => (partsToo && (id || material) && last < MOST_IDS ? ++last : undefined)));
  /** @param {Json} changes which must not gain `parts`, since those would replace the object's */
  const plain = (changes) =>
    Object.fromEntries(Object.entries(renumbered(changes, () => undefined)).filter(([, value]) => value !== undefined));
  return withFrames(withScene(job, { objects }), (frame) => ({ ...frame, objects: mapValues(frame.objects, plain) }));
}

/** A pixel's values take about 130 bytes, which bounds the size that a tab can hold. */
export const MOST_PIXELS = 2560 * 1600;

/**
 * The same picture in at most about this many pixels.
 * @type {(job: Json, pixels: number) => Json}
 */
export function shrunk(job, pixels) {
  const full = sizeOf(job), factor = Math.sqrt(pixels / (full.width * full.height));
  if (factor >= 1) return job;
  const [width, height] = [full.width, full.height].map((side) => Math.max(Math.round(side * factor), 1));
  const sx = width / full.width, sy = height / full.height;
  /** @type {(centre: number | undefined, by: number) => number | undefined} */
  const scaled = (centre, by) => (centre === undefined ? centre : (centre + 0.5) * by - 0.5);
  /** @param {Json} owner the job or a frame */
  const withLens = (owner) => {
    const lens = owner.camera?.intrinsics;
    if (!lens) return owner;
    const intrinsics = { ...lens, fx: lens.fx * sx, fy: lens.fy * sy, cx: scaled(lens.cx, sx), cy: scaled(lens.cy, sy) };
    return { ...owner, camera: { ...owner.camera, intrinsics } };
  };
  const small = withFrames(withLens({ ...job, width, height }), withLens);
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

/** @type {(job: Json, listed: Json) => Json} */
const changesTo = (job, { name }) => job.frames?.[job.only_frame]?.objects?.[name] ?? {};

/**
 * The objects of a job of one frame, as that frame has them.
 * @type {(job: Json) => Json[]}
 */
export const objectsOf = (job) => (job.scene?.objects ?? []).map((/** @type {Json} */ listed) => {
  const change = changesTo(job, listed);
  return {
    ...listed, ...change,
    material: { ...materialOf(job, listed), ...materialOf(job, change) },
    joints: { ...listed.joints, ...change.joints },
  };
});

/** @type {(object: Json, index: number) => string} */
export const nameOf = (object, index) =>
  object.name ?? `${object.model?.split("/").at(-1) ?? object.shape ?? "mesh"} (objects[${index}])`;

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
  objectsOf(job).forEach((object, index) => {
    const listed = job.scene.objects[index], { material } = object;
    const name = nameOf(object, index), path = `scene.objects[${index}]`;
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
