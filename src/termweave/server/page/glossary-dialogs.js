// The dialogs for the glossaries themselves, for a glossary's history, and for exporting it.

import { call, get, patiently, post, send } from "./api.js";
import { element, save } from "./dom.js";
import { button, entries, openDialog, say } from "./glossary-parts.js";
import { choose, chosen, create, freeName, pathTo, refresh, state, undo } from "./glossary-state.js";

/** @import { Glossary, Place, Saved } from "./glossary-state.js" */
/** @typedef {Saved & {id: number, time: number, cause: string, term: string, undone: boolean}} Change */

const FORMATS = {
  csv: "For most tools",
  xlsx: "For Excel, with every cell as text",
  tbx: "For termbases and CAT tools",
};
/** @type {Record<string, string>} */
const CAUSES = { import: "by an import", deepl: "through DeepL’s API", undo: "by undoing" };

/**
 * A field with a button, which Enter presses.
 * @param {string} label
 * @param {string} value
 * @param {string} verb
 * @param {(name: string) => Promise<unknown>} act
 */
function nameRow(label, value, verb, act) {
  const field = element("input", { value, required: true, pattern: ".*\\S.*", maxLength: 200, dir: "auto" });
  const submit = button(verb, () => field.reportValidity() && act(field.value.trim()), { type: "submit" });
  const content = [element("label", {}, [element("span", {}, [label]), field]), submit];
  return element("form", { className: "name-row", onsubmit: (event) => event.preventDefault() }, content);
}

export function manageGlossaries() {
  const glossary = chosen();
  /** @type {(message: string, request: () => Promise<unknown>) => Promise<void>} */
  const finish = async (message, request) => {
    await request();
    await refresh();
    dialog.close();
    say(message);
  };
  /** @param {Glossary} own */
  const ownRows = ({ id, name }) => [
    nameRow("Name of this glossary", name, "Rename", (name) =>
      finish(`Renamed to “${name}”.`, () => patiently(() => call("PATCH", `glossaries/${id}`, { name }))),
    ),
    element("div", { className: "line" }, [
      element("span", { className: "faint" }, ["Deleting it affects everyone. It can be restored here for 30 days."]),
      button("Delete", () =>
        finish(`Deleted “${name}”. Manage can restore it.`, () => patiently(() => call("DELETE", `glossaries/${id}`))),
      ),
    ]),
  ];
  /** @param {Glossary} deleted */
  const deletedRow = ({ id, name, dictionaries }) => {
    const count = dictionaries.reduce((sum, dictionary) => sum + dictionary.entries, 0);
    const restore = async () => {
      await finish(`Restored “${name}”.`, () => patiently(() => post(`glossaries/${id}/restore`, {})));
      choose(id);
    };
    const text = element("span", {}, [element("bdi", {}, [name]), ` (${entries(count)})`]);
    return element("div", { className: "line" }, [text, button("Restore", restore, { ariaLabel: `Restore ${name}` })]);
  };
  const deleted = state.glossaries.filter((one) => one.deleted).map(deletedRow);
  const dialog = openDialog("Manage glossaries", [
    nameRow("Name of a new glossary", freeName(), "Create", (name) => finish(`Created “${name}”.`, () => create(name))),
    ...(glossary ? ownRows(glossary) : []),
    ...(deleted.length ? [element("h3", {}, ["Deleted"]), ...deleted] : []),
  ]);
  dialog.querySelector("input")?.select();
}

/** @param {Saved} saved */
function counts({ added, changed, removed }) {
  const parts = Object.entries({ added, changed, removed }).filter(([, count]) => count);
  return parts.map(([verb, count]) => `${entries(count)} ${verb}`).join(", ");
}

/**
 * @param {Place} place
 * @param {number} change
 */
export async function undoAndTell(place, change) {
  const saved = await undo(place, change);
  const left = saved.skipped ? ` Left alone, as changed again since: ${entries(saved.skipped)}.` : "";
  say(saved.change ? `Undone: ${counts(saved)}.${left}` : `That was undone already.${left}`);
}

/** @param {Place} place */
export async function showHistory(place) {
  /** @type {{changes: Change[]}} */
  const { changes } = await get(pathTo(place, "changes"));
  const lines = changes.map((change) => {
    const { added, changed, removed, term } = change;
    const what =
      added + changed + removed > 1 ? counts(change) : `“${term}” ${added ? "added" : changed ? "changed" : "removed"}`;
    const time = new Date(1000 * change.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const undoIt = () => undoAndTell(place, change.id).then(() => dialog.close());
    return element("li", { className: "line" }, [
      element("span", {}, [`${what} ${CAUSES[change.cause] ?? ""}`, element("div", { className: "faint" }, [time])]),
      change.undone
        ? element("span", { className: "faint" }, ["undone"])
        : button("Undo", undoIt, { ariaLabel: `Undo ${what}` }),
    ]);
  });
  const dialog = openDialog("History", [lines.length ? element("ul", {}, lines) : "Nothing has been changed yet."]);
}

/**
 * @param {Place} place
 * @param {string} name
 */
export function offerExport(place, name) {
  const lines = Object.entries(FORMATS).map(([format, use]) => {
    const download = async () => {
      const file = await (await send(pathTo(place, "export", { format }))).blob();
      save(file, `${name}.${place.pair.source}-${place.pair.target}.${format}`);
      dialog.close();
    };
    return element("div", { className: "line" }, [element("span", {}, [use]), button(format.toUpperCase(), download)]);
  });
  const dialog = openDialog("Export", [
    ...lines,
    element("p", { className: "faint" }, ["Each holds every field, and can be imported again."]),
  ]);
}
