// Importing a file: first what it would do, and only then the import.

import { ApiError, upload } from "./api.js";
import { element, messageOf } from "./dom.js";
import { button, entries, openDialog, say, sentence, summary, tick } from "./glossary-parts.js";
import { chosen, create, noteChange, randomId, refresh, state } from "./glossary-state.js";
import { pairName } from "./languages.js";

/** @import { Entry } from "./glossary-state.js" */
/** @typedef {{count: number, first: {entry: Entry, before: Entry | null, reason: string | null}[]}} Listing */

const CHANGED_SINCE = 409;

/**
 * @param {string} title
 * @param {Listing} listing
 */
function section(title, { count, first }, open = false) {
  const items = first.map(({ entry, before, reason }) =>
    element("li", {}, [
      summary(entry),
      ...(before ? [element("div", { className: "faint" }, ["in place of ", summary(before)])] : []),
      ...(reason ? [element("div", { className: "faint" }, [sentence(reason)])] : []),
    ]),
  );
  if (count > first.length)
    items.push(element("li", { className: "faint" }, [`and ${entries(count - first.length)} more`]));
  const heading = `${title} ${entries(count)}`;
  if (!count) return element("p", { className: "faint" }, [heading]);
  return element("details", { open }, [element("summary", {}, [heading]), element("ul", {}, items)]);
}

/**
 * Done once its dialog is closed.
 * @param {File} file
 */
export function importFile(file) {
  const [glossary, { pair }, newId] = [chosen(), state, randomId()];
  const name = glossary?.name ?? (file.name.replace(/(\.\w+-[\w-]+)?\.\w+$/, "") || file.name);
  const [replace, merge] = [true, false].map((checked) => element("input", { type: "checkbox", checked }));
  const options = [
    tick("Replace entries for the same term", replace),
    tick("Join the file’s rows for the same term", merge),
  ];
  const progress = element("p", { role: "status" });
  const listings = element("div", { className: "listings" });
  const confirm = button("Import", importIt, { className: "primary" });
  const dialog = openDialog(`Import ${file.name}`, [progress, ...options, listings], [confirm], "Cancel");
  const alert = /** @type {HTMLElement} */ (dialog.querySelector("[role=alert]"));
  const fields = () => ({ ...pair, file, replace: `${replace.checked}`, merge: `${merge.checked}` });
  let plan = "";
  let reading = new AbortController();

  async function preview() {
    reading.abort();
    const { signal } = (reading = new AbortController());
    [confirm.disabled, progress.textContent, alert.textContent] = [true, "Reading the file…", ""];
    try {
      const found = await upload("glossaries/preview", { ...fields(), glossary: glossary?.id ?? "" }, signal);
      plan = found.plan;
      progress.textContent = `Into ${glossary ? "" : "a new glossary, "}“${name}”, for ${pairName(pair)}.`;
      alert.textContent = found.warning ? sentence(found.warning) : "";
      options[0].hidden &&= !found.replaced.count;
      options[1].hidden &&= !found.repeated;
      const { added, replaced, skipped } = found;
      listings.replaceChildren(
        section("Adds", added, !replaced.count),
        section("Replaces", replaced, true),
        section("Skips", skipped, !added.count && !replaced.count),
      );
      confirm.disabled = !added.count && !replaced.count;
    } catch (error) {
      if (!signal.aborted) [progress.textContent, alert.textContent] = ["", sentence(messageOf(error))];
    }
  }

  async function importIt() {
    progress.textContent = "Importing…";
    try {
      const id = glossary?.id ?? (await create(name, [pair], newId));
      const saved = await upload(`glossaries/${id}/import`, { ...fields(), plan });
      noteChange({ id, pair }, saved);
      const [replaced, skipped] = [saved.changed, saved.skipped].map((count) => count.toLocaleString("en"));
      say(`Added ${entries(saved.added)}, replaced ${replaced} and skipped ${skipped}.`);
      dialog.close();
      await refresh();
    } catch (error) {
      progress.textContent = "";
      if (error instanceof ApiError && error.status === CHANGED_SINCE) await preview();
      throw error;
    }
  }

  for (const option of options) Object.assign(option, { hidden: true, onchange: preview });
  preview();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(reading.abort())));
}
