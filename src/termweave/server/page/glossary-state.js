// Which glossary is chosen, and what the server says of it. Others change it too, so the page keeps asking.

import { get, patiently, post } from "./api.js";
import { pause } from "./dom.js";
import { store, stored } from "./storage.js";

/**
 * @typedef {{source: string, target: string}} Pair
 * @typedef {{source: string, targets: string[], forbidden: string[], exact: boolean, part_of_speech: string | null,
 *   note: string, gender: string | null}} Entry
 * @typedef {{id?: number, before?: Entry, after?: Partial<Entry>}} Edit
 * @typedef {Pair & {revision: number, entries: number, duplicates: number}} Dictionary
 * @typedef {{id: string, name: string, deleted: boolean, dictionaries: Dictionary[]}} Glossary
 * @typedef {{id: string, pair: Pair}} Place A glossary's entries for one pair.
 * @typedef {{change: number | null, added: number, changed: number, removed: number, skipped: number}} Saved
 */

const POLL_MILLISECONDS = 3000;
const CHOICE = "chosen glossary";
const OWN_CHANGES = "glossary changes";
const REMEMBERED_CHANGES = 200;

export const state = {
  pair: { source: "", target: "" },
  /** @type {Glossary[]} */
  glossaries: [],
  /** @type {string | undefined} Empty for none. */
  choice: stored(CHOICE),
};
/** Its "change" event says that `state` may have changed. */
export const events = new EventTarget();

/** @type {(Place & {change: number})[]} This tab's own, the latest last. */
let ownChanges = stored(OWN_CHANGES, "sessionStorage") ?? [];
let asked = 0;
let answered = 0;

export const announce = () => events.dispatchEvent(new Event("change"));
export const living = () => state.glossaries.filter((glossary) => !glossary.deleted);
export const chosen = () => living().find((glossary) => glossary.id === state.choice);

/** @param {string} code */
const base = (code) => code.split("-")[0];
/** @type {(one: Pair, other: Pair) => boolean} A dictionary serves every regional variant of its languages. */
export const sameLanguages = (one, other) =>
  base(one.source) === base(other.source) && base(one.target) === base(other.target);

/** @param {Glossary | undefined} glossary */
export const dictionaryOf = (glossary) => glossary?.dictionaries.find((own) => sameLanguages(own, state.pair));

/** @returns {Place | undefined} */
export const currentPlace = () => chosen() && { id: state.choice ?? "", pair: state.pair };

/** @param {string} id */
export function choose(id) {
  store(CHOICE, (state.choice = id));
  announce();
}

export async function refresh() {
  const number = ++asked;
  const { glossaries } = await patiently((signal) => get("glossaries", signal));
  if (number < answered) return;
  answered = number;
  state.glossaries = glossaries;
  const hasChosen = state.choice === "" || state.glossaries.some(({ id }) => id === state.choice);
  const first = living().find(dictionaryOf) ?? living()[0];
  if (!hasChosen && first) choose(first.id);
  else announce();
}

export async function keepFresh() {
  const look = () => document.hidden || refresh().catch(() => {}); // the next look will do
  document.addEventListener("visibilitychange", look);
  for (;;) {
    await pause(POLL_MILLISECONDS);
    await look();
  }
}

export const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * Makes a glossary and chooses it. The id comes from here, so that a repeated request makes no second one.
 * @param {string} name
 * @param {object[]} dictionaries
 * @returns {Promise<string>}
 */
export async function create(name, dictionaries = [state.pair], id = randomId()) {
  const made = await patiently((signal) => post("glossaries", { name, id, dictionaries }, signal));
  await refresh();
  choose(made.id);
  return made.id;
}

export function freeName() {
  const names = new Set(living().map(({ name }) => name));
  let name = "Glossary";
  for (let number = 2; names.has(name); number++) name = `Glossary ${number}`;
  return name;
}

/** Where new entries go: into the chosen glossary, or else a new one. */
export async function placeFor(pair = state.pair) {
  if (!chosen()) await refresh();
  return { id: chosen()?.id ?? (await create(freeName(), [pair])), pair };
}

/**
 * @param {Place} place
 * @param {string} route
 * @param {Record<string, string>} query
 */
export const pathTo = ({ id, pair }, route, query = {}) =>
  `glossaries/${id}/${route}?${new URLSearchParams({ ...pair, ...query })}`;

/** @param {typeof ownChanges} changes */
function keepChanges(changes) {
  store(OWN_CHANGES, (ownChanges = changes.slice(-REMEMBERED_CHANGES)), "sessionStorage");
}

/**
 * @param {Place} place
 * @param {Saved} saved
 */
export function noteChange(place, { change }) {
  if (change) keepChanges([...ownChanges, { ...place, change }]);
}

export const lastOwnChange = () =>
  ownChanges.findLast(({ id, pair }) => id === chosen()?.id && sameLanguages(pair, state.pair));

/**
 * Once this is done, the edits are on the server's disk.
 * @param {Place} place
 * @param {Edit[]} edits
 * @returns {Promise<Saved>}
 */
export async function saveEdits(place, edits) {
  const saved = await patiently((signal) => post(pathTo(place, "changes"), { edits }, signal));
  noteChange(place, saved);
  return saved;
}

/**
 * @param {Place} place
 * @param {number} change
 * @returns {Promise<Saved>}
 */
export async function undo(place, change) {
  try {
    return await patiently((signal) => post(pathTo(place, "undo"), { change }, signal));
  } finally {
    keepChanges(ownChanges.filter((own) => own.change !== change)); // one that can't be undone must not block the rest
    await refresh();
  }
}
