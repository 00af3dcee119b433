/** Archives of plain files. Those that the daemon sends have short names. */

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

/** @type {(name: string, content: Blob, type: string) => BlobPart[]} */
function entry(name, content, type) {
  const header = new Uint8Array(BLOCK), encoder = new TextEncoder();
  /** @type {(at: number, text: string) => void} */
  const put = (at, text) => header.set(encoder.encode(text).subarray(0, 100), at);
  /** @type {(value: number, digits: number) => string} */
  const octal = (value, digits) => value.toString(8).padStart(digits, "0");
  put(0, name);
  put(100, ["0000644", "0000000", "0000000", octal(content.size, 11), octal(Math.floor(Date.now() / 1000), 11), `        ${type}`].join("\0"));
  put(257, "ustar\x0000");
  put(148, `${octal(header.reduce((sum, byte) => sum + byte, 0), 6)}\0`);
  return [header, content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}

/**
 * A pax record, whose length counts its own digits, holds a name of any length and alphabet.
 * @param {string} name
 */
function pathRecord(name) {
  const rest = new Blob([` path=${name}\n`]), digits = String(rest.size + String(rest.size).length).length;
  return new Blob([String(rest.size + digits), rest]);
}

/**
 * @param {Map<string, Blob>} files by path; they are not read until the archive is
 * @returns {Blob}
 */
export const writeTar = (files) => new Blob([
  ...[...files].flatMap(([name, content]) => [...entry("PaxHeader", pathRecord(name), "x"), ...entry(name, content, "0")]),
  new Uint8Array(2 * BLOCK),
], { type: "application/x-tar" });
