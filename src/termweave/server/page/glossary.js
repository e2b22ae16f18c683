// The glossary editor. Each language pair has its own entries, kept in the browser.

import { upload } from "./api.js";
import { byId, counted, element, onFilesChosen, save } from "./dom.js";

const SHOWN = 100;
const COLUMNS = { source: "Term", targets: "Translate as", forbidden: "Never as" };

let pair, onChange;
let entries = [];
let undone = null;

const storageKey = () => `glossary v1 ${pair.source} ${pair.target}`;
const shown = (value) => (Array.isArray(value) ? value.join(" | ") : value);
const isComplete = ({ source, targets, forbidden }) => (targets.length ? source : forbidden.length);

export const usableEntries = () => entries.filter(isComplete);

export function useGlossaryOf(newPair) {
  pair = newPair;
  entries = JSON.parse(localStorage.getItem(storageKey()) ?? "[]");
  undone = null;
  draw();
}

// Entries for the same term give way to the new ones.
export function addEntries(added) {
  const sources = new Set(added.map((entry) => entry.source));
  replace([...entries.filter((entry) => !sources.has(entry.source)), ...added]);
}

export async function uploadGlossary(file) {
  const askedFor = pair;
  try {
    const { glossary, warning } = await upload("read-glossary", { ...pair, file });
    if (!glossary.length) throw new Error(`${file.name} has no entries from ${pair.source} to ${pair.target}.`);
    if (pair === askedFor) addEntries(glossary);
    if (warning) byId("glossary-error").textContent = `${file.name}: ${warning}.`;
  } catch (error) {
    byId("glossary-error").textContent = error.message;
  }
}

function replace(newEntries, undoable = entries.length > 0) {
  undone = undoable ? entries : null;
  entries = newEntries;
  draw();
  changed();
}

function changed() {
  byId("glossary-error").textContent = "";
  try {
    localStorage.setItem(storageKey(), JSON.stringify(entries));
  } catch {
    localStorage.removeItem(storageKey());
    byId("glossary-error").textContent = "Too large for this browser to keep: download it before you leave.";
  }
  drawControls();
  onChange();
}

function drawControls() {
  const more = entries.length > SHOWN ? `, ${SHOWN} shown at most` : "";
  byId("glossary-count").textContent = counted(usableEntries().length, "entry", "entries") + more;
  byId("glossary-download").disabled = byId("glossary-clear").disabled = !entries.length;
  byId("glossary-undo").hidden = !undone;
}

function draw() {
  const filter = byId("glossary-filter");
  filter.hidden = entries.length <= 10;
  const wanted = filter.hidden ? "" : filter.value.trim().toLowerCase();
  const fits = (entry) => Object.keys(COLUMNS).some((name) => shown(entry[name]).toLowerCase().includes(wanted));
  byId("entries").replaceChildren(...entries.filter(fits).slice(0, SHOWN).map(row), emptyRow());
  drawControls();
}

const emptyRow = () => row({ source: "", targets: [], forbidden: [] });

function row(entry) {
  const inputs = Object.entries(COLUMNS).map(([name, ariaLabel]) => {
    const input = element("input", { value: shown(entry[name]), ariaLabel, dir: "auto", maxLength: 1000 });
    Object.assign(input, { spellcheck: false, autocapitalize: "off" });
    input.oninput = () => {
      const terms = input.value.split("|").map((term) => term.trim());
      entry[name] = name === "source" ? input.value.trim() : terms.filter(Boolean);
      if (!made.nextSibling) {
        entries.push(entry);
        made.after(emptyRow());
      }
      undone = null;
      changed();
    };
    return input;
  });
  inputs[0].placeholder = "Add…";
  const remove = element("button", { type: "button", ariaLabel: "Remove entry" }, ["✕"]);
  remove.onclick = () => {
    const position = made.sectionRowIndex;
    replace(entries.filter((other) => other !== entry));
    byId("entries").rows[position].querySelector("input").focus();
  };
  const made = element("tr", {}, [...inputs, remove].map((control) => element("td", {}, [control])));
  return made;
}

// The apostrophe keeps a spreadsheet from running a cell as a formula. termweave's reader drops it again.
const csvCell = (text) => `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;

function download() {
  const rows = usableEntries().map((entry) => [
    ...Object.keys(COLUMNS).map((name) => shown(entry[name])),
    entry.exact ? "yes" : "",
    entry.part_of_speech ?? "",
    entry.gender ?? "",
  ]);
  const header = [pair.source, pair.target, "forbidden", "exact", "part of speech", "gender"];
  const lines = [header, ...rows].map((cells) => `${cells.map(csvCell).join(",")}\r\n`);
  save(new Blob(["\ufeff", ...lines], { type: "text/csv" }), `glossary.${pair.source}-${pair.target}.csv`);
}

export function setUpGlossary(callback) {
  onChange = callback;
  onFilesChosen(byId("glossary-upload"), byId("glossary-file"), uploadGlossary);
  byId("glossary-download").onclick = download;
  byId("glossary-clear").onclick = () => replace([]);
  byId("glossary-undo").onclick = () => replace(undone, false);
  byId("glossary-filter").oninput = draw;
}
