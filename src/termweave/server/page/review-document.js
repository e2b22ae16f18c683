// A document in review: the server's segments, with this tab's unsaved edits laid over them.

import { call, get, patiently, post } from "./api.js";
import { addEntry } from "./glossary.js";
import { queueEdit, saveEdits, unsavedChange } from "./outbox.js";
import { movedTerms } from "./review-row.js";

/** @import { Job } from "./documents.js" */
/** @import { Segment } from "./review-row.js" */

const MOST_GLOSSARIES = 5;

export class ReviewDocument {
  /** @type {Segment[]} */
  #segments = [];
  #revision = 0;
  #closed;
  #onChange;
  expires = "";
  /** @type {string[]} */
  glossaries = [];

  /**
   * @param {string} key
   * @param {Job} job
   * @param {AbortSignal} closed
   * @param {(numbers: number[]) => void} onChange
   */
  constructor(key, job, closed, onChange) {
    this.key = key;
    this.name = job.name;
    this.pair = { source: job.source, target: job.target };
    this.#closed = closed;
    this.#onChange = onChange;
  }

  /**
   * @param {number} number
   * @returns {Segment}
   */
  segment(number) {
    const saved = this.#segments[number - 1];
    const change = unsavedChange(this.key, number);
    if (!change) return saved;
    const { text, confirmed, discarded } = change;
    const state = confirmed ? "confirmed" : text === saved.machine ? "machine" : "edited";
    const rivals = saved.rivals.filter((rival) => !discarded.includes(rival));
    return { ...saved, text, state, rivals, terms: movedTerms(saved, text), outdated: saved.outdated && !confirmed };
  }

  get segments() {
    return this.#segments.map(({ number }) => this.segment(number));
  }

  /**
   * @param {number} number
   * @param {string} text
   * @param {boolean} confirmed
   * @param {string[]} discarded
   */
  edit(number, text, confirmed, discarded = []) {
    queueEdit(this.key, number, { text, confirmed, discarded, revision: this.#segments[number - 1].revision });
    this.#onChange([number]);
  }

  /** @param {Segment[]} segments From the server, whose answers may overtake one another. */
  take(segments) {
    for (const segment of segments) {
      const known = this.#segments[segment.number - 1];
      if (!known || known.revision < segment.revision) this.#segments[segment.number - 1] = segment;
    }
    this.#onChange(segments.map(({ number }) => number));
  }

  /** Fetches what other windows, or the glossary, have changed. Tells whether there was anything. */
  async refresh() {
    const path = `documents/${this.key}/segments?since=${this.#revision}`;
    const { revision, expires, glossary_ids, segments } = await patiently((signal) => get(path, signal), this.#closed);
    this.#closed.throwIfAborted();
    [this.#revision, this.expires, this.glossaries] = [Math.max(revision, this.#revision), expires, glossary_ids];
    this.take(segments);
    return segments.length > 0;
  }

  /**
   * @param {string} source
   * @param {string} target
   */
  async addTerm(source, target) {
    const id = await addEntry(this.pair, { source, targets: [target], forbidden: [] }, this.glossaries[0]);
    await this.useGlossaries([...new Set([id, ...this.glossaries])].slice(0, MOST_GLOSSARIES));
  }

  /** @param {string[]} ids */
  async useGlossaries(ids) {
    await patiently((signal) => call("PUT", `documents/${this.key}/glossaries`, { glossary_ids: ids }, signal));
    await this.refresh();
  }

  async translateAgain() {
    await saveEdits(this.key);
    for (let remaining = 1; remaining; ) {
      ({ remaining } = await patiently((signal) => post(`documents/${this.key}/translate-again`, {}, signal), this.#closed));
      await this.refresh();
    }
  }
}
