// One segment of a review: its source, the translation to edit, and what is wrong with it.

import { element } from "./dom.js";
import { pieces } from "./marks.js";

/** @import { Pair } from "./languages.js" */
/** @import { Notice, Side, Span, Term } from "./marks.js" */

/**
 * @typedef {object} Segment
 * @property {number} number
 * @property {string} place
 * @property {string} source
 * @property {string[]} codes
 * @property {string} text
 * @property {string} machine
 * @property {"machine" | "edited" | "confirmed"} state
 * @property {Term[]} terms
 * @property {Notice[]} warnings
 * @property {string[]} rivals
 * @property {boolean} outdated
 * @property {number} revision
 *
 * @typedef {(text: string, confirmed: boolean, discarded?: string[]) => void} OnEdit
 */

const LONGEST_TEXT = 100_000;
const ERRORS = ["unwritable", "placeholder", "tag", "plural", "syntax", "missing", "term-missing", "term-forbidden"];
const STATES = { machine: "", edited: "Edited", confirmed: "Confirmed" };

/** @param {Notice} warning */
const isError = ({ kind }) => ERRORS.includes(kind);

/**
 * 2 for what is wrong, 1 for what is doubtful.
 * @param {Segment} segment
 */
export const severity = ({ warnings, rivals }) => (rivals.length || warnings.some(isError) ? 2 : Math.min(warnings.length, 1));

/**
 * The terms of a text that has been edited since it was checked: those that the edit has not touched.
 * @param {Segment} segment
 * @param {string} text
 * @returns {Term[]}
 */
export function movedTerms(segment, text) {
  const [old, now] = [Array.from(segment.text), Array.from(text)];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const shift = now.length - old.length;
  return segment.terms.map((term) => {
    const span = term.target_span;
    if (!span || span[1] <= head) return term;
    return { ...term, target_span: span[0] >= old.length - tail ? [span[0] + shift, span[1] + shift] : null };
  });
}

/**
 * @param {Segment} segment
 * @param {Side} side
 */
function marked({ source, text, codes, terms }, side) {
  const own = side === "source" ? source : text;
  /** @type {Span[]} */
  const spans = [];
  for (const code of codes) {
    for (let at = own.indexOf(code); at >= 0; at = own.indexOf(code, at + code.length)) {
      const start = Array.from(own.slice(0, at)).length;
      spans.push([start, start + Array.from(code).length]);
    }
  }
  return Array.from(pieces(own, terms, side, spans), ([piece, code]) => {
    if (code !== undefined) piece.classList.add("code");
    return piece;
  });
}

export class Row {
  #shown = { source: "", notes: "" };
  #isConfirmed = false;
  #onEdit;
  #mirror = element("div", { className: "text", dir: "auto", ariaHidden: "true" });
  #state = element("span");

  /**
   * @param {Segment} segment
   * @param {Pair} pair
   * @param {OnEdit} onEdit
   */
  constructor(segment, pair, onEdit) {
    const { number } = segment;
    this.#onEdit = onEdit;
    this.source = element("div", { id: `source-${number}`, className: "text original", dir: "auto", lang: pair.source });
    this.notes = element("ul", { id: `notes-${number}`, className: "notes" });
    this.editor = element("textarea", { className: "text", dir: "auto", lang: pair.target, maxLength: LONGEST_TEXT });
    Object.assign(this.editor, { ariaLabel: `Translation ${number}`, enterKeyHint: "next", autocomplete: "off" });
    this.editor.setAttribute("aria-describedby", `${this.source.id} ${this.notes.id}`);
    this.editor.oninput = () => onEdit(this.editor.value, false);
    this.editor.onfocus = () => (this.notes.ariaLive = "polite");
    this.editor.onblur = () => (this.notes.ariaLive = null);
    this.#mirror.lang = pair.target;
    this.confirm = element("button", { type: "button", className: "confirm", ariaLabel: `Confirm ${number}` }, ["✓"]);
    this.confirm.onclick = () => onEdit(this.editor.value, !this.#isConfirmed);
    const place = element("p", { className: "place" }, [element("bdi", {}, [segment.place]), this.#state]);
    const field = element("div", { className: "field" }, [this.#mirror, this.editor]);
    this.element = element("div", { className: "segment", role: "row" }, [
      element("div", { className: "number", role: "rowheader" }, [String(number)]),
      element("div", { role: "cell" }, [this.source, place]),
      element("div", { role: "cell" }, [field, this.notes]),
      element("div", { role: "cell" }, [this.confirm]),
    ]);
    this.element.dataset.number = String(number);
    this.draw(segment);
  }

  /** @param {Segment} segment */
  draw(segment) {
    if (this.editor.value !== segment.text) this.editor.value = segment.text;
    this.#mirror.replaceChildren(...marked(segment, "target"));
    this.#isConfirmed = segment.state === "confirmed";
    this.#state.textContent = STATES[segment.state];
    this.confirm.ariaPressed = String(this.#isConfirmed);
    this.editor.ariaInvalid = String(segment.warnings.some(isError));
    Object.assign(this.element.dataset, { state: segment.state, severity: severity(segment) });
    // Drawing what is the same again would end a selection, or take the focus from a button.
    const suggestion = segment.state === "edited" && segment.machine !== segment.text ? segment.machine : "";
    const source = JSON.stringify(segment.terms.map((term) => [term.source_span, term.status, term.target]));
    const notes = JSON.stringify([segment.warnings, segment.rivals, suggestion]);
    if (source !== this.#shown.source) this.source.replaceChildren(...marked(segment, "source"));
    if (notes !== this.#shown.notes) this.notes.replaceChildren(...this.#notes(segment, suggestion));
    this.#shown = { source, notes };
  }

  /**
   * @param {Segment} segment
   * @param {string} suggestion
   */
  *#notes({ warnings, rivals }, suggestion) {
    for (const warning of warnings) yield element("li", { className: isError(warning) ? "error" : "doubt" }, [warning.message]);
    /** @type {(label: string, action: () => void) => HTMLElement} */
    const button = (label, onclick) => element("button", { type: "button", onclick }, [label]);
    /** @type {(text: string) => HTMLElement[]} */
    const offered = (text) => [element("bdi", { lang: this.editor.lang }, [text]), button("Use", () => this.#use(text))];
    for (const rival of rivals) {
      const discard = button("Discard", () => {
        this.editor.focus();
        this.#onEdit(this.editor.value, this.#isConfirmed, [rival]);
      });
      yield element("li", { className: "error" }, ["Written meanwhile, in another window: ", ...offered(rival), discard]);
    }
    if (suggestion) yield element("li", { className: "suggestion" }, ["Machine: ", ...offered(suggestion)]);
  }

  /** @param {string} text */
  #use(text) {
    this.editor.focus();
    this.editor.select();
    document.execCommand("insertText", false, text); // unlike setting the value, this can be undone
  }
}
