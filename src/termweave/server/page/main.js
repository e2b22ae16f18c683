// Starts the page's parts, and shows either the home view or a review.

import { setUpDocuments, showDocuments, translateFile } from "./documents.js";
import { byId, messageOf, onFilesChosen } from "./dom.js";
import { glossaryIds, setUpGlossary, uploadGlossary, useGlossaryOf } from "./glossary.js";
import { chosenPair, loadLanguages, setUpLanguages } from "./languages.js";
import { sendEdits } from "./outbox.js";
import { closeReview, openReview } from "./review.js";
import { setUpText, showFailure, translateAfresh, useTextPair } from "./text.js";

const GLOSSARY_FILE = /\.(csv|tsv|tbx)$/i;

/** @type {Promise<unknown>} */
let glossaryChosen = Promise.resolve();

const chosenGlossaries = () => glossaryChosen.then(glossaryIds);

/** @param {File} file */
const translate = (file) => translateFile(file, chosenPair(), chosenGlossaries());

function acceptDrops() {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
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
    if (location.hash) location.hash = "";
    const isOnGlossary = event.composedPath().includes(byId("glossary"));
    for (const file of event.dataTransfer?.files ?? []) {
      if (isOnGlossary || GLOSSARY_FILE.test(file.name)) uploadGlossary(file);
      else translate(file);
    }
  };
}

function showView() {
  const key = /^#review=(\w+)$/.exec(location.hash)?.[1];
  const closed = closeReview();
  byId("home").hidden = Boolean(key);
  byId("review").hidden = !key;
  if (key) openReview(key);
  else showDocuments(closed);
}

async function start() {
  setUpText(chosenGlossaries);
  await loadLanguages();
  sendEdits();
  setUpGlossary(translateAfresh);
  setUpLanguages((pair) => {
    glossaryChosen = Promise.resolve(useGlossaryOf(pair));
    useTextPair(pair);
  });
  setUpDocuments();
  onFilesChosen(byId("document-choose"), /** @type {HTMLInputElement} */ (byId("document-file")), translate);
  acceptDrops();
  addEventListener("hashchange", showView);
  showView();
}

start().catch((error) => showFailure(messageOf(error), () => location.reload()));
