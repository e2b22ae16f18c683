// Keeps the translation in step with the text, the glossary and the languages.

import { get, post } from "./api.js";
import { translateFile } from "./documents.js";
import { byId, counted, element, onFilesChosen } from "./dom.js";
import { glossaryIds, setUpGlossary, uploadGlossary, useGlossaryOf } from "./glossary.js";
import { showAttention } from "./heat-map.js";
import { drawLines, setUpPanes } from "./panes.js";
import { store, stored } from "./storage.js";

const TYPING_PAUSE = 300; // milliseconds
const LINES_AT_ONCE = 32; // so that a long text appears as it is translated
const LISTED_WARNINGS = 20;
const STATUSES = ["placed", "doubtful", "missing", "forbidden"];
const GLOSSARY_FILE = /\.(csv|tsv|xlsx|tbx)$/i;
const EXAMPLE = {
  text: "Charge the battery before you use the scanner.\nThe dashboard shows the receipts of all tenants.\nEach page is saved in the folder that you selected.",
  glossary: [
    { source: "battery", targets: ["Akku"], forbidden: ["Batterie"] },
    { source: "dashboard", targets: ["Leitstand"], forbidden: [] },
    { source: "folder", targets: ["Mappe"], forbidden: ["Ordner"] },
    { source: "receipt", targets: ["Beleg"], forbidden: [] },
    { source: "tenant", targets: ["Mandant"], forbidden: ["Mieter"] },
  ],
};

const source = byId("source");
let served, pair, timer, request;
let lines = [];

const staleLines = () => lines.filter((line) => line.stale);

// A line that was edited shows its old translation, dimmed, until the new one is there.
function update(keepResults = true) {
  const known = new Map(keepResults ? lines.filter((line) => !line.stale).map((line) => [line.text, line]) : []);
  const texts = source.value.split("\n");
  const old = texts.length === lines.length ? lines : [];
  lines = texts.map((text, index) => {
    const same = known.get(text);
    known.delete(text);
    return same ?? (text.trim() ? { text, stale: true, result: old[index]?.result } : { text });
  });
  request?.abort();
  clearTimeout(timer);
  timer = setTimeout(translate, TYPING_PAUSE);
  draw();
}

async function translate() {
  const { signal } = (request = new AbortController());
  try {
    for (let batch; (batch = staleLines().slice(0, LINES_AT_ONCE)).length; ) {
      const glossary = source.value === EXAMPLE.text ? EXAMPLE.glossary : [];
      const fields = { ...pair, texts: batch.map((line) => line.text), glossary, glossary_ids: glossaryIds() };
      const { translations } = await post("translate", fields, signal);
      batch.forEach((line, index) => Object.assign(line, { result: translations[index], stale: false, drawn: null }));
      draw();
    }
  } catch (error) {
    if (!signal.aborted) draw(error.message);
  }
}

function draw(error = "") {
  drawLines(lines);
  const results = lines.filter((line) => line.result && !line.stale).map((line) => line.result);
  const isBusy = !error && staleLines().length > 0;
  byId("error").textContent = error;
  byId("target").ariaBusy = isBusy;
  byId("state").textContent = isBusy ? "Translating…" : "";
  byId("copy").disabled = !results.length || staleLines().length > 0;
  byId("example").hidden = Boolean(source.value) || `${pair.source}-${pair.target}` !== "en-de";

  const terms = Object.groupBy(results.flatMap((result) => result.terms), (term) => term.status);
  const badge = (status) => element("span", { className: status }, [`${counted(terms[status].length, "term")} ${status}`]);
  byId("tally").replaceChildren(...STATUSES.filter((status) => terms[status]).map(badge));
  const warnings = lines.flatMap((line, index) =>
    (line.stale ? [] : (line.result?.warnings ?? [])).map(({ message }) => `Line ${index + 1}: ${message}`),
  );
  const more = warnings.splice(LISTED_WARNINGS).length;
  if (more) warnings.push(`and ${counted(more, "more warning")}`);
  byId("warnings").replaceChildren(...warnings.map((text) => element("li", {}, [text])));
}

function offer(select, codes, wanted) {
  const name = (code) => served.names[code] + code.replace(/^[^-]*-?(.*)/, (_, variant) => variant && ` (${variant})`);
  const options = codes.map((code) => new Option(name(code), code));
  select.replaceChildren(...options.sort((one, other) => one.text.localeCompare(other.text)));
  select.value = codes.includes(wanted) ? wanted : codes[0];
  return select.value;
}

function choosePair(from, to) {
  from = offer(byId("from"), Object.keys(served.targets), from);
  to = offer(byId("to"), served.targets[from], to);
  pair = { source: from, target: to };
  store("pair", `${from} ${to}`);
  source.lang = byId("mirror").lang = from;
  byId("target").lang = to;
  byId("swap").hidden = !served.targets[to]?.includes(from);
  useGlossaryOf(pair);
  update(false);
}

function takeFile(file) {
  if (GLOSSARY_FILE.test(file.name)) uploadGlossary(file);
  else translateFile(file, pair, glossaryIds());
}

function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    for (const file of event.dataTransfer.files) (event.target.closest("#glossary") ? uploadGlossary : takeFile)(file);
  };
}

const translation = () => lines.map((line) => line.result?.text ?? "").join("\n");

async function copy() {
  // Over plain HTTP, browsers offer the clipboard on loopback only.
  getSelection().selectAllChildren(byId("target"));
  if (navigator.clipboard) await navigator.clipboard.writeText(translation());
  else document.execCommand("copy");
  byId("state").textContent = "Copied";
}

async function start() {
  served = await get("languages");
  // While a line is being typed, the last map stays, so that the page doesn't jump.
  setUpPanes((place) => staleLines().length || showAttention(place, pair));
  setUpGlossary(() => update(false));
  onFilesChosen(byId("document-choose"), byId("document-file"), takeFile);
  acceptDrops();
  source.oninput = () => update();
  byId("from").onchange = byId("to").onchange = () => choosePair(byId("from").value, byId("to").value);
  byId("swap").onclick = () => {
    if (!staleLines().length) source.value = translation();
    choosePair(pair.target, pair.source);
  };
  byId("copy").onclick = copy;
  byId("example").onclick = () => {
    source.value = EXAMPLE.text;
    source.focus();
    update();
  };
  choosePair(...(stored("pair") ?? "").split(" "));
}

start().catch((error) => (byId("error").textContent = error.message));
