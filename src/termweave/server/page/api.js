// Calls to the server. Addresses are relative, so the page also works under a proxy's path.

import { answers, reportAway, reportBack, whenBack } from "./connection.js";
import { byId, pause } from "./dom.js";
import { store, stored } from "./storage.js";

const SUSPICIOUS_SILENCE = 4000; // milliseconds without an answer, after which the server's health is asked for
const FIRST_PATIENCE = 30_000;
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 5000;
const FROM_A_PROXY = [502, 503, 504];
const TOO_BUSY = 429;

export class ApiError extends Error {
  /**
   * @param {number} status 0 where no answer came.
   * @param {any} body
   */
  constructor(status, body = {}) {
    super(body?.message ?? (status ? `The server answered ${status}.` : "The server can’t be reached."));
    this.status = status;
    this.body = body;
  }
}

/** @type {Promise<void> | null} */
let asking = null;

/** @param {boolean} wasWrong */
function askForKey(wasWrong) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("key-dialog"));
  const field = /** @type {HTMLInputElement} */ (byId("key"));
  asking ??= new Promise((resolve) => {
    byId("key-error").textContent = wasWrong ? "That key is wrong." : "";
    field.value = "";
    dialog.onclose = () => {
      store("key", field.validity.valid ? field.value.trim() : "", "sessionStorage");
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/**
 * The whole answer. A slow one is waited for as long as the server shows other signs of life.
 * @param {string} url
 * @param {RequestInit} options
 */
async function fetchWatched(url, options) {
  const silence = new AbortController();
  const watch = setInterval(async () => (await answers()) || silence.abort(), SUSPICIOUS_SILENCE);
  const signal = options.signal ? AbortSignal.any([silence.signal, options.signal]) : silence.signal;
  try {
    const response = await fetch(url, { ...options, signal });
    await response.clone().arrayBuffer(); // a connection can also break in the middle of a body
    const isOwn = response.headers.get("Content-Type") === "application/json"; // of a model's endpoint that fails
    if (isOwn || !FROM_A_PROXY.includes(response.status)) {
      reportBack();
      return response;
    }
  } catch (error) {
    if (options.signal?.aborted) throw error;
  } finally {
    clearInterval(watch);
  }
  reportAway();
  throw new ApiError(0);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function send(path, options = {}) {
  const key = stored("key", "sessionStorage");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetchWatched(`api/v1/${path}`, { ...options, headers });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  if (!response.headers.has("WWW-Authenticate")) throw new ApiError(response.status, body);
  if (key === stored("key", "sessionStorage")) await askForKey(Boolean(key));
  return send(path, options);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [fields]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, path, fields, signal) {
  // A cut can leave half of a surrogate pair, which the server would refuse.
  const body = JSON.stringify(fields, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const response = await send(path, { method, headers: { "Content-Type": "application/json" }, body, signal });
  return response.status === 204 ? undefined : response.json();
}

/** @type {(path: string, signal?: AbortSignal) => Promise<any>} */
export const get = (path, signal) => call("GET", path, undefined, signal);

/** @type {(path: string, fields: object, signal?: AbortSignal) => Promise<any>} */
export const post = (path, fields, signal) => call("POST", path, fields, signal);

/**
 * @param {string} path
 * @param {Record<string, string | Blob | string[]>} fields
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function upload(path, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) for (const one of [value].flat()) body.append(name, one);
  const response = await send(path, { method: "POST", body, signal });
  return { ...(await response.json()), warning: response.headers.get("Termweave-Warning") };
}

/**
 * Repeats a call, which must be harmless to repeat, while the server is away or too busy.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} attempt Its signal ends one that hangs. The next gets twice the time.
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function patiently(attempt, signal) {
  for (let wait = FIRST_PAUSE, patience = FIRST_PATIENCE; ; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
    const hung = new AbortController();
    const timer = setTimeout(() => hung.abort(), patience);
    try {
      return await attempt(signal ? AbortSignal.any([signal, hung.signal]) : hung.signal);
    } catch (error) {
      const isPassing = error instanceof ApiError ? [0, TOO_BUSY].includes(error.status) : hung.signal.aborted;
      if (!isPassing) throw error;
      if (hung.signal.aborted) patience *= 2;
    } finally {
      clearTimeout(timer);
    }
    await Promise.all([whenBack(), pause(wait)]);
    signal?.throwIfAborted();
  }
}
