// Whether the server is there. While it is away, a banner says so, and it is asked again and again.

import { byId, pause } from "./dom.js";

const PROBE_PATIENCE = 5000; // milliseconds
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 3000;
const AWAY = "The server can’t be reached. The page keeps trying, and goes on when it is back.";

let away = false;

/** Tells "change" when the server goes or comes back. */
export const connection = new EventTarget();

export const isAway = () => away;

/** The server answers this route however busy it is. */
export async function answers() {
  const response = await fetch("health", { signal: AbortSignal.timeout(PROBE_PATIENCE) }).catch(() => null);
  return Boolean(response?.ok);
}

/** @param {boolean} value */
function setAway(value) {
  if (away === value) return;
  away = value;
  byId("away").textContent = away ? AWAY : "";
  connection.dispatchEvent(new Event("change"));
}

export const reportBack = () => setAway(false);

export async function reportAway() {
  if (away) return;
  setAway(true);
  for (let wait = FIRST_PAUSE; isAway(); wait = Math.min(2 * wait, LONGEST_PAUSE)) {
    await pause(wait);
    if (await answers()) reportBack();
  }
}

export async function whenBack() {
  if (away) await new Promise((resolve) => connection.addEventListener("change", resolve, { once: true }));
}
