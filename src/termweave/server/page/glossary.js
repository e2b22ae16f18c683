// The glossary's panel, and all that the rest of the page needs of it.

import { get, patiently } from "./api.js";
import { byId, element, onFilesChosen, setOptions } from "./dom.js";
import { manageGlossaries, offerExport, showHistory, undoAndTell } from "./glossary-dialogs.js";
import { importFile } from "./glossary-import.js";
import { listParts, pager, showEntries } from "./glossary-list.js";
import { moveBrowserGlossaries } from "./glossary-moving.js";
import { button, say, statusLine } from "./glossary-parts.js";
import * as glossaries from "./glossary-state.js";

/** @import { Entry, Pair, Place } from "./glossary-state.js" */

const { chosen, currentPlace, dictionaryOf, lastOwnChange, state } = glossaries;

const choice = element("select", { id: "glossary-choice", ariaLabel: "Chosen glossary" });
const notices = element("div", { className: "notices" });
/** @type {(action: (place: Place) => unknown) => () => unknown} */
const here = (action) => () => action(/** @type {Place} */ (currentPlace()));
const exporter = button(
  "Export",
  here((place) => offerExport(place, chosen()?.name ?? "")),
);
const history = button("History", here(showHistory));
const undoer = button("Undo", undoLast, { id: "glossary-undo", title: "Undo your last change" });

/** @type {Promise<unknown> | undefined} */
let starting;
/** @type {Promise<unknown>} */
let importing = Promise.resolve();

function undoLast() {
  const last = lastOwnChange();
  return last && undoAndTell(last, last.change);
}

/** @param {() => void} onChange Called when the chosen glossary or its entries have changed, here or elsewhere. */
export function setUpGlossary(onChange) {
  const importer = element("button", { type: "button" }, ["Import"]);
  const file = element("input", {
    id: "glossary-file",
    type: "file",
    accept: ".csv,.tsv,.txt,.tab,.utf8,.xlsx,.tbx,.xml",
    hidden: true,
  });
  onFilesChosen(importer, file, uploadGlossary);
  choice.onchange = () => {
    say("");
    glossaries.choose(choice.value);
  };
  const buttons = element("span", { className: "buttons" }, [
    importer,
    exporter,
    history,
    button("Manage", manageGlossaries),
  ]);
  byId("glossary").replaceChildren(
    element("div", { className: "bar" }, [element("h2", {}, ["Glossary"]), choice, buttons, file]),
    notices,
    ...listParts(element("div", { className: "foot" }, [undoer, statusLine, pager])),
  );
  drawControls();

  let [shown, inUse] = ["", ""];
  glossaries.events.addEventListener("change", () => {
    drawControls();
    const revision = dictionaryOf(chosen())?.revision;
    const terms = revision ? `${state.choice} ${revision}` : "";
    const view = JSON.stringify([currentPlace() ?? state.pair, revision]);
    if (view === shown) return;
    shown = view;
    const gone = state.glossaries.find(({ id, deleted }) => deleted && id === state.choice);
    if (gone) say(`“${gone.name}” has been deleted. Manage can restore it.`, true);
    showEntries();
    if (terms !== inUse) onChange();
    inUse = terms;
  });
}

function drawControls() {
  const options = [["No glossary", ""], ...glossaries.living().map(({ name, id }) => [name, id])];
  setOptions(choice, options, chosen()?.id ?? "");
  exporter.disabled = !dictionaryOf(chosen())?.entries;
  history.disabled = !dictionaryOf(chosen());
  undoer.ariaDisabled = String(!lastOwnChange());
}

/** @param {Pair} pair */
export async function useGlossaryOf(pair) {
  state.pair = { source: pair.source, target: pair.target };
  await (starting ??= start());
  glossaries.announce();
}

async function start() {
  await glossaries.refresh();
  notices.append(...(await moveBrowserGlossaries()));
  glossaries.keepFresh();
}

/** For a request's `glossary_ids`. */
export const glossaryIds = () => (dictionaryOf(chosen()) ? [/** @type {string} */ (state.choice)] : []);

/** @param {File} file Several are previewed one after another. */
export function uploadGlossary(file) {
  importing = importing.then(() => importFile(file));
}

/**
 * Where the term is there already, the new translation becomes its preferred one.
 * @param {Pair} pair
 * @param {{source: string, targets: string[], forbidden?: string[]}} entry
 * @param {string} [id] The glossary's; by default the chosen one, or else a new one.
 * @returns {Promise<string>} The glossary's id.
 */
export async function addEntry({ source, target }, entry, id) {
  const place = id ? { id, pair: { source, target } } : await glossaries.placeFor({ source, target });
  const path = glossaries.pathTo(place, "entries", { q: entry.source, limit: "1" });
  /** @type {{entries: {id: number, entry: Entry}[]}} */
  const {
    entries: [found],
  } = await patiently((signal) => get(path, signal));
  // A capital may only be the start of a sentence, but "IT" is not "it".
  const plain = (/** @type {string} */ term) => term.trim().replace(/^.(?=\p{Ll})/u, (first) => first.toLowerCase());
  const before = found && plain(found.entry.source) === plain(entry.source) ? found.entry : undefined;
  const forbidden = [...(before?.forbidden ?? []), ...(entry.forbidden ?? [])].filter(
    (term) => !entry.targets.includes(term),
  );
  const targets = [...entry.targets, ...(before?.targets ?? [])].filter((term) => !forbidden.includes(term));
  const ofTheWord = targets[0] === before?.targets[0] ? {} : { gender: null, exact: false };
  const after = { source: entry.source, ...before, ...ofTheWord, targets, forbidden };
  await glossaries.saveEdits(place, [{ id: before && found.id, before, after }]);
  await glossaries.refresh();
  return place.id;
}
