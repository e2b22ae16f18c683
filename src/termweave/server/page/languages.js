// The languages that the server has, and the pair that is chosen.

import { get, patiently } from "./api.js";
import { byId, setOptions } from "./dom.js";
import { store, stored } from "./storage.js";

/** @typedef {{source: string, target: string}} Pair */

const from = /** @type {HTMLSelectElement} */ (byId("from"));
const to = /** @type {HTMLSelectElement} */ (byId("to"));

/** @type {{names: Record<string, string>, targets: Record<string, string[]>}} */
let served;

/** @type {(pair: Pair) => void} */
let onChoose;

/** @returns {Pair} */
export const chosenPair = () => ({ source: from.value, target: to.value });

/** @param {string} code */
export function languageName(code) {
  const variant = code.replace(/^[^-]*-?/, "");
  return served.names[code] ? served.names[code] + (variant && ` (${variant})`) : code;
}

/** @param {Pair} pair */
export const pairName = ({ source, target }) => `${languageName(source)} → ${languageName(target)}`;

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} codes
 * @param {string} wanted
 */
function offer(select, codes, wanted) {
  const options = codes.map((code) => [languageName(code), code]).sort(([one], [other]) => one.localeCompare(other));
  setOptions(select, options, codes.includes(wanted) ? wanted : codes[0]);
}

/**
 * @param {string} source
 * @param {string} target
 */
export function choosePair(source, target) {
  offer(from, Object.keys(served.targets), source);
  offer(to, served.targets[from.value], target);
  store("pair", `${from.value} ${to.value}`); // for new tabs
  store("pair", `${from.value} ${to.value}`, "sessionStorage");
  byId("swap").hidden = !served.targets[to.value]?.includes(from.value);
  onChoose(chosenPair());
}

export async function loadLanguages() {
  served = await patiently((signal) => get("languages", signal));
}

/** @param {(pair: Pair) => void} callback Is called at once, and at each change. */
export function setUpLanguages(callback) {
  onChoose = callback;
  from.onchange = to.onchange = () => choosePair(from.value, to.value);
  const [source, target] = String(stored("pair", "sessionStorage") ?? stored("pair")).split(" ");
  choosePair(source, target);
}
