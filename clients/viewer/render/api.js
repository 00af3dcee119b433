/** The daemon's HTTP routes. */

import { readTar } from "../core/tar.js";
import { state, update } from "../state.js";

/** @import {Json} from "../core/job.js" */
/** @import {Problem} from "../state.js" */

const TOKEN_KEY = "deferd token";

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

/** @param {"offline" | "locked"} connection */
function setConnection(connection) {
  if (state.connection !== connection) update({ connection });
}

/**
 * @param {unknown} error of fetch or of a body
 * @returns {never}
 */
function lost(error) {
  if (!(error instanceof TypeError)) throw error;
  setConnection("offline");
  throw new Failure({ code: "offline", message: "the server does not answer" });
}

/**
 * Browsers log each 4xx as a fault of the page, so this asks for errors with the status 200.
 * @param {string} path
 * @param {RequestInit} [init]
 * @returns {Promise<{response: Response, json?: any}>}
 */
async function request(path, init) {
  // A header's characters are bytes.
  const token = String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem(TOKEN_KEY) ?? ""));
  const headers = { ...init?.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`${path}${path.includes("?") ? "&" : "?"}always_ok`, { ...init, headers }).catch(lost);
  const isJson = response.headers.get("Content-Type") === "application/json";
  const json = isJson ? await response.json().catch(lost) : undefined;
  if (json?.code === "unauthorized") setConnection("locked");
  if (json?.type === "error") throw new Failure(json);
  if (!response.ok) lost(new TypeError()); // the words of a proxy, whose server is gone
  return { response, json };
}

/** @param {string} path */
export const getJson = async (path) => (await request(path)).json;

/** @param {string} name */
export const getExample = async (name) => (await fetch(`examples/${encodeURIComponent(name)}`).catch(lost)).text();

/** @type {(hash: string, file: Blob, signal: AbortSignal) => Promise<unknown>} */
export const putFile = (hash, file, signal) => request(`v1/files/${hash}`, { method: "PUT", body: file, signal });

/**
 * @param {unknown} job
 * @param {AbortSignal} [signal]
 */
async function post(job, signal) {
  const headers = { Accept: "application/x-tar" };
  return (await request("v1/render?unlisted", { method: "POST", body: JSON.stringify(job), headers, signal })).response;
}

/**
 * Returns as soon as a job has begun to give images, and cancels the rest of it.
 * @param {Json} job
 * @param {AbortSignal} signal
 */
export async function tryOut(job, signal) {
  await (await post(job, signal)).body?.cancel();
}

/**
 * @param {Json} job
 * @param {AbortSignal} [signal]
 * @returns {Promise<{outputs: {header: Json, file: Uint8Array}[], done: Json}>}
 */
export async function render(job, signal) {
  const body = await (await post(job, signal)).arrayBuffer().catch(lost);
  const files = readTar(new Uint8Array(body));
  const { frames, done, error } = JSON.parse(new TextDecoder().decode(files.get("result.json")));
  if (error) throw new Failure(error);
  return { outputs: frames.map((/** @type {Json} */ header) => ({ header, file: files.get(header.file) })), done };
}
