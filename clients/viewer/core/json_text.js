/** JSON as people edit it: where a fault or a path lies in the text, and how to lay a value out. */

/** @typedef {{start: number, end: number}} Span */
/**
 * A value's place. That of an object's member starts at its key.
 * @typedef {Span & {members?: Map<string, Place>, items?: Place[]}} Place
 */

const DEEPEST = 64, LINE_WIDTH = 76;
const SPACE = /[ \t\r\n]*/y;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

export class JsonFault extends Error {
  /**
   * @param {string} message
   * @param {number} at
   */
  constructor(message, at) {
    super(message);
    this.span = { start: at, end: at + 1 };
  }
}

/** JSON.parse keeps no places, hides duplicate keys, and words its errors in each browser's way. */
class Scanner {
  at = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @param {RegExp} pattern */
  match(pattern) {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  /** @param {string} mark */
  take(mark) {
    this.match(SPACE);
    return this.text[this.at] === mark && ++this.at > 0;
  }

  /** @param {string} what */
  expected(what) {
    const found = this.text[this.at];
    if (found === "/") return new JsonFault('JSON has no comments; use a "comment" field', this.at);
    return new JsonFault(`expected ${what}${found ? "" : ", but the text ends"}`, this.at);
  }

  /** @returns {string} */
  string() {
    const start = this.at;
    try {
      return JSON.parse(this.match(STRING) ?? "");
    } catch {
      throw new JsonFault("this text has a bad escape, a tab, or no closing quote", start);
    }
  }

  /**
   * @param {string} closer
   * @param {() => void} readOne
   */
  commaSeparated(closer, readOne) {
    for (let more = !this.take(closer); more; ) {
      readOne();
      more = this.take(",");
      const comma = this.at - 1, closed = this.take(closer);
      if (more && closed) throw new JsonFault("JSON allows no trailing comma", comma);
      if (!more && !closed) throw this.expected(`a comma or ${closer}`);
    }
  }

  /**
   * @param {Map<string, Place>} members
   * @param {number} depth
   */
  member(members, depth) {
    const start = this.at;
    if (this.text[start] !== '"') throw this.expected("a key in double quotes");
    const key = this.string();
    if (members.has(key)) throw new JsonFault(`the key ${JSON.stringify(key)} is here twice`, start);
    if (!this.take(":")) throw this.expected("a colon");
    members.set(key, { ...this.value(depth + 1), start });
  }

  /**
   * @param {number} depth
   * @returns {Place}
   */
  value(depth) {
    this.match(SPACE);
    /** @type {Place} */
    const place = { start: this.at, end: 0 };
    if (depth > DEEPEST) throw new JsonFault(`this is nested more than ${DEEPEST} deep`, this.at);
    if (this.take("{")) {
      const members = (place.members = new Map());
      this.commaSeparated("}", () => this.member(members, depth));
    } else if (this.take("[")) {
      const items = (place.items = /** @type {Place[]} */ ([]));
      this.commaSeparated("]", () => items.push(this.value(depth + 1)));
    } else if (this.text[this.at] === '"') {
      this.string();
    } else if (!this.match(SCALAR)) {
      throw this.expected("a value");
    }
    place.end = this.at;
    return place;
  }
}

/**
 * @param {string} text
 * @throws {JsonFault}
 */
export function scanJson(text) {
  const scanner = new Scanner(text);
  const root = scanner.value(0);
  scanner.match(SPACE);
  if (scanner.at < text.length) throw scanner.expected("nothing after the job");
  return root;
}

/**
 * Names may hold dots and brackets, so keys are tried against the path and the best fit wins.
 * @param {Place} place
 * @param {string} rest
 * @returns {{place: Place, unmatched: number}}
 */
function descend(place, rest) {
  const index = /^\[(\d+)\]/.exec(rest), item = index && place.items?.[Number(index[1])];
  if (item) return descend(item, rest.slice(index[0].length));
  let best = { place, unmatched: rest.length };
  for (const [key, member] of place.members ?? []) {
    for (const step of [`.${key}`, `[${JSON.stringify(key)}]`]) {
      const head = rest.slice(0, step.length), tail = rest.slice(step.length);
      if (head.toLowerCase() !== step.toLowerCase() || !/^($|[.[])/.test(tail)) continue;
      const found = descend(member, tail);
      if (found.unmatched < best.unmatched + Number(head === step)) best = found;
    }
  }
  return best;
}

/**
 * @param {string} text valid JSON
 * @param {string} path such as `scene.objects[0].position`
 * @returns {Span | null} the deepest part of the path that the text has
 */
export function findPath(text, path) {
  const root = scanJson(text), { place } = descend(root, `.${path}`);
  return place === root ? null : { start: place.start, end: place.end };
}

/**
 * @param {string} text
 * @param {number} at
 */
export function lineAndColumn(text, at) {
  const lines = text.slice(0, at).split("\n");
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

/**
 * Indents only what does not fit on a line.
 * @param {unknown} value
 * @param {(scalar: unknown) => string} spell
 * @returns {string}
 */
export function formatJson(value, spell = JSON.stringify, indent = "") {
  if (typeof value !== "object" || value === null) return spell(value);
  const inner = `${indent}  `, isList = Array.isArray(value);
  const parts = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => (isList ? "" : `${spell(key)}: `) + formatJson(item, spell, inner));
  const [open, close] = isList ? "[]" : "{}", line = parts.join(", ");
  const fits = indent.length + line.length <= LINE_WIDTH && !line.includes("\n");
  if (fits || (isList && typeof value[0] === "number")) return open + line + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
