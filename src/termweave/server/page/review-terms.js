// Adding a pair of words, selected in a segment's two texts, to the glossary.

import { byId, messageOf, setText } from "./dom.js";

const LONGEST_LABEL = 40;

const dialog = /** @type {HTMLDialogElement} */ (byId("term-dialog"));
const [source, target, again] = ["term-source", "term-target", "term-again"].map(
  (id) => /** @type {HTMLInputElement} */ (byId(id)),
);

/** A browser has one selection at a time, so each side's last is remembered. */
let selected = { number: "", context: "", source: "", target: "" };

/**
 * @param {Element | null | undefined} inside Any part of a segment's row.
 * @param {{source?: string, target?: string}} words
 */
function select(inside, words) {
  const row = inside?.closest(".segment[data-number]");
  const number = row?.getAttribute("data-number") ?? "";
  const context = row?.querySelector(".original")?.textContent ?? "";
  selected = { ...(number === selected.number ? selected : { source: "", target: "" }), number, context, ...words };
  const pair = `${selected.source || "…"} → ${selected.target || "…"}`;
  const isNamed = (selected.source || selected.target) && pair.length <= LONGEST_LABEL;
  setText(byId("review-add"), isNamed ? `Add “${pair}”` : "Add term");
}

export const forgetSelection = () => select(null, {});

function followSelection() {
  const editor = document.activeElement;
  const selection = getSelection();
  const original = selection?.anchorNode?.parentElement?.closest(".original");
  if (editor instanceof HTMLTextAreaElement && editor.closest(".segment")) {
    select(editor, { target: editor.value.slice(editor.selectionStart, editor.selectionEnd).trim() });
  } else if (selection && original?.contains(selection.focusNode) && !selection.isCollapsed) {
    select(original, { source: String(selection).trim() });
  }
}

export function askForTerm() {
  source.value = selected.source;
  target.value = selected.target;
  byId("term-context").textContent = selected.context;
  byId("term-error").textContent = "";
  dialog.showModal();
  (source.value ? target : source).select();
}

/** @param {(source: string, target: string, translatesAgain: boolean) => Promise<void>} add */
export function setUpTerms(add) {
  document.addEventListener("selectionchange", followSelection);
  byId("review-add").onclick = askForTerm;
  byId("term-cancel").onclick = () => dialog.close();
  byId("term-form").onsubmit = async (event) => {
    event.preventDefault();
    byId("term-add").toggleAttribute("disabled", true);
    try {
      await add(source.value.trim(), target.value.trim(), again.checked);
      forgetSelection();
      dialog.close();
    } catch (error) {
      byId("term-error").textContent = messageOf(error);
    }
    byId("term-add").toggleAttribute("disabled", false);
  };
}
