// Translating files.

import { get, send, upload } from "./api.js";
import { byId, counted, element, save } from "./dom.js";

const POLL_MILLISECONDS = 500;

function summary({ terms, warning_count, warnings }) {
  const counts = Object.entries(terms).map(([status, count]) => `${counted(count, "term")} ${status}`);
  const text = [...counts, counted(warning_count, "warning")].join(", ");
  if (!warning_count) return element("p", { className: "faint" }, [text]);
  const items = warnings.map(({ place, message }) => element("li", {}, [`${place}: ${message}`]));
  return element("details", {}, [element("summary", {}, [text]), element("ul", { className: "alarm" }, items)]);
}

export async function translateFile(file, pair, glossary_ids) {
  const name = file.name.replace(/(\.[^.]*)?$/, `.${pair.target}$1`);
  const progress = element("progress", { ariaLabel: `Translating ${file.name}` });
  const remove = element("button", { type: "button", ariaLabel: `Remove ${file.name}` }, ["✕"]);
  const item = element("li", {}, [element("div", { className: "job" }, [element("span", {}, [file.name]), progress, remove])]);
  remove.onclick = () => item.remove();
  byId("jobs").append(item);
  item.scrollIntoView({ block: "nearest" });
  let path;
  try {
    path = `documents/${(await upload("documents", { ...pair, glossary_ids, file })).key}`;
    let job;
    while ((job = await get(path)).status !== "done") {
      if (job.outcome.error) throw new Error(job.outcome.error);
      if (!item.isConnected) return;
      if (job.progress) progress.value = job.progress;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
    const blob = await (await send(`${path}/result`)).blob();
    progress.replaceWith(element("button", { type: "button", onclick: () => save(blob, name) }, ["Download translation"]));
    item.append(summary(job.outcome));
  } catch (error) {
    progress.remove();
    item.append(element("p", { className: "alarm" }, [error.message]));
  } finally {
    // Should this fail, the document expires.
    if (path) send(path, { method: "DELETE" }).catch(() => {});
  }
}
