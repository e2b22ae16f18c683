// Marking terms in a text. The server's spans count code points, so texts are cut as arrays of them.

import { counted, element } from "./dom.js";

/**
 * @typedef {[start: number, end: number]} Span
 * @typedef {"source" | "target"} Side
 * @typedef {{kind: string, message: string}} Notice
 * @typedef {{source: string, target: string, status: string, source_span: Span, target_span: Span | null}} Term
 */

const STATUSES = ["placed", "doubtful", "missing", "forbidden"];

/** @type {(text: string, span: Span) => string} */
export const cut = (text, span) => Array.from(text).slice(...span).join("");

/**
 * The text in pieces, those of terms as marks. Each piece comes with the index of the other span that holds it.
 * @param {string} text
 * @param {Term[]} terms
 * @param {Side} side
 * @param {Span[]} spans
 * @returns {Generator<[HTMLElement, number | undefined]>}
 */
export function* pieces(text, terms, side, spans) {
  const characters = Array.from(text);
  /** @type {(number | undefined)[]} */
  const indices = Array.from({ length: characters.length });
  /** @type {(Term | undefined)[]} */
  const marks = Array.from({ length: characters.length });
  spans.forEach((span, index) => indices.fill(index, ...span));
  for (const term of terms) marks.fill(term, ...(term[`${side}_span`] ?? [0, 0]));
  for (let start = 0, end = 0; start < characters.length; start = end) {
    while (end < characters.length && indices[end] === indices[start] && marks[end] === marks[start]) end++;
    const term = marks[start];
    const piece = element(term ? "mark" : "span", {}, [characters.slice(start, end).join("")]);
    if (term) Object.assign(piece, { className: term.status, title: `${term.source} → ${term.target}: ${term.status}` });
    yield [piece, indices[start]];
  }
}

/** @param {Record<string, number>} counts By status. */
export function termBadges(counts) {
  const present = STATUSES.filter((status) => counts[status]);
  return present.map((status) => element("span", { className: status }, [`${counted(counts[status], "term")} ${status}`]));
}
