// The chosen glossary's entries, a page at a time. The server does the searching, so their number doesn't matter.

import { get, patiently } from "./api.js";
import { counted, element, setText } from "./dom.js";
import { entryForm, typedFrom } from "./glossary-form.js";
import { button, complain, details, entries, nameOf, say, terms } from "./glossary-parts.js";
import { chosen, currentPlace, dictionaryOf, pathTo, placeFor, refresh, saveEdits, state } from "./glossary-state.js";
import { pairName } from "./languages.js";
import { store, stored } from "./storage.js";

/** @import { Draft } from "./glossary-form.js" */
/** @import { Edit, Entry, Place } from "./glossary-state.js" */
/** @typedef {{id: number, entry: Entry, duplicate: boolean}} Listed */

const PAGE = 20;
const TYPING_PAUSE = 80; // milliseconds
const NEW_DRAFT = "glossary draft";
const HEADINGS = ["Term", "Translate as", "Never as", "Details"];

const search = element("input", {
  type: "search",
  id: "glossary-search",
  placeholder: "Find an entry",
  ariaLabel: "Find an entry",
  maxLength: 1000,
});
const duplicates = button("", () => show(search.value, duplicates.ariaPressed !== "true"), {
  id: "glossary-duplicates",
});
const rows = element("tbody", { id: "entries", role: "rowgroup" });
const empty = element("p", { className: "empty" });
const range = element("span", { id: "glossary-range", className: "faint", role: "status" });
const [previous, next] = [-PAGE, PAGE].map((step) =>
  element(
    "button",
    { type: "button", ariaLabel: step < 0 ? "Previous page" : "Next page", onclick: () => turn(step) },
    [step < 0 ? "‹" : "›"],
  ),
);
// The roles are spelled out because a phone's layout takes them from a table.
const table = element("table", { role: "table", ariaLabel: "Entries" }, [
  element("thead", { role: "rowgroup" }, [
    element("tr", { role: "row" }, [
      ...HEADINGS.map((text) => element("th", { role: "columnheader" }, [text])),
      element("th", { role: "columnheader", ariaLabel: "Actions" }),
    ]),
  ]),
  rows,
]);
const finder = element("div", { className: "finder" }, [search, duplicates]);
export const pager = element("span", { className: "pager" }, [range, previous, next]);

/** @type {Place | undefined} */
let place;
/** @type {Listed[]} */
let listed = [];
/** @type {Map<number, {draft: Draft, row: HTMLTableRowElement}>} */
let editors = new Map();
/** @type {Map<string, HTMLTableRowElement>} By all that they show. */
let drawn = new Map();
let offset = 0;
let count = 0;
let timer = 0;
let loading = new AbortController();

/** @param {Place | undefined} of */
const draftsKey = (of) => `glossary drafts ${of?.id} ${of?.pair.source} ${of?.pair.target}`;

/** @param {HTMLElement} foot It sticks to the window, but only over the list. */
export function listParts(foot) {
  const draft = stored(NEW_DRAFT, "sessionStorage") ?? { typed: typedFrom() };
  const adder = entryForm(draft, { save: add, keep: () => store(NEW_DRAFT, draft, "sessionStorage") });
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => show(search.value), TYPING_PAUSE);
  };
  search.onkeydown = rows.onkeydown = walk;
  return [adder, element("div", {}, [finder, table, empty, foot])];
}

/** Loads the entries again. Those that are being edited stay as they are. */
export function showEntries() {
  if (draftsKey(place) === draftsKey(currentPlace())) return load();
  place = currentPlace();
  [listed, count, editors, drawn] = [[], 0, new Map(), new Map()];
  for (const [id, draft] of stored(draftsKey(place), "sessionStorage") ?? []) openEditor(id, draft);
  rows.replaceChildren();
  return show("", false);
}

/** @param {string} text */
function show(text, onlyDuplicates = duplicates.ariaPressed === "true") {
  if (search.value !== text) search.value = text;
  duplicates.ariaPressed = String(onlyDuplicates);
  offset = 0;
  return load();
}

/** @param {number} step */
function turn(step) {
  if (offset + step < 0 || offset + step >= count) return;
  offset += step;
  load();
}

async function load() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  if (!dictionaryOf(chosen())?.duplicates) duplicates.ariaPressed = "false";
  const query = { q: search.value, duplicates: `${duplicates.ariaPressed}`, offset: `${offset}`, limit: `${PAGE}` };
  const path = place && pathTo(place, "entries", query);
  try {
    const found = path ? await patiently((own) => get(path, own), signal) : { entries: [], count: 0 };
    if (signal.aborted) return;
    ({ entries: listed, count } = found);
    if (offset && !listed.length) {
      offset = Math.max(0, Math.ceil(count / PAGE) - 1) * PAGE;
      return load();
    }
    draw();
  } catch (error) {
    if (!signal.aborted) complain(error);
  }
}

function draw() {
  const old = drawn;
  drawn = new Map(listed.map((one) => [JSON.stringify(one), old.get(JSON.stringify(one)) ?? rowFor(one)]));
  const elsewhere = [...editors].filter(([id]) => !listed.some((one) => one.id === id)).map(([, { row }]) => row);
  arrange([...elsewhere, ...[...drawn.values()].map((row, index) => editors.get(listed[index].id)?.row ?? row)]);

  const dictionary = dictionaryOf(chosen());
  finder.hidden = !dictionary?.entries;
  table.hidden = !rows.rows.length;
  duplicates.hidden = !dictionary?.duplicates;
  setText(duplicates, counted(dictionary?.duplicates ?? 0, "duplicate"));
  const advice = `No entries for ${pairName(state.pair)} yet. Add a term above, or import a file.`;
  setText(empty, listed.length ? "" : dictionary?.entries ? "No entry holds that text." : advice);
  const shown = `${(offset + 1).toLocaleString("en")}–${(offset + listed.length).toLocaleString("en")} of `;
  setText(range, dictionary?.entries ? (count > PAGE ? shown : "") + entries(count) : "");
  previous.hidden = next.hidden = count <= PAGE;
  previous.ariaDisabled = String(!offset);
  next.ariaDisabled = String(offset + PAGE >= count);
}

/**
 * Never moves the row with the focus, which would lose it. If that row is gone, the one in its place gets the focus.
 * @param {HTMLTableRowElement[]} wanted
 */
function arrange(wanted) {
  const focused = [...rows.rows].find((row) => row.contains(document.activeElement));
  const position = focused?.sectionRowIndex ?? 0;
  if (focused && wanted.includes(focused)) {
    for (const row of rows.querySelectorAll("tr")) if (!wanted.includes(row)) row.remove();
    focused.before(...wanted.slice(0, wanted.indexOf(focused)));
    focused.after(...wanted.slice(wanted.indexOf(focused) + 1));
    return;
  }
  rows.replaceChildren(...wanted);
  if (!focused) return;
  const heir = wanted.find((row) => row.dataset.id === focused.dataset.id) ?? wanted[position] ?? wanted.at(-1);
  const control = heir?.querySelector("input, button") ?? table.closest("section")?.querySelector("form input");
  if (control instanceof HTMLElement) control.focus();
}

/**
 * The arrow keys go from the search field into the entries, and from one to the next.
 * @param {KeyboardEvent} event
 */
function walk(event) {
  const stops = [search, ...rows.querySelectorAll("button.edit")];
  const at = stops.indexOf(/** @type {Element} */ (event.target));
  const wanted = at >= 0 && stops[at + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)];
  if (!(wanted instanceof HTMLElement)) return;
  event.preventDefault();
  wanted.focus();
}

/** @param {Listed} one */
function rowFor({ id, entry, duplicate }) {
  const edit = () => {
    openEditor(id, { id, before: entry, typed: typedFrom(entry) });
    draw();
    const form = editors.get(id)?.row.querySelector("form");
    form?.querySelector("input")?.focus();
    form?.scrollIntoView({ block: "nearest" });
  };
  const actions = [
    button("Edit", edit, { className: "edit", ariaLabel: `Edit ${nameOf(entry)}` }),
    button("✕", () => remove(id, entry), { ariaLabel: `Remove ${nameOf(entry)}`, title: "Remove" }),
  ];
  const cells = [
    [
      ...terms([entry.source || "(anywhere)"], entry.source ? "source" : "note"),
      " ",
      ...terms(duplicate ? ["duplicate"] : [], "tag duplicate"),
    ],
    terms(entry.targets, "target"),
    terms(entry.forbidden, "never"),
    details(entry),
    actions,
  ];
  const row = element(
    "tr",
    { role: "row" },
    cells.map((content) => element("td", { role: "cell" }, content)),
  );
  row.dataset.id = `${id}`;
  row.onclick = (event) => {
    const isOnButton = event.target instanceof HTMLButtonElement;
    if (!isOnButton && event.detail === 1 && getSelection()?.isCollapsed) edit();
  };
  return row;
}

/**
 * @param {number} id
 * @param {Draft} draft
 */
function openEditor(id, draft) {
  const [own, open] = [/** @type {Place} */ (place), editors]; // another glossary may be chosen before it is saved
  const keep = () => {
    const drafts = [...open].map(([id, editor]) => [id, editor.draft]);
    store(draftsKey(own), drafts.length ? drafts : undefined, "sessionStorage");
  };
  const cancel = () => {
    open.delete(id);
    keep();
    draw();
  };
  /** @param {Edit[]} edits */
  const save = async (edits) => {
    const { change } = await saveEdits(own, edits);
    say(change ? `Saved “${nameOf(/** @type {Entry} */ (edits[0].after))}”.` : "");
    await refresh();
    await load();
    cancel();
  };
  const cell = element("td", { role: "cell", colSpan: HEADINGS.length + 1 }, [
    entryForm(draft, { save, keep, cancel }),
  ]);
  const row = element("tr", { role: "row", className: "editing" }, [cell]);
  row.dataset.id = `${id}`;
  open.set(id, { draft, row });
}

/** @param {Edit[]} edits */
async function add(edits) {
  const { added } = await saveEdits(await placeFor(), edits);
  const name = nameOf(/** @type {Entry} */ (edits[0].after));
  say(added > 1 ? `Added ${entries(added)}.` : added ? `Added “${name}”.` : `The glossary has this entry already.`);
  reveal(name).catch(complain); // without waiting, so that the next term can be typed
}

/** @param {string} name */
async function reveal(name) {
  await refresh();
  if (search.value || offset) await show("", false);
  if ((dictionaryOf(chosen())?.entries ?? 0) > PAGE) await show(name, false);
}

/**
 * @param {number} id
 * @param {Entry} before
 */
async function remove(id, before) {
  try {
    await saveEdits(/** @type {Place} */ (place), [{ id, before }]);
    say(`Removed “${nameOf(before)}”.`);
  } finally {
    await refresh();
  }
}
