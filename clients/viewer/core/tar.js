/** Reads the archives that the daemon sends: plain files, with short names. */

const BLOCK = 512;

/** @param {Uint8Array} field */
function fieldText(field) {
  const end = field.indexOf(0);
  return new TextDecoder().decode(end < 0 ? field : field.subarray(0, end));
}

/**
 * @param {Uint8Array} archive
 * @returns {Map<string, Uint8Array>} views into `archive`, by file name
 */
export function readTar(archive) {
  const files = new Map();
  for (let at = 0; at + BLOCK <= archive.length; ) {
    if (archive[at] === 0) return files;
    const size = parseInt(fieldText(archive.subarray(at + 124, at + 136)), 8);
    const start = at + BLOCK;
    if (!(size >= 0 && start + size <= archive.length)) break;
    files.set(fieldText(archive.subarray(at, at + 100)), archive.subarray(start, start + size));
    at = start + Math.ceil(size / BLOCK) * BLOCK;
  }
  throw new Error("the server's reply is cut short");
}
