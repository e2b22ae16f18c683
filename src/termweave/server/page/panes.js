// The two texts, with their terms marked and each word linked to its counterparts.
// A line is {text, result, stale}. The server's spans count code points, so texts are cut as arrays of them.

import { byId, element } from "./dom.js";

const SIDES = ["source", "target"];
const PANES = { source: byId("mirror"), target: byId("target") };

let lines = [];
let current = null; // the word that the cursor is on: {line, side, word}
let onSelect;

export const wordsOf = (result, side) => (side === "source" ? result.source_words : result.words);
export const textOf = (line, side) => (side === "source" ? line.text : (line.result?.text ?? ""));
const isFresh = (line) => Boolean(line?.result && !line.stale);

export function counterparts(result, side, word) {
  const own = SIDES.indexOf(side);
  return result.alignment.filter((link) => link[own] === word).map((link) => link[1 - own]);
}

function drawLine(line, side) {
  const text = textOf(line, side);
  if (!isFresh(line)) return element("span", { className: "stale" }, [text]);
  const characters = Array.from(text);
  const words = new Array(characters.length);
  const terms = new Array(characters.length);
  wordsOf(line.result, side).forEach(([start, end], index) => words.fill(index, start, end));
  for (const term of line.result.terms) {
    if (term[`${side}_span`]) terms.fill(term, ...term[`${side}_span`]);
  }
  const drawn = element("span");
  for (let start = 0, end = 0; start < characters.length; start = end) {
    while (end < characters.length && words[end] === words[start] && terms[end] === terms[start]) end++;
    const term = terms[start];
    const piece = element(term ? "mark" : "span", {}, [characters.slice(start, end).join("")]);
    if (words[start] !== undefined) piece.dataset.word = words[start];
    if (term) Object.assign(piece, { className: term.status, title: `${term.source} → ${term.target}: ${term.status}` });
    drawn.append(piece);
  }
  return drawn;
}

export function drawLines(newLines) {
  lines = newLines;
  for (const side of SIDES) {
    const drawn = document.createDocumentFragment();
    lines.forEach((line, index) => {
      line.drawn ??= {};
      line.drawn[side] ??= drawLine(line, side);
      line.drawn[side].dataset.line = index;
      drawn.append(index ? "\n" : "", line.drawn[side]);
    });
    PANES[side].replaceChildren(drawn);
  }
  light(null);
  select(wordAtCaret(), false);
}

function light(place) {
  for (const piece of document.querySelectorAll("#translator .lit")) piece.classList.remove("lit");
  if (!place) return;
  const { result, drawn } = lines[place.line];
  for (const side of SIDES) {
    const words = side === place.side ? [place.word] : counterparts(result, place.side, place.word);
    for (const piece of drawn[side].children) piece.classList.toggle("lit", words.includes(Number(piece.dataset.word)));
  }
}

function select(place, lit = true) {
  current = place;
  if (lit) light(place);
  onSelect(place && { ...place, line: lines[place.line] });
}

// The mirror is under the text area, so it is found by position and not as an event's target.
function wordAtPointer({ clientX, clientY }) {
  const piece = document.elementsFromPoint(clientX, clientY).find((found) => found.dataset.word);
  if (!piece) return null;
  const side = PANES.source.contains(piece) ? "source" : "target";
  return { line: Number(piece.parentNode.dataset.line), side, word: Number(piece.dataset.word) };
}

// Between lines of text, it is the last word before the caret.
function wordAtCaret() {
  const { value, selectionStart } = byId("source");
  const before = value.slice(0, selectionStart).split("\n");
  const hasWords = (line) => isFresh(line) && line.result.source_words.length > 0;
  const line = lines.slice(0, before.length).findLastIndex(hasWords);
  if (line < 0) return null;
  const offset = Array.from(before[line]).length;
  const word = lines[line].result.source_words.findLastIndex(([start]) => start <= offset);
  return { line, side: "source", word: Math.max(word, 0) };
}

function stepThroughTarget(event) {
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!step || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const places = lines.flatMap((own, line) =>
    isFresh(own) ? own.result.words.map((_, word) => ({ line, side: "target", word })) : [],
  );
  const at = places.findIndex((place) => Object.keys(place).every((key) => place[key] === current?.[key]));
  const next = places[at < 0 ? 0 : at + step];
  if (next) select(next);
}

// `callback` is given the word that the cursor moves to, or null.
export function setUpPanes(callback) {
  onSelect = callback;
  for (const pane of [byId("source"), PANES.target]) {
    pane.onpointermove = (event) => light(wordAtPointer(event));
    pane.onpointerleave = (event) => event.pointerType === "mouse" && light(null);
    pane.onblur = () => light(null);
  }
  byId("source").onclick = () => select(wordAtCaret());
  byId("source").onkeyup = (event) => /^(Arrow|Home|End|Page)/.test(event.key) && select(wordAtCaret());
  PANES.target.onclick = (event) => select(wordAtPointer(event) ?? current);
  PANES.target.onkeydown = stepThroughTarget;
}
