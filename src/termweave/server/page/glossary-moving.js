// The first release kept glossaries in the browser. They move to the server, and leave the browser once it has them.

import { patiently, post } from "./api.js";
import { element, messageOf } from "./dom.js";
import { button, entries, summary } from "./glossary-parts.js";
import { chosen, create, randomId, refresh } from "./glossary-state.js";
import { store, stored, storedKeys } from "./storage.js";

/** @import { Entry } from "./glossary-state.js" */

const PREFIX = "glossary v1 "; // and then the two languages
const SALT = "glossary salt";
const LONGEST_TERM = 1000;
const LONGEST_ENTRY = 9900; // the server's limit, less room for the part of speech

/** @param {string} term */
const cleaned = (term) => term.replace(/[\p{Cc}\u2028\u2029\ufffe\uffff]/gu, " ").trim();

/**
 * A source with bars stood for several terms, unless its translation has them too.
 * @param {Entry} old
 * @returns {Entry[]} None for an entry that is unfinished or too long.
 */
function converted(old) {
  const [targets, forbidden] = [old.targets, old.forbidden].map((terms) => terms.map(cleaned).filter(Boolean));
  const source = cleaned(old.source);
  const isComplete = targets.length ? source : forbidden.length;
  const terms = [source, ...targets, ...forbidden];
  const fits = terms.join().length <= LONGEST_ENTRY && terms.every((term) => [...term].length <= LONGEST_TERM);
  if (!isComplete || !fits) return [];
  const parts = source.split("|").map(cleaned);
  const sources = parts.every(Boolean) && !targets.join().includes("|") ? parts : [source];
  return sources.map((source) => ({ ...old, source, targets, forbidden }));
}

/**
 * The same for the same text in this browser, so that neither a second tab nor a second try makes a second glossary.
 * @param {string} text
 */
function idFor(text) {
  const salt = stored(SALT) ?? randomId();
  const salted = text + (store(SALT, salt) ? salt : "");
  const lanes = [0x01000193, 0x9e3779b1, 0x85ebca77, 0xc2b2ae3d].map((factor) => {
    let hash = factor;
    for (let at = 0; at < salted.length; at++) hash = Math.imul(hash ^ (hash >>> 15) ^ salted.charCodeAt(at), factor);
    return (hash >>> 0).toString(16).padStart(8, "0");
  });
  return lanes.join("");
}

/** @returns {[string, Entry[]][]} */
const kept = () =>
  storedKeys(PREFIX)
    .sort()
    .map((key) => [key, stored(key)]);

async function move() {
  const old = kept().filter(([, own]) => Array.isArray(own));
  const dictionaries = old
    .map(([key, own]) => {
      const [source, target] = key.slice(PREFIX.length).split(" ");
      return { source, target, entries: own.flatMap(converted) };
    })
    .filter((dictionary) => dictionary.entries.length);
  if (!dictionaries.length) return "";
  const date = new Date().toLocaleDateString("en-GB", { dateStyle: "medium" });
  // On the server, the variants of a language share their entries. The browser kept zh-Hans and zh-Hant apart.
  const groups = Map.groupBy(dictionaries, ({ source, target }) =>
    (source + target).includes("-") ? `From a browser, ${date}, ${source} to ${target}` : `From a browser, ${date}`,
  );
  for (const [name, own] of groups) {
    const id = await create(name, own, idFor(JSON.stringify(own)));
    if (!chosen()) await patiently(() => post(`glossaries/${id}/restore`, {})).then(refresh);
  }
  for (const [key, own] of old) {
    const left = own.filter((entry) => !converted(entry).length);
    // A tab of the old page may have written meanwhile.
    if (JSON.stringify(stored(key)) === JSON.stringify(own)) store(key, left.length ? left : undefined);
  }
  const count = dictionaries.reduce((sum, dictionary) => sum + dictionary.entries.length, 0);
  const names = [...groups.keys()].map((name) => `“${name}”`).join(" and ");
  return `This browser’s ${entries(count)} moved to the server, as ${names}. Everyone who uses the server can see them.`;
}

/** @returns {Promise<HTMLElement[]>} What there is to tell. */
export async function moveBrowserGlossaries() {
  /** @type {(content: (Node | string)[], label: string, action?: () => void) => HTMLElement} */
  const notice = (content, label, action) => {
    const dismiss = button(label, () => {
      action?.();
      made.remove();
    });
    const made = element("div", { className: "notice line", role: "status" }, [element("div", {}, content), dismiss]);
    return made;
  };
  try {
    const moved = await move();
    const unfinished = kept().filter(([, own]) => Array.isArray(own) && !own.flatMap(converted).length);
    const items = unfinished.flatMap(([, own]) => own).filter((entry) => entry.source || entry.targets.length);
    const list = element(
      "ul",
      {},
      items.map((entry) => element("li", {}, [summary(entry)])),
    );
    const forget = () => unfinished.forEach(([key]) => store(key, undefined));
    return [
      ...(moved ? [notice([moved], "OK")] : []),
      ...(items.length
        ? [notice(["These are unfinished or too long, so they stay in this browser:", list], "Forget them", forget)]
        : []),
    ];
  } catch (error) {
    return [
      notice([`This browser’s glossary could not be moved to the server, so it stays here: ${messageOf(error)}`], "OK"),
    ];
  }
}
