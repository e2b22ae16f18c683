// The form for one entry, new or old. What is typed in it outlives a reload until the server has it.

import { ApiError } from "./api.js";
import { element, messageOf } from "./dom.js";
import { button, sentence, summary, tick } from "./glossary-parts.js";

/** @import { Edit, Entry } from "./glossary-state.js" */

/**
 * @typedef {Record<Exclude<keyof Entry, "exact">, string> & {exact: boolean}} Typed
 * @typedef {{id?: number, before?: Entry, typed: Typed}} Draft
 */

const PARTS_OF_SPEECH = ["noun", "verb", "adjective", "adverb"];
const GENDERS = ["masculine", "feminine", "neuter"];
const REQUESTS = { source: "Give the term.", targets: "Give a translation, or a term that must not be used." };
const CONFLICT = 409;

/** @param {string[]} terms */
const joined = (terms) => terms.map((term) => term.replaceAll("|", "\\|")).join(" | ");
/** @param {string} text */
const split = (text) =>
  text
    .split(/(?<!\\)\|/)
    .map((term) => term.trim().replaceAll("\\|", "|"))
    .filter(Boolean);

/**
 * @param {Entry} [entry]
 * @returns {Typed}
 */
export const typedFrom = (entry) => ({
  source: joined([entry?.source ?? ""]),
  targets: joined(entry?.targets ?? []),
  forbidden: joined(entry?.forbidden ?? []),
  part_of_speech: entry?.part_of_speech ?? "",
  gender: entry?.gender ?? "",
  note: entry?.note ?? "",
  exact: entry?.exact ?? false,
});

/**
 * Several source terms become an entry each.
 * @param {Draft} draft
 * @returns {Edit[]}
 */
function editsFor({ id, before, typed }) {
  const lists = { targets: split(typed.targets), forbidden: split(typed.forbidden), gender: typed.gender || null };
  const [first = "", ...others] = split(typed.source);
  const after = { ...typed, ...lists, source: first };
  return [{ id, before, after }, ...others.map((source) => ({ after: { ...after, source } }))];
}

/**
 * Forbidden terms alone make an entry too: they are banned everywhere.
 * @param {Typed} typed
 */
function lackingField({ source, targets, forbidden }) {
  const [hasSource, hasTargets, hasForbidden] = [source, targets, forbidden].map((text) => split(text).length > 0);
  if (hasTargets ? hasSource : hasForbidden) return undefined;
  return hasSource ? "targets" : "source";
}

/**
 * @param {string[]} values
 * @param {string} own
 */
const choice = (values, own) =>
  element(
    "select",
    {},
    [...new Set(["", ...values, own])].map((value) => new Option(value || "unspecified", value)),
  );

/**
 * @param {Draft} draft It is changed in place.
 * @param {object} owner
 * @param {(edits: Edit[]) => Promise<void>} owner.save
 * @param {() => void} owner.keep Called whenever the draft has changed.
 * @param {() => void} [owner.cancel] Without it, the form adds entries, one after another.
 */
export function entryForm(draft, { save, keep, cancel }) {
  const line = (placeholder = "") =>
    element("input", { dir: "auto", spellcheck: false, autocapitalize: "off", autocomplete: "off", placeholder });
  const fields = {
    source: line(),
    targets: line(cancel ? "" : "preferred | synonym"),
    forbidden: line(),
    part_of_speech: choice(PARTS_OF_SPEECH, draft.typed.part_of_speech),
    gender: choice(GENDERS, draft.typed.gender),
    note: element("textarea", { dir: "auto", rows: 1 }),
  };
  const names = /** @type {(keyof typeof fields)[]} */ (Object.keys(fields));
  const exact = element("input", { type: "checkbox" });
  /** @type {(text: string, name: keyof typeof fields) => HTMLElement} */
  const labelled = (text, name) => element("label", {}, [element("span", {}, [text]), fields[name]]);

  const more = element("div", { className: "more" }, [
    labelled("Part of speech", "part_of_speech"),
    labelled("Gender", "gender"),
    tick("Exact: never inflected", exact),
    labelled("Note", "note"),
  ]);
  const toggle = button("More", () => showMore(Boolean(more.hidden)), { ariaLabel: "More fields" });
  const submit = element("button", { className: "primary" }, [cancel ? "Save" : "Add"]);
  const other = cancel ? button("Cancel", cancel) : toggle;
  const alert = element("p", { className: "alarm", role: "alert" });
  const form = element("form", { className: "entry-form", ariaLabel: cancel ? "Edit entry" : "New entry" }, [
    labelled("Term", "source"),
    labelled("Translate as", "targets"),
    labelled("Never as", "forbidden"),
    more,
    element("div", { className: "actions" }, [submit, other]),
    alert,
  ]);

  /** @param {boolean} isShown */
  function showMore(isShown) {
    // No field that holds something is ever out of sight.
    const { part_of_speech, gender, note } = draft.typed;
    more.hidden = !(isShown || part_of_speech || gender || note || draft.typed.exact);
    toggle.ariaExpanded = String(!more.hidden);
  }

  /** @param {Typed} typed */
  function fill(typed) {
    draft.typed = typed;
    fields.part_of_speech.replaceChildren(...choice(PARTS_OF_SPEECH, typed.part_of_speech).options);
    for (const name of names) fields[name].value = typed[name];
    exact.checked = typed.exact;
  }

  /** @param {boolean} isBusy */
  function lock(isBusy) {
    form.ariaBusy = isBusy ? "true" : null;
    for (const field of [fields.source, fields.targets, fields.forbidden, fields.note]) field.readOnly = isBusy;
  }

  /**
   * Shows the other person's version. Saving again puts only what was changed here over it.
   * @param {Entry | null} current
   */
  function meet(current) {
    const old = new Map(Object.entries(typedFrom(draft.before)));
    const mine = Object.entries(draft.typed).filter(([name, value]) => value !== old.get(name));
    if (current) fill({ ...typedFrom(current), ...Object.fromEntries(mine) });
    Object.assign(draft, { id: current ? draft.id : undefined, before: current ?? undefined });
    alert.replaceChildren(
      ...(current
        ? ["Someone else has changed this entry to: ", summary(current)]
        : ["Someone else has removed this entry."]),
    );
    submit.textContent = current ? "Save mine" : "Add it again";
    other.textContent = current ? "Keep theirs" : "Leave it removed";
    keep();
  }

  form.oninput = () => {
    for (const name of names) draft.typed[name] = fields[name].value;
    draft.typed.exact = exact.checked;
    keep();
  };
  form.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel?.();
    if (event.key === "Enter" && !event.shiftKey && event.target === fields.note) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const lacking = lackingField(draft.typed);
    alert.textContent = lacking ? REQUESTS[lacking] : "";
    if (lacking) return fields[lacking].focus();
    lock(true);
    try {
      await save(editsFor(draft));
      if (cancel) return;
      fill(typedFrom());
      keep();
      if (form.contains(document.activeElement)) fields.source.focus();
    } catch (error) {
      if (error instanceof ApiError && error.status === CONFLICT) meet(error.body.current);
      else alert.textContent = sentence(messageOf(error));
    } finally {
      lock(false);
    }
  };
  fill(draft.typed);
  showMore(Boolean(cancel));
  return form;
}
