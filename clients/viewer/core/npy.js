/** Reads the NumPy files that the daemon writes. */

/** @import {Raster} from "./raster.js" */

const TYPES = { u1: Uint8Array, u2: Uint16Array, f4: Float32Array };
const HEADER = /'descr': '[<|](u1|u2|f4)', 'fortran_order': False, 'shape': \((\d+), (\d+)(?:, (\d))?\)/;

/**
 * @param {Uint8Array} file aligned to four bytes, as in a tar
 * @returns {Raster} a view into `file`
 */
export function readNpy(file) {
  const start = 10 + file[8] + 256 * file[9];
  const header = HEADER.exec(new TextDecoder().decode(file.subarray(10, start)));
  if (!header) throw new Error("the server sent an array that is not an image");
  const Type = TYPES[/** @type {keyof TYPES} */ (header[1])];
  const [height, width, components] = header.slice(2).map((text) => Number(text ?? 1));
  const count = width * height * components;
  if (start + count * Type.BYTES_PER_ELEMENT !== file.length) {
    throw new Error("the server sent an array of the wrong length");
  }
  const buffer = /** @type {ArrayBuffer} */ (file.buffer);
  return { width, height, components, data: new Type(buffer, file.byteOffset + start, count) };
}
