// The review view: a document's segments as a table, with its tools and keys.

import { get, patiently } from "./api.js";
import { connection, isAway } from "./connection.js";
import { dayOf, download, remember } from "./documents.js";
import { byId, counted, element, messageOf, pause, setOptions, setText } from "./dom.js";
import { living, sameLanguages } from "./glossary-state.js";
import { languageName } from "./languages.js";
import { LongList } from "./long-list.js";
import { outbox, sendEdits, unsaved } from "./outbox.js";
import { ReviewDocument } from "./review-document.js";
import { Row, severity } from "./review-row.js";
import { askForTerm, forgetSelection, setUpTerms } from "./review-terms.js";
import { store, stored } from "./storage.js";

/** @import { Segment } from "./review-row.js" */

const POLL = 2000; // milliseconds
const CHARACTER_WIDTH = 8; // pixels, to guess a row's height
const LINE_HEIGHT = 25;
const ROW_PADDING = 45;
/** @type {Record<string, (segment: Segment) => boolean>} */
const FILTERS = {
  all: () => true,
  warned: (segment) => severity(segment) > 0,
  unconfirmed: (segment) => segment.state !== "confirmed",
  confirmed: (segment) => segment.state === "confirmed",
};

const search = /** @type {HTMLInputElement} */ (byId("review-search"));
const [show, order, glossary] = ["review-show", "review-order", "review-glossary"].map(
  (id) => /** @type {HTMLSelectElement} */ (byId(id)),
);

/** @type {ReviewDocument | null} */
let open = null;
let closed = new AbortController();
let isTranslating = false;
let isTouched = false;
const problems = { action: "", refresh: "" };

const list = new LongList(byId("segments"), (number) => {
  const own = /** @type {ReviewDocument} */ (open);
  return new Row(own.segment(number), own.pair, (...edit) => {
    isTouched = true;
    problems.action = "";
    own.edit(number, ...edit);
  });
});

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase();

/** Rows keep their places while they are edited, so this happens only when the view is opened or asked to change. */
function arrange() {
  if (!open) return;
  const [all, wanted] = [open.segments, folded(search.value.trim())];
  const isFound = (/** @type {Segment} */ one) => !wanted || folded(`${one.source}\n${one.text}\n${one.place}`).includes(wanted);
  const shown = all.filter(FILTERS[show.value]).filter(isFound);
  if (order.value === "warnings") shown.sort((one, other) => severity(other) - severity(one));
  const titles = ["#", languageName(open.pair.source), languageName(open.pair.target), "Confirmed"];
  const cells = titles.map((title) => element("div", { role: "columnheader" }, [element("span", {}, [title])]));
  const perLine = byId("review").clientWidth / 2 / CHARACTER_WIDTH;
  const lines = (/** @type {Segment} */ { text, warnings }) => Math.ceil(text.length / perLine) + warnings.length;
  const head = element("div", { className: "segment head", role: "row" }, cells);
  list.show(head, shown.map(({ number }) => number), (number) => ROW_PADDING + LINE_HEIGHT * lines(all[number - 1]));
  setText(byId("review-empty"), shown.length < all.length ? `${counted(shown.length, "segment")} shown.` : "");
}

/** @param {ReturnType<typeof unsaved>} edits */
function savedState({ count, isStored, failure }) {
  if (!count) return "All saved";
  if (!failure && !isAway()) return "Saving…";
  return `${counted(count, "edit")} not yet saved or checked, but kept in this ${isStored ? "browser" : "tab"}`;
}

/** @param {ReviewDocument} own */
function drawGlossaries({ pair, glossaries }) {
  const fitting = living().filter(({ dictionaries }) => dictionaries.some((one) => sameLanguages(one, pair)));
  const options = fitting.map(({ name, id }) => [`Terms: ${name}`, id]);
  setOptions(glossary, [["No glossary", ""], ...options], glossaries[0] ?? "");
}

function drawSummary() {
  const edits = open && unsaved(open.key);
  const saving = edits?.failure && `Your edits can’t be saved: ${edits.failure}`;
  setText(byId("review-error"), saving || problems.refresh || problems.action);
  if (!open || !edits) return;
  drawGlossaries(open);
  const { segments } = open;
  const [confirmed, warned] = [FILTERS.confirmed, FILTERS.warned].map((test) => segments.filter(test).length);
  const counts = `${confirmed.toLocaleString("en")} of ${segments.length.toLocaleString("en")} confirmed`;
  setText(byId("review-count"), `${counts} · ${warned ? `${warned.toLocaleString("en")} with warnings · ` : ""}`);
  Object.assign(byId("review-progress"), { max: segments.length || 1, value: confirmed });
  setText(byId("review-saved"), savedState(edits));
  byId("review-saved").classList.toggle("alarm", edits.count > 0 && (isAway() || Boolean(edits.failure)));
  setText(byId("review-kept"), `Kept on the server until ${dayOf(open.expires)}, and longer whenever you open it.`);
  const outdated = segments.filter((segment) => segment.outdated).length;
  const count = counted(outdated, "unconfirmed segment");
  byId("review-outdated").hidden = !outdated;
  byId("review-again").hidden = isTranslating;
  setText(byId("review-outdated-count"), isTranslating ? `Translating ${count} again…` : `Terms have changed in ${count}.`);
}

/** @param {number[]} numbers */
function draw(numbers) {
  for (const number of numbers) if (open) list.rows.get(number)?.draw(open.segment(number));
  drawSummary();
}

/** @param {number | undefined} number */
function goTo(number) {
  const row = number ? list.row(number) : undefined;
  row?.editor.focus({ preventScroll: true });
  row?.element.scrollIntoView({ block: "nearest" });
  return Boolean(row);
}

/** @param {KeyboardEvent} event */
function onRowKey(event) {
  const editor = event.target;
  if (!open || !(editor instanceof HTMLTextAreaElement) || event.isComposing || event.shiftKey) return;
  const own = open;
  const number = Number(editor.closest(".segment")?.getAttribute("data-number"));
  const index = list.items.indexOf(number);
  const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) goTo(list.items[index + step]);
  else if (event.key !== "Enter") return;
  else if (!event.repeat) {
    isTouched = true;
    own.edit(number, editor.value, true);
    const others = [...list.items.slice(index + 1), ...list.items.slice(0, index)];
    goTo(others.find((other) => FILTERS.unconfirmed(own.segment(other))));
  }
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!open || !(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
  // The browser's own search would see only the rows near the screen.
  const action = { f: () => search.focus(), g: askForTerm, s: sendEdits }[event.key];
  if (!action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  action();
}

/** @param {(own: ReviewDocument) => Promise<void>} action */
async function attempt(action) {
  const { signal } = closed;
  problems.action = "";
  if (open) await action(open).catch((error) => signal.aborted || (problems.action = messageOf(error)));
  drawSummary();
}

/** @param {ReviewDocument} own */
async function translateAgain(own) {
  if (isTranslating) return;
  isTranslating = true;
  drawSummary();
  await own.translateAgain().finally(() => (isTranslating = false));
}

/** @param {ReviewDocument} own */
async function downloadDocument(own) {
  await download(own.key, own.pair.target);
  const faulty = own.segments.filter((segment) => severity(segment) > 1).length;
  if (faulty) problems.action = `It is downloaded, but ${counted(faulty, "segment")} still ${faulty > 1 ? "have" : "has"} an error.`;
}

/**
 * @param {string} key
 * @param {AbortSignal} signal
 */
async function load(key, signal) {
  const job = await patiently((attempt) => get(`documents/${key}`, attempt), signal);
  await sendEdits(); // those that an earlier visit left unsent
  const own = new ReviewDocument(key, job, signal, draw);
  await own.refresh();
  open = own;
  remember(key, own.name);
  byId("review-name").textContent = own.name;
  document.title = `${own.name} · termweave`;
  arrange();
  // On a phone, the focus would bring up the keyboard.
  const first = matchMedia("(hover: hover)").matches ? list.items[0] : undefined;
  if (!goTo(stored(`segment ${key}`, "sessionStorage") ?? first)) byId("review-name").focus();
}

/** @param {string} key */
export async function openReview(key) {
  const { signal } = (closed = new AbortController());
  byId("review-name").textContent = "Opening…";
  while (!signal.aborted) {
    const isOpening = !open;
    try {
      if (!open) await load(key, signal);
      else if (!document.hidden) await open.refresh();
      drawSummary();
      // The first answer has the segments as they were last checked, and the glossary may have changed since.
      if (isOpening && (await open?.refresh()) && !isTouched) arrange();
      problems.refresh = "";
    } catch (error) {
      if (signal.aborted) return;
      problems.refresh = messageOf(error);
      if (!open) byId("review-name").textContent = "This document can’t be opened";
    }
    drawSummary();
    await pause(POLL);
  }
}

/** Gives the key of the document that was open. */
export function closeReview() {
  const key = open?.key;
  closed.abort();
  [open, isTouched, problems.action, problems.refresh] = [null, false, "", ""];
  [search.value, show.value, document.title] = ["", "all", "termweave"];
  for (const id of ["segments", "review-count", "review-saved", "review-kept", "review-error", "review-empty"]) {
    byId(id).replaceChildren();
  }
  byId("review-outdated").hidden = true;
  forgetSelection();
  return key;
}

search.oninput = show.onchange = arrange;
search.onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing && goTo(list.items[0])) event.preventDefault();
};
order.value = stored("order") ?? order.value;
order.onchange = () => {
  store("order", order.value);
  arrange();
};
glossary.onchange = () => attempt((own) => own.useGlossaries(glossary.value ? [glossary.value] : []));
byId("segments").onkeydown = onRowKey;
byId("segments").addEventListener("focusin", ({ target }) => {
  const number = /** @type {Element} */ (target).closest(".segment")?.getAttribute("data-number");
  store(`segment ${open?.key}`, Number(number), "sessionStorage");
});
byId("review-again").onclick = () => attempt(translateAgain);
byId("review-download").onclick = () => attempt(downloadDocument);
addEventListener("keydown", onKey);
connection.addEventListener("change", drawSummary);
outbox.addEventListener("change", (event) => {
  const { detail } = /** @type {CustomEvent} */ (event);
  if (open && detail?.key === open.key) open.take(detail.segments);
  else drawSummary();
});
setUpTerms(async (source, target, translatesAgain) => {
  await open?.addTerm(source, target);
  if (translatesAgain) attempt(translateAgain);
});
