// Uses the server at the given address through DeepL's Node client. It fails if an answer is wrong.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { AuthorizationError, DeepLClient, GlossaryEntries, GlossaryNotFoundError } from "deepl-node";

const [serverUrl, key, folder] = process.argv.slice(2);
const client = new DeepLClient(key, { serverUrl, maxRetries: 0 });
const dictionary = (targetLangCode, entries) => ({
  sourceLangCode: "en",
  targetLangCode,
  entries: new GlossaryEntries({ entries }),
});
const translate = async (glossary) => (await client.translateText("Open the folder.", "en", "de", { glossary })).text;

await assert.rejects(new DeepLClient("wrong", { serverUrl }).getUsage(), AuthorizationError);
assert.equal((await client.getUsage()).anyLimitReached(), false);
assert.ok((await client.getTargetLanguages()).some(({ code }) => code === "de"));
assert.ok((await client.getGlossaryLanguagePairs()).some(({ targetLang }) => targetLang === "fr"));
const [house] = await client.translateText(["<p>The <b>house</b> is old.</p>"], null, "de", { tagHandling: "html" });
assert.deepEqual([house.text, house.detectedSourceLang], ["<p>Das <b>Haus</b> ist alt.</p>", "en"]);

const old = await client.createGlossary("v2", "en", "de", new GlossaryEntries({ entries: { folder: "Akte" } }));
assert.deepEqual((await client.getGlossaryEntries(old)).entries(), { folder: "Akte" });
assert.match(await translate(old), /Akte/);

const both = [dictionary("de", { folder: "Mappe" }), dictionary("fr", { folder: "classeur" })];
const glossary = await client.createMultilingualGlossary("Büro", both);
const entries = async (target) =>
  (await client.getMultilingualGlossaryDictionaryEntries(glossary, "en", target)).entries.entries();
await client.updateMultilingualGlossaryDictionary(glossary, dictionary("de", { "R&D": "F+E" }));
await client.updateMultilingualGlossaryDictionaryFromCsv(glossary, "en", "de", "tray,Fach");
await client.replaceMultilingualGlossaryDictionary(glossary, dictionary("fr", { tray: "bac" }));
assert.deepEqual(await entries("de"), { folder: "Mappe", "R&D": "F+E", tray: "Fach" });
assert.deepEqual(await entries("fr"), { tray: "bac" });
assert.equal((await client.updateMultilingualGlossaryName(glossary, "archive")).name, "archive");
assert.match(await translate(glossary), /Mappe/);

const [source, result] = ["a.txt", "a.de.txt"].map((name) => join(folder, name));
writeFileSync(source, "Open the folder.");
const handle = await client.uploadDocument(source, "en", "de", { glossary });
while (!(await client.getDocumentStatus(handle)).done()) await new Promise((resolve) => setTimeout(resolve, 50));
await client.downloadDocument(handle, result);
assert.match(readFileSync(result, "utf8"), /Mappe/);

await client.deleteMultilingualGlossaryDictionary(glossary, "en", "fr");
assert.equal((await client.getMultilingualGlossary(glossary.glossaryId)).dictionaries.length, 1);
await client.deleteMultilingualGlossary(glossary);
await assert.rejects(client.getMultilingualGlossary(glossary.glossaryId), GlossaryNotFoundError);
