// The two texts, with their terms marked and each word linked to its counterparts.

import { byId, element } from "./dom.js";
import { hideHeatMap, isPinned, setUpHeatMap, showHeatMap } from "./heat-map.js";
import { cut, pieces } from "./marks.js";

/** @import { Pair } from "./languages.js" */
/** @import { Notice, Side, Span, Term } from "./marks.js" */

/**
 * @typedef {object} Result
 * @property {string} text
 * @property {Span[]} source_words
 * @property {Span[]} words
 * @property {[number, number][]} alignment
 * @property {{source_span: Span, target_span: Span}[]} sentences
 * @property {Term[]} terms
 * @property {Notice[]} warnings
 *
 * @typedef {{text: string, result?: Result, stale?: boolean, drawn?: Record<Side, HTMLElement>}} Line
 * @typedef {{line: number, side: Side, word: number}} Place
 */

const DWELL = 150; // milliseconds on a word before its heat map is shown
/** @type {Side[]} */
const SIDES = ["source", "target"];
const PANES = { source: byId("mirror"), target: byId("target") };
const editor = /** @type {HTMLTextAreaElement} */ (byId("source"));

/** @type {Line[]} */
let lines = [];
/** @type {Pair | undefined} */
let pair;
/** @type {Place | null} */
let current = null; // the word that a click or the arrow keys have chosen
/** @type {Place | null} */
let pointed = null;
let dwelling = 0;

/** @type {(result: Result, side: Side) => Span[]} */
const wordsOf = (result, side) => (side === "source" ? result.source_words : result.words);
/** @type {(line: Line, side: Side) => string} */
const textOf = (line, side) => (side === "source" ? line.text : (line.result?.text ?? ""));
/** @type {(line: Line | undefined) => Result | undefined} */
const freshResult = (line) => (line?.stale ? undefined : line?.result);
/** @type {(one: Place | null, other: Place | null) => boolean} */
const isSame = (one, other) => one?.line === other?.line && one?.side === other?.side && one?.word === other?.word;

/** @type {(result: Result, place: Place) => number[]} */
function counterparts(result, { side, word }) {
  const own = SIDES.indexOf(side);
  return result.alignment.filter((link) => link[own] === word).map((link) => link[1 - own]);
}

/** @type {(line: Line, side: Side) => HTMLElement} */
function drawLine(line, side) {
  const result = freshResult(line);
  if (!result) return element("span", { className: "stale" }, [textOf(line, side)]);
  const drawn = element("span");
  for (const [piece, word] of pieces(textOf(line, side), result.terms, side, wordsOf(result, side))) {
    if (word !== undefined) piece.dataset.word = String(word);
    drawn.append(piece);
  }
  return drawn;
}

/**
 * @param {Line[]} newLines
 * @param {Pair | undefined} newPair
 */
export function drawLines(newLines, newPair) {
  if (newLines !== lines) choose(null); // the text has changed
  [lines, pair] = [newLines, newPair];
  for (const side of SIDES) {
    const drawn = document.createDocumentFragment();
    lines.forEach((line, index) => {
      line.drawn ??= { source: drawLine(line, "source"), target: drawLine(line, "target") };
      line.drawn[side].dataset.line = String(index);
      drawn.append(index ? "\n" : "", line.drawn[side]);
    });
    PANES[side].replaceChildren(drawn);
  }
}

/** @type {(line: number, side: Side, word: number) => Element[]} */
const piecesOf = (line, side, word) => [...(lines[line].drawn?.[side].querySelectorAll(`[data-word="${word}"]`) ?? [])];

/** @param {Place | null} place */
function light(place) {
  for (const piece of document.querySelectorAll("#translator .lit")) piece.classList.remove("lit");
  const result = place && freshResult(lines[place.line]);
  if (!place || !result) return;
  for (const side of SIDES) {
    const words = side === place.side ? [place.word] : counterparts(result, place);
    for (const piece of words.flatMap((word) => piecesOf(place.line, side, word))) piece.classList.add("lit");
  }
}

/**
 * The heat map of the sentence in which the server translated this word.
 * @param {Place | null} place
 * @param {boolean} pinned
 */
function showSentence(place, pinned) {
  clearTimeout(dwelling);
  const result = place && freshResult(lines[place.line]);
  if (!place || !result?.alignment.length || !pair) return hideHeatMap(); // not every model aligns
  const { line, side, word } = place;
  const words = wordsOf(result, side);
  const overlap = (/** @type {Span} */ one, /** @type {Span} */ other) => one[0] < other[1] && other[0] < one[1];
  const sentence = result.sentences.find((one) => overlap(one[`${side}_span`], words[word]));
  if (!sentence) return hideHeatMap();
  const index = word - words.findIndex((one) => overlap(one, sentence[`${side}_span`]));
  const texts = { text: cut(lines[line].text, sentence.source_span), translation: cut(result.text, sentence.target_span) };
  showHeatMap({ ...pair, ...texts }, { side, index, piece: piecesOf(line, side, word)[0] }, pinned);
}

/** @param {Place | null} place A word of the translation. */
function choose(place) {
  current = pointed = place;
  const result = place && freshResult(lines[place.line]);
  if (place && result) {
    piecesOf(place.line, "target", place.word)[0].scrollIntoView({ block: "nearest" });
    const others = counterparts(result, place).map((word) => cut(lines[place.line].text, result.source_words[word]));
    byId("counterpart").textContent = `${cut(result.text, result.words[place.word])}: ${others.join(" ") || "no counterpart"}`;
  }
  light(place);
  showSentence(place, true);
}

/** @param {Place | null} place */
function point(place) {
  clearTimeout(dwelling);
  pointed = place;
  if (!place && isPinned()) return light(current);
  light(place);
  dwelling = setTimeout(showSentence, DWELL, place, isPinned() && isSame(place, current));
}

/**
 * The mirror is under the text area, so it is found by position and not as an event's target.
 * @param {MouseEvent} event
 * @returns {Place | null}
 */
function wordAtPointer({ clientX, clientY }) {
  const piece = document.elementsFromPoint(clientX, clientY).find((found) => found.hasAttribute("data-word"));
  if (!(piece instanceof HTMLElement)) return null;
  const side = PANES.source.contains(piece) ? "source" : "target";
  return { line: Number(piece.parentElement?.dataset.line), side, word: Number(piece.dataset.word) };
}

/** @returns {Place | null} */
function wordAtCaret() {
  const before = editor.value.slice(0, editor.selectionStart).split("\n");
  const line = before.length - 1;
  const offset = Array.from(before[line]).length;
  const word = freshResult(lines[line])?.source_words.findLastIndex(([start]) => start <= offset) ?? -1;
  return word < 0 ? null : { line, side: "source", word };
}

/** @param {KeyboardEvent} event */
function stepThroughTarget(event) {
  if (!/^(Arrow|Home|End)/.test(event.key) || event.shiftKey || event.altKey) return;
  event.preventDefault();
  /** @type {Place[]} */
  const places = lines.flatMap((own, line) => (freshResult(own)?.words ?? []).map((_, word) => ({ line, side: "target", word })));
  const at = places.findIndex((place) => isSame(place, current));
  const line = current?.line ?? -1;
  const forwards = PANES.target.matches(":dir(rtl)") ? -1 : 1;
  const next = {
    ArrowRight: places[at + forwards],
    ArrowLeft: places[at - forwards],
    ArrowDown: places.find((place) => place.line > line),
    ArrowUp: places.findLast((place) => place.line < line && !place.word),
    Home: places[0],
    End: places.at(-1),
  }[event.key];
  choose(next ?? current ?? places[0] ?? null);
}

export function setUpPanes() {
  setUpHeatMap();
  for (const pane of [editor, PANES.target]) {
    pane.onpointermove = (event) => {
      const place = event.buttons ? null : wordAtPointer(event); // a drag selects text
      if (event.pointerType !== "touch" && !isSame(place, pointed)) point(place);
    };
    pane.onpointerleave = (event) => event.pointerType === "touch" || point(null);
  }
  editor.onclick = () => light(wordAtCaret());
  editor.onkeyup = (event) => /^(Arrow|Home|End|Page)/.test(event.key) && light(wordAtCaret());
  editor.onblur = () => light(null);
  PANES.target.onclick = (event) => choose(wordAtPointer(event));
  PANES.target.onkeydown = stepThroughTarget;
}
