// The list of files. The server holds them, and the browser remembers their keys.

import { ApiError, call, get, patiently, send, upload } from "./api.js";
import { byId, counted, element, messageOf, pause, save, setText } from "./dom.js";
import { pairName } from "./languages.js";
import { termBadges } from "./marks.js";
import { dropEdits, saveEdits } from "./outbox.js";
import { store, stored, storedKeys } from "./storage.js";

/** @import { Pair } from "./languages.js" */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string} source
 * @property {string} target
 * @property {string} expires
 * @property {"queued" | "translating" | "done" | "error"} status
 * @property {number} characters
 * @property {number} progress
 * @property {Outcome} outcome
 * @property {{segments: number, confirmed: number, with_warnings: number} | null} review
 *
 * @typedef {object} Outcome
 * @property {string | null} error
 * @property {Record<string, number>} terms
 * @property {string[]} doubtful_terms
 * @property {{kind: string, message: string}[]} warnings
 */

const PREFIX = "document "; // each has a record of its own, so that two tabs never write the same one
const POLL = 500; // milliseconds
const POLL_AFTER_FAILURE = 2000;
const NAMED_TERMS = 8;

/** @type {Map<string, Item>} */
const items = new Map();

/** @param {string} time */
export const dayOf = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "long" });

/**
 * @param {string} key
 * @param {string} name
 */
export function remember(key, name) {
  if (!stored(PREFIX + key)) store(PREFIX + key, { name, added: Date.now() });
}

/**
 * With every edit so far.
 * @param {string} key
 * @param {string} language
 */
export async function download(key, language) {
  await saveEdits(key);
  const response = await patiently((signal) => send(`documents/${key}/result`, { signal }));
  const name = decodeURIComponent(response.headers.get("Content-Disposition")?.split("''")[1] ?? "");
  save(await response.blob(), name.replace(/(\.[^.]*)?$/, `.${language}$1`));
}

class Item {
  key = "";
  /** @type {Job | undefined} */
  job;
  work = new AbortController();
  facts = element("p", { className: "faint" });
  badges = element("p", { className: "badges" });
  failure = element("p", { className: "alarm", role: "alert" });

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.progress = element("progress", { ariaLabel: `Translating ${name}` });
    this.review = element("a", { className: "button primary", hidden: true, ariaLabel: `Review ${name}` }, ["Review"]);
    this.download = element("button", { type: "button", hidden: true, ariaLabel: `Download ${name}` }, ["Download"]);
    this.download.onclick = () => this.attempt(() => download(this.key, this.job?.target ?? ""));
    const remove = element("button", { type: "button", ariaLabel: `Remove ${name}` }, ["✕"]);
    remove.onclick = () => this.attempt(() => this.remove());
    this.status = element("span", { className: "unseen", role: "status" });
    const title = element("strong", { dir: "auto" }, [name]);
    this.element = element("li", {}, [
      element("div", {}, [title, this.facts, this.badges, this.failure, this.status]),
      element("span", { className: "buttons" }, [this.progress, this.review, this.download, remove]),
    ]);
    byId("jobs").prepend(this.element);
  }

  /** @param {() => Promise<void>} action */
  async attempt(action) {
    this.failure.textContent = "";
    await action().catch((error) => (this.failure.textContent = messageOf(error)));
  }

  /** @param {string} key */
  async watch(key) {
    items.set((this.key = key), this);
    this.work.abort();
    const { signal } = (this.work = new AbortController());
    while (!signal.aborted) {
      try {
        /** @type {Job} */
        const job = await patiently((attempt) => get(`documents/${key}`, attempt), signal);
        this.draw(job);
        if (job.status === "done" || job.status === "error") return;
        await pause(POLL);
      } catch (error) {
        if (signal.aborted) return;
        if (isGone(error)) return this.fail("It is no longer on the server: it has expired, or was removed.");
        setText(this.failure, `${messageOf(error)} Trying again…`);
        await pause(POLL_AFTER_FAILURE);
      }
    }
  }

  /** @param {string} message */
  fail(message) {
    this.job = undefined;
    this.progress.hidden = this.review.hidden = this.download.hidden = true;
    this.badges.replaceChildren();
    this.facts.textContent = "";
    setText(this.failure, message);
  }

  /** @param {Job} job */
  draw(job) {
    if (job.outcome.error) return this.fail(job.outcome.error);
    const isDone = job.status === "done";
    if (isDone && this.job && this.job.status !== "done") this.status.textContent = `${job.name} is translated.`;
    this.job = job;
    this.progress.hidden = isDone;
    if (job.progress) this.progress.value = job.progress;
    this.download.hidden = !isDone;
    this.review.hidden = !job.review?.segments;
    this.review.href = `#review=${this.key}`;
    setText(this.facts, [pairName(job), ...facts(job)].join(" · "));
    setText(this.failure, job.outcome.warnings.find(({ kind }) => kind === "encoding")?.message ?? "");
    const { terms, doubtful_terms: doubtful } = job.outcome;
    const named = doubtful.slice(0, NAMED_TERMS).join(", ") + (doubtful.length > NAMED_TERMS ? ", …" : "");
    const badges = termBadges(terms);
    this.badges.replaceChildren(...(badges.length ? ["As first translated: ", ...badges, named && `Doubtful: ${named}`] : []));
  }

  async remove() {
    const question = `Remove ${this.name} from the server, with all its corrections?`;
    if (this.job?.review?.segments && !confirm(question)) return;
    if (this.key) {
      await call("DELETE", `documents/${this.key}`).catch((error) => isGone(error) || Promise.reject(error));
      store(PREFIX + this.key, undefined);
      dropEdits(this.key);
    }
    this.leave();
    byId("document-choose").focus();
  }

  leave() {
    this.work.abort();
    this.element.remove();
    items.delete(this.key);
  }
}

/** @param {unknown} error */
const isGone = (error) => error instanceof ApiError && error.status === 404;

/** @param {Job} job */
function facts({ status, progress, characters, review, expires }) {
  if (status !== "done") return [status === "queued" ? "waiting for its turn" : `${Math.floor(100 * progress)}% translated`];
  const found = characters ? [] : [review?.segments ? "it was translated already" : "there was nothing to translate"];
  if (review?.segments) found.push(`${review.confirmed.toLocaleString("en")} of ${counted(review.segments, "segment")} confirmed`);
  if (review?.with_warnings) found.push(`${review.with_warnings.toLocaleString("en")} with warnings`);
  return [...found, `kept until ${dayOf(expires)}`];
}

/**
 * @param {File} file
 * @param {Pair} pair
 * @param {Promise<string[]>} glossaries
 */
export async function translateFile(file, pair, glossaries) {
  const item = new Item(file.name);
  item.facts.textContent = `${pairName(pair)} · sending`;
  item.element.scrollIntoView({ block: "nearest" });
  try {
    const fields = { ...pair, glossary_ids: await glossaries, review: "true", file };
    await file.slice(0, 1).arrayBuffer(); // sending a folder, or a file that is gone, would look like an absent server
    const { signal } = item.work;
    const { key } = await patiently(() => upload("documents", fields, signal), signal);
    remember(key, file.name);
    item.watch(key);
  } catch (error) {
    item.fail(messageOf(error));
  }
}

/** @param {string} [reviewed] The key of the document that has just been closed. */
export function showDocuments(reviewed) {
  const keys = storedKeys(PREFIX).map((name) => name.slice(PREFIX.length));
  for (const [key, item] of items) if (!keys.includes(key)) item.leave();
  const records = keys.map((key) => ({ ...stored(PREFIX + key), key })).sort((one, other) => one.added - other.added);
  for (const { key, name } of records) (items.get(key) ?? new Item(name)).watch(key);
  if (reviewed) items.get(reviewed)?.review.focus();
}

export function setUpDocuments() {
  addEventListener("storage", (event) => event.key?.startsWith(PREFIX) && showDocuments());
  document.addEventListener("visibilitychange", () => document.hidden || byId("home").hidden || showDocuments());
}
