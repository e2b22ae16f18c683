// Edits on their way to the server. Each stays in the browser's storage until the server has it on disk, and any tab
// sends what it finds there. The server knows an edit that comes twice, and keeps a text that another replaces unseen.

import { ApiError, call, patiently } from "./api.js";
import { messageOf } from "./dom.js";
import { store, stored, storedKeys } from "./storage.js";

/**
 * @typedef {{text: string, confirmed: boolean, revision: number, discarded: string[]}} Change
 * @typedef {{key: string, number: number, fields: Change & {editor: string, serial: number}}} Edit
 */

const PREFIX = "edit ";
const TYPING_PAUSE = 200; // milliseconds
const PAUSE_AFTER_FAILURE = 2000;
const EDITOR = crypto.getRandomValues(new Uint32Array(3)).join("-"); // this tab, until it is reloaded

/** @type {Map<string, Edit>} */
const waiting = new Map();
/** @type {Map<string, string>} Why a document's edits were not taken, by its key. */
const failures = new Map();
/** @type {Promise<unknown>} */
let sending = Promise.resolve();
let timer = 0;
let serial = 0;
let isStored = true;

/** Tells "change". Once an edit is saved, the event's detail has the document's key and the checked segments. */
export const outbox = new EventTarget();

/** @type {(key: string, number: number) => string} */
const nameOf = (key, number) => `${PREFIX}${key} ${number} ${EDITOR}`;

/** @type {(key: string, number: number) => Change | undefined} */
export const unsavedChange = (key, number) => waiting.get(nameOf(key, number))?.fields;

/** @param {string} key */
export function unsaved(key) {
  const count = [...waiting.values()].filter((edit) => edit.key === key).length;
  return { count, isStored, failure: count ? failures.get(key) : undefined };
}

/** @param {number} milliseconds */
function sendSoon(milliseconds) {
  timer ||= setTimeout(sendEdits, milliseconds);
}

/**
 * @param {string} key
 * @param {number} number
 * @param {Change} change
 */
export function queueEdit(key, number, change) {
  const earlier = unsavedChange(key, number);
  const discarded = [...(earlier?.discarded ?? []), ...change.discarded];
  const revision = earlier?.revision ?? change.revision; // what has come since was never shown
  serial = Math.max(serial + 1, Date.now());
  const edit = { key, number, fields: { ...change, discarded, revision, editor: EDITOR, serial } };
  waiting.set(nameOf(key, number), edit);
  isStored = store(nameOf(key, number), edit);
  outbox.dispatchEvent(new CustomEvent("change"));
  sendSoon(TYPING_PAUSE);
}

/** @param {string} name */
async function sendEdit(name) {
  let edit = waiting.get(name);
  if (!edit) return;
  const { key, number } = edit;
  let detail;
  try {
    const { segments } = await patiently((signal) => {
      edit = waiting.get(name) ?? edit; // typing goes on while the server is away
      return call("PUT", `documents/${key}/segments/${number}`, edit?.fields, signal);
    });
    if (waiting.get(name) === edit) waiting.delete(name);
    if (stored(name)?.fields.serial === edit.fields.serial) store(name, undefined);
    failures.delete(key);
    detail = { key, segments };
  } catch (error) {
    failures.set(key, messageOf(error));
    if (!(error instanceof ApiError && error.status < 500)) sendSoon(PAUSE_AFTER_FAILURE);
  }
  outbox.dispatchEvent(new CustomEvent("change", { detail }));
}

export function sendEdits() {
  clearTimeout(timer);
  timer = 0;
  for (const name of storedKeys(PREFIX)) {
    const edit = stored(name);
    if (edit && !name.endsWith(EDITOR)) waiting.set(name, edit);
  }
  return (sending = sending.then(async () => {
    const oldestFirst = [...waiting].sort(([, one], [, other]) => one.fields.serial - other.fields.serial);
    for (const [name] of oldestFirst) await sendEdit(name);
  }));
}

/**
 * Resolves once the server has every edit of the document.
 * @param {string} key
 */
export async function saveEdits(key) {
  do await sendEdits();
  while (unsaved(key).count && !unsaved(key).failure);
  if (unsaved(key).count) throw new Error(`An edit is not saved: ${unsaved(key).failure}`);
}

/** @param {string} key */
export function dropEdits(key) {
  for (const name of storedKeys(PREFIX + key)) store(name, undefined);
  for (const [name, edit] of waiting) if (edit.key === key) waiting.delete(name);
}

addEventListener("beforeunload", (event) => waiting.size && !isStored && event.preventDefault());
