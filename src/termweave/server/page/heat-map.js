// The attention between one sentence and its translation, beside the word that it is shown for.

import { post } from "./api.js";
import { byId, element, messageOf } from "./dom.js";
import { store, stored } from "./storage.js";

/** @import { Side } from "./marks.js" */

/**
 * @typedef {{source_words: string[], target_words: string[], links: number[][], attention: number[][]}} Aligned
 * @typedef {{side: Side, index: number, piece: Element}} Word Its index is within the sentence.
 */

const GAP = 8; // pixels

const box = byId("heat-map");
const wanted = /** @type {HTMLInputElement} */ (byId("shows-heat-map"));

/** @type {{asked: string, content: Promise<HTMLElement>, request: AbortController} | null} */
let last = null;
/** @type {Word | null} */
let word = null;

/** A pinned map takes the pointer, so that it can be scrolled. Any other lets it through to the words below. */
export const isPinned = () => Boolean(word) && box.classList.contains("pinned");

/** @type {(text: string, scope: string) => HTMLElement} */
const label = (text, scope) => element("th", { scope, title: text }, [element("span", {}, [text])]);

/** @param {Aligned} aligned */
function table({ source_words, target_words, links, attention }) {
  const linked = new Set(links.map(String));
  const rows = target_words.map((target, row) => {
    const cells = source_words.map((source, column) => {
      const weight = `${Math.round(100 * attention[row][column])}%`;
      const cell = element("td", { title: `${source} → ${target}: ${weight}`, ariaLabel: weight });
      cell.classList.toggle("linked", linked.has(`${column},${row}`));
      cell.style.setProperty("--weight", weight);
      return cell;
    });
    return element("tr", {}, [label(target, "row"), ...cells]);
  });
  const head = element("tr", {}, [element("td"), ...source_words.map((source) => label(source, "col"))]);
  return element("table", {}, [element("thead", {}, [head]), element("tbody", {}, rows)]);
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** Below the word if it fits, and otherwise on the side with more room. */
function place() {
  if (!word || box.hidden) return;
  const { top, bottom, left, right } = word.piece.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  if (bottom < 0 || top > clientHeight || left === right) return hideHeatMap();
  const [above, below] = [top - 2 * GAP, clientHeight - bottom - 2 * GAP];
  const isBelow = box.scrollHeight <= below || below >= above;
  box.style.maxHeight = `${isBelow ? below : above}px`;
  // It keeps to the word's own pane where it can, so as not to cover the counterpart.
  const pane = word.piece.closest(".pane")?.getBoundingClientRect() ?? { left, right };
  const inPane = clamp((left + right - box.offsetWidth) / 2, pane.left + GAP, pane.right - box.offsetWidth - GAP);
  box.style.left = `${clamp(inPane, GAP, clientWidth - box.offsetWidth - GAP)}px`;
  box.style.top = `${isBelow ? bottom + GAP : top - GAP - box.offsetHeight}px`;
}

/**
 * Marks the word's label, and scrolls to its strongest cell.
 * @param {HTMLTableElement} map
 * @param {Word} word
 */
function pointOut(map, { side, index }) {
  const rows = [...map.rows];
  const [heading, ...cells] = side === "source" ? rows.map((row) => row.cells[index + 1]) : (rows[index + 1]?.cells ?? []);
  map.querySelector(".current")?.classList.remove("current");
  if (!heading || !cells.length) return;
  heading.classList.add("current");
  const weight = (/** @type {Element} */ cell) => parseInt(cell.ariaLabel ?? "");
  const strongest = cells.reduce((best, cell) => (weight(cell) > weight(best) ? cell : best));
  const corner = rows[0].cells[0];
  box.scrollLeft = strongest.offsetLeft - (box.clientWidth + corner.offsetWidth) / 2;
  box.scrollTop = strongest.offsetTop - (box.clientHeight + corner.offsetHeight) / 2;
}

export function hideHeatMap() {
  word = null;
  box.hidden = true;
}

/**
 * @param {{source: string, target: string, text: string, translation: string}} sentence
 * @param {Word} shownFor
 * @param {boolean} pinned
 */
export async function showHeatMap(sentence, shownFor, pinned) {
  if (!wanted.checked) return;
  word = shownFor;
  box.classList.toggle("pinned", pinned);
  const asked = JSON.stringify(sentence);
  if (last?.asked !== asked) {
    last?.request.abort();
    box.hidden = true;
    const request = new AbortController();
    last = { asked, request, content: post("align", sentence, request.signal).then(table) };
  }
  const content = await last.content.catch((error) => element("p", { className: "alarm" }, [messageOf(error)]));
  if (word !== shownFor) return;
  if (box.firstChild !== content) box.replaceChildren(content);
  box.hidden = false;
  place();
  if (content instanceof HTMLTableElement) pointOut(content, shownFor);
  else last = null;
}

export function setUpHeatMap() {
  wanted.checked = stored("heat map") ?? true;
  wanted.onchange = () => store("heat map", wanted.checked);
  addEventListener("scroll", place);
  addEventListener("resize", place);
  addEventListener("hashchange", hideHeatMap);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    if (document.activeElement === box) byId("target").focus();
    hideHeatMap();
  });
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, (event) => {
      if (![box, byId("target")].some((own) => event.composedPath().includes(own))) hideHeatMap();
    });
  }
}
