// The small pieces that the glossary's panel and dialogs are built from.

import { counted, element, messageOf } from "./dom.js";

/** @import { Entry } from "./glossary-state.js" */

export const statusLine = element("p", { id: "glossary-status", role: "status" });

/** @param {string} text */
export function say(text, isError = false) {
  Object.assign(statusLine, { textContent: text, className: isError ? "alarm" : "" });
}

/** @param {string} text */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.?$/, ".");

/** @param {unknown} error */
export const complain = (error) => say(sentence(messageOf(error)), true);

/** @param {number} count */
export const entries = (count) => counted(count, "entry", "entries");

/** @param {Entry} entry */
export const nameOf = (entry) => entry.source || entry.forbidden[0];

/**
 * It ignores clicks while its action runs, and the second of a double click, which may land on what has moved up.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Partial<HTMLButtonElement>} properties
 */
export function button(label, action, properties = {}) {
  const made = element("button", { type: "button", ...properties }, [label]);
  made.onclick = async (event) => {
    if (event.detail > 1 || made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      const alert = made.closest("dialog[open]")?.querySelector("[role=alert]");
      if (alert) alert.textContent = sentence(messageOf(error));
      else complain(error);
    } finally {
      made.ariaBusy = null;
    }
  };
  return made;
}

/**
 * @param {string} text
 * @param {HTMLInputElement} box
 */
export const tick = (text, box) => element("label", { className: "tick" }, [box, text]);

/**
 * Opens it. It is gone from the page once closed.
 * @param {string} title
 * @param {(Node | string)[]} content
 * @param {Node[]} actions
 */
export function openDialog(title, content, actions = [], closing = "Close") {
  const dialog = element("dialog", { className: "glossary-dialog", ariaLabel: title });
  dialog.append(
    element("h2", {}, [title]),
    element("div", { className: "content" }, content),
    element("p", { className: "alarm", role: "alert" }),
    element("div", { className: "actions" }, [button(closing, () => dialog.close()), ...actions]),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string[]} list
 * @param {string} className
 */
export const terms = (list, className) =>
  list.flatMap((term, index) => [index ? " " : "", element("bdi", { className }, [term])]);

/** @param {Entry} entry */
export function details({ part_of_speech, gender, exact, note }) {
  const tags = [part_of_speech, gender, exact && "exact"].filter((tag) => typeof tag === "string");
  return [...terms(tags, "tag"), " ", ...terms(note ? [note] : [], "note")];
}

/**
 * All of an entry, as one line.
 * @param {Entry} entry
 */
export function summary(entry) {
  return element("span", { className: "summary" }, [
    element("bdi", { className: "source" }, [entry.source || "(anywhere)"]),
    entry.targets.length ? " → " : " ",
    ...terms(entry.targets, "target"),
    entry.forbidden.length ? ", never " : " ",
    ...terms(entry.forbidden, "never"),
    " ",
    ...details(entry),
  ]);
}
