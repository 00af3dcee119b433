/** The daemon's HTTP routes. */

import { readTar } from "../core/tar.js";
import { state, update } from "../state.js";

/** @import {Json} from "../core/job.js" */
/** @import {Problem} from "../state.js" */

const TOKEN_KEY = "deferd token", RENDER = "v1/render?unlisted";
/** The daemon answers a GET at once, however busy its workers are. */
const SILENCE_MS = 4000;

export class Failure extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/**
 * Shows what went wrong, unless it is only that a stale request was dropped.
 * @param {unknown} error
 */
export function report(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  const problem = error instanceof Failure ? error.problem : { code: "viewer", message: String(error) };
  update({ problem, activity: "" });
}

/** @param {string} token */
export const setToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);
export const hasToken = () => Boolean(sessionStorage.getItem(TOKEN_KEY));

/** @param {"offline" | "silent" | "locked"} connection */
function setConnection(connection) {
  if (state.connection !== connection) update({ connection });
}

/** @type {(connection: "offline" | "silent") => never} */
function lose(connection) {
  setConnection(connection);
  throw new Failure({ code: "offline", message: "the server does not answer" });
}

/**
 * For a fetch or a body that fails. Browsers differ in what they throw, so the signal tells why.
 * @param {AbortSignal | null} [signal]
 */
const lostUnless = (signal) => () => {
  signal?.throwIfAborted();
  return lose("offline");
};

/**
 * Browsers log each 4xx as a fault of the page, so this asks for errors with the status 200.
 * @param {string} path
 * @param {RequestInit} [init]
 * @returns {Promise<{response: Response, json?: any}>}
 */
async function request(path, init) {
  // A header's characters are bytes, and no token has control characters, which fetch would throw at.
  const typed = (sessionStorage.getItem(TOKEN_KEY) ?? "").replace(/\p{Cc}/gu, "?");
  const token = String.fromCharCode(...new TextEncoder().encode(typed));
  const headers = { ...init?.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const lost = lostUnless(init?.signal);
  const response = await fetch(`${path}${path.includes("?") ? "&" : "?"}always_ok`, { ...init, headers }).catch(lost);
  const isJson = response.headers.get("Content-Type") === "application/json";
  const json = isJson ? await response.json().catch(lost) : undefined;
  if (json?.code === "unauthorized") setConnection("locked");
  if (json?.type === "error") throw new Failure(json);
  if (!response.ok) lose("offline"); // the words of a proxy, whose server is gone
  return { response, json };
}

/**
 * Asks twice, since the time also runs out while the page is busy or its machine asleep.
 * @param {string} path
 */
export async function getJson(path) {
  for (let tries = 2; tries--; ) {
    const signal = AbortSignal.timeout(SILENCE_MS);
    try {
      return (await request(path, { signal })).json;
    } catch (error) {
      if (error !== signal.reason) throw error;
    }
  }
  return lose("silent");
}

/** @param {string} name */
export const getExample = async (name) => (await fetch(`examples/${encodeURIComponent(name)}`).catch(lostUnless())).text();

/** @type {(hash: string, file: File, signal?: AbortSignal) => Promise<void>} */
export async function putFile(hash, file, signal) {
  await checkReadable(file); // or else fetch would fail as if the server were gone
  await request(`v1/files/${hash}`, { method: "PUT", body: file, signal });
}

/** @param {File} file */
export const checkReadable = (file) => file.slice(0, 1).arrayBuffer().catch(() => {
  throw new Failure({ code: "missing_files", message: `${file.name} has changed or gone since it was dropped; drop it again` });
});

/** @type {(path: string, job: Json, signal?: AbortSignal) => ReturnType<typeof request>} */
const post = (path, job, signal) =>
  request(path, { method: "POST", body: JSON.stringify(job), headers: { Accept: "application/x-tar" }, signal });

/**
 * For a job that the server accepted before. It forgets uploads when it restarts or needs the room.
 * @type {typeof post}
 */
async function postAccepted(path, job, signal) {
  for (const sent = new Set(); ; ) {
    try {
      return await post(path, job, signal);
    } catch (error) {
      const missing = (error instanceof Failure && error.problem.files) || [], { dropped } = state.sources;
      if (!missing.length || missing.some((name) => sent.has(name) || !dropped.has(name) || !job.files[name])) throw error;
      for (const name of missing) {
        sent.add(name);
        await putFile(job.files[name], /** @type {File} */ (dropped.get(name)), signal);
      }
    }
  }
}

/**
 * Asks a question, such as `outline`, about a job's one frame.
 * @type {(question: string, job: Json, signal: AbortSignal, query?: Record<string, number>) => Promise<Json>}
 */
export async function ask(question, { only_frame: frame = 0, ...job }, signal, query = {}) {
  const { json } = await postAccepted(`v1/${question}?${new URLSearchParams({ ...query, frame })}`, job, signal);
  signal.throwIfAborted();
  return json[question];
}

/**
 * Returns as soon as a job has begun to give images, and cancels the rest of it.
 * @param {Json} job
 * @param {AbortSignal} signal
 */
export async function tryOut(job, signal) {
  await (await post(RENDER, job, signal)).response.body?.cancel();
}

/**
 * @param {Json} job
 * @param {AbortSignal} [signal]
 * @returns {Promise<{outputs: {header: Json, file: Uint8Array}[], done: Json}>}
 */
export async function render(job, signal) {
  const body = await (await postAccepted(RENDER, job, signal)).response.arrayBuffer().catch(lostUnless(signal));
  const files = readTar(new Uint8Array(body));
  const { frames, done, error } = JSON.parse(new TextDecoder().decode(files.get("result.json")));
  if (error) throw new Failure(error);
  return { outputs: frames.map((/** @type {Json} */ header) => ({ header, file: files.get(header.file) })), done };
}
