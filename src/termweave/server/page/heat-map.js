// The attention between one sentence and its translation.

import { post } from "./api.js";
import { byId, element } from "./dom.js";
import { counterparts, textOf, wordsOf } from "./panes.js";

const LONGEST_LABEL = 18;
const NO_SENTENCE = "Once a text is translated, this shows which source words each of its words draws on.";
const LEGEND = "The stronger a cell, the more its row's word draws on its column's. Outlined cells are linked words.";

let shown, request;

// A line's sentences on one side, each as the indices of its words.
function sentences(line, side, language) {
  const words = wordsOf(line.result, side);
  let start = 0;
  return Array.from(new Intl.Segmenter(language, { granularity: "sentence" }).segment(textOf(line, side)), (found) => {
    const [from, to] = [start, (start += Array.from(found.segment).length)];
    const own = [...words.keys()].filter((word) => words[word][0] < to && words[word][1] > from);
    return { text: found.segment.trim(), words: own };
  });
}

// The sentence around a word, and the one on the other side that most of its links lead to.
function sentencePair({ line, side, word }, pair) {
  const other = side === "source" ? "target" : "source";
  const own = sentences(line, side, pair[side]).find(({ words }) => words.includes(word));
  const linked = new Set(own.words.flatMap((index) => counterparts(line.result, side, index)));
  const links = ({ words }) => words.filter((index) => linked.has(index)).length;
  const [best] = sentences(line, other, pair[other]).sort((one, another) => links(another) - links(one));
  return { [side]: own.text, [other]: best?.text ?? "" };
}

function label(word, scope) {
  const characters = Array.from(word);
  const short = characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL).join("")}…` : word;
  return element("th", { scope, title: word }, [element("span", {}, [short])]);
}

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
  const head = element("tr", {}, [element("td"), ...source_words.map((word) => label(word, "col"))]);
  return element("table", {}, [element("thead", {}, [head]), element("tbody", {}, rows)]);
}

function show(note, ...content) {
  byId("heat-map").replaceChildren(...content);
  byId("heat-note").textContent = note;
}

export async function showAttention(place, pair) {
  const found = place && sentencePair(place, pair);
  const asked = found && { ...pair, text: found.source, translation: found.target };
  if (shown === JSON.stringify(asked)) return;
  shown = JSON.stringify(asked);
  request?.abort();
  if (!asked) return show(NO_SENTENCE);
  const { signal } = (request = new AbortController());
  try {
    show(LEGEND, table(await post("align", asked, signal)));
  } catch (error) {
    if (signal.aborted) return;
    shown = undefined;
    show(error.message);
  }
}
