// Keeps the translation in step with the text, the glossary and the languages.

import { patiently, post } from "./api.js";
import { connection, isAway } from "./connection.js";
import { byId, counted, element, messageOf, setText } from "./dom.js";
import { choosePair } from "./languages.js";
import { termBadges } from "./marks.js";
import { drawLines, setUpPanes } from "./panes.js";
import { store, stored } from "./storage.js";

/** @import { Pair } from "./languages.js" */
/** @import { Line } from "./panes.js" */

const TYPING_PAUSE = 300; // milliseconds
const LONGEST_DIMMING = 2000;
const SLOW = 10_000;
const LINES_AT_ONCE = 32; // so that a long text appears as it is translated
const CHARACTERS_AT_ONCE = 4000;
const LISTED_WARNINGS = 20;
const EXAMPLE_LINES = [
  "Charge the battery before you use the scanner.",
  "The dashboard shows the receipts of all tenants.",
  "Each page is saved in the folder that you selected.",
];
const EXAMPLE_TERMS = [
  { source: "battery", targets: ["Akku"], forbidden: ["Batterie"] },
  { source: "dashboard", targets: ["Leitstand"] },
  { source: "folder", targets: ["Mappe"], forbidden: ["Ordner"] },
  { source: "receipt", targets: ["Beleg"] },
  { source: "tenant", targets: ["Mandant"], forbidden: ["Mieter"] },
];

const source = /** @type {HTMLTextAreaElement} */ (byId("source"));

/** @type {Pair | undefined} */
let pair;
/** @type {() => Promise<string[]>} */
let glossaries;
/** @type {Line[]} */
let lines = [];
let request = new AbortController();
let isExample = false;
let isSlow = false;
let hasFailed = false;

const staleLines = () => lines.filter((line) => line.stale);
const translation = () => lines.map((line) => line.result?.text ?? "").join("\n");
const hasExample = () => pair?.source === "en" && pair.target === "de";

/**
 * @param {string} message Empty to take it away.
 * @param {() => void} [tryAgain]
 */
export function showFailure(message, tryAgain) {
  byId("failure").hidden = !message;
  byId("error").textContent = message;
  byId("try-again").onclick = tryAgain ?? null;
}

/** An edited line shows its old translation, dimmed, only for the moment that a new one usually takes. */
function dropOldResults() {
  for (const line of staleLines()) Object.assign(line, { result: undefined, drawn: undefined });
  draw();
}

/**
 * @param {number} milliseconds
 * @param {() => void} action
 */
function whileWaiting(milliseconds, action) {
  const { signal } = request;
  const waiting = staleLines()[0];
  setTimeout(() => signal.aborted || hasFailed || !waiting?.stale || action(), milliseconds);
}

function update(keepsResults = true) {
  store("text", source.value, "sessionStorage");
  const texts = source.value.split("\n");
  const wasExample = isExample;
  isExample = hasExample() && texts.some((text) => EXAMPLE_LINES.includes(text));
  const kept = keepsResults && isExample === wasExample ? lines.filter((line) => !line.stale) : [];
  const known = new Map(kept.map((line) => [line.text, line]));
  const old = texts.length === lines.length && !isAway() ? lines : [];
  lines = texts.map((text, index) => {
    const same = known.get(text);
    known.delete(text);
    return same ?? (text.trim() ? { text, stale: true, result: old[index]?.result } : { text });
  });
  request.abort();
  request = new AbortController();
  isSlow = hasFailed = false;
  showFailure("");
  whileWaiting(TYPING_PAUSE, translate);
  draw();
}

function nextBatch() {
  let characters = 0;
  const first = staleLines().slice(0, LINES_AT_ONCE);
  return first.filter((line, index) => (characters += line.text.length) <= CHARACTERS_AT_ONCE || !index);
}

async function translate() {
  if (!pair) return;
  const { signal } = request;
  try {
    for (let batch; (batch = nextBatch()).length; ) {
      whileWaiting(LONGEST_DIMMING, dropOldResults);
      whileWaiting(SLOW, () => {
        isSlow = true;
        draw();
      });
      const terms = { glossary_ids: await glossaries(), glossary: isExample ? EXAMPLE_TERMS : [] };
      const fields = { ...pair, ...terms, texts: batch.map((line) => line.text) };
      const { translations } = await patiently((attempt) => post("translate", fields, attempt), signal);
      signal.throwIfAborted();
      batch.forEach((line, index) => Object.assign(line, { result: translations[index], stale: false, drawn: undefined }));
      isSlow = false;
      draw();
    }
  } catch (error) {
    if (signal.aborted) return;
    hasFailed = true;
    showFailure(`The text is not translated: ${messageOf(error)}`, () => update());
    dropOldResults();
  }
}

function state() {
  if (!staleLines().length) return "";
  if (hasFailed) return "Not translated";
  if (isAway()) return "Waiting for the server…";
  return isSlow ? "The server is slow to answer. Still trying…" : "Translating…";
}

function draw() {
  drawLines(lines, pair);
  const results = lines.flatMap((line) => (line.result && !line.stale ? [line.result] : []));
  byId("target").ariaBusy = String(!hasFailed && staleLines().length > 0);
  setText(byId("state"), state());
  byId("copy").toggleAttribute("disabled", !results.length || staleLines().length > 0);
  byId("example").hidden = Boolean(source.value) || !hasExample();
  const terms = EXAMPLE_TERMS.map((term) => `${term.source} → ${term.targets[0]}`).join(", ");
  setText(byId("example-terms"), isExample ? `The example brings its own terms, which are not saved: ${terms}.` : "");

  /** @type {Record<string, number>} */
  const counts = {};
  for (const { status } of results.flatMap((result) => result.terms)) counts[status] = (counts[status] ?? 0) + 1;
  byId("tally").replaceChildren(...termBadges(counts));
  const warnings = lines.flatMap((line, index) =>
    (line.stale ? [] : (line.result?.warnings ?? [])).map(({ message }) => `Line ${index + 1}: ${message}`),
  );
  const more = warnings.splice(LISTED_WARNINGS).length;
  if (more) warnings.push(`and ${counted(more, "more warning")}`);
  byId("warnings").replaceChildren(...warnings.map((text) => element("li", {}, [text])));
}

async function copy() {
  getSelection()?.selectAllChildren(byId("target"));
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(translation());
  } catch {
    isCopied = document.execCommand("copy"); // it is refused, or over plain HTTP not even there
  }
  byId("state").textContent = isCopied ? "Copied" : "Selected, for you to copy";
}

export const translateAfresh = () => update(false);

/** @param {Pair} chosen */
export function useTextPair(chosen) {
  pair = chosen;
  source.lang = byId("mirror").lang = pair.source;
  byId("target").lang = pair.target;
  lines = [];
  update();
}

/** @param {() => Promise<string[]>} chosenGlossaries */
export function setUpText(chosenGlossaries) {
  glossaries = chosenGlossaries;
  source.value ||= stored("text", "sessionStorage") ?? "";
  source.oninput = () => update();
  setUpPanes();
  connection.addEventListener("change", dropOldResults);
  byId("swap").onclick = () => {
    if (!staleLines().length) source.value = translation();
    if (pair) choosePair(pair.target, pair.source);
  };
  byId("copy").onclick = copy;
  byId("example").onclick = () => {
    source.value = EXAMPLE_LINES.join("\n");
    source.focus();
    update();
  };
  update();
}
