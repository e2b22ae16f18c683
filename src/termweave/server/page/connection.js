// Whether the server is there. While it is away, a banner says so, and it is asked again and again.

import { byId, pause } from "./dom.js";

const PROBE_PATIENCE = 5000; // milliseconds
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 3000;
const AWAY = "The server can’t be reached. The page keeps trying, and goes on when it is back.";

/** @type {Promise<void> | null} */
let returning = null;

/** Tells "change" when the server goes or comes back. */
export const connection = new EventTarget();

export const isAway = () => returning !== null;

/** The server answers this route however busy it is. */
export async function answers() {
  const response = await fetch("health", { signal: AbortSignal.timeout(PROBE_PATIENCE) }).catch(() => null);
  return Boolean(response?.ok);
}

/** @param {Promise<void> | null} promise */
function setReturning(promise) {
  returning = promise;
  byId("away").textContent = promise ? AWAY : "";
  connection.dispatchEvent(new Event("change"));
}

async function probe() {
  let wait = FIRST_PAUSE;
  do {
    await pause(wait);
    wait = Math.min(2 * wait, LONGEST_PAUSE);
  } while (!(await answers()));
  setReturning(null);
}

export function reportAway() {
  if (!returning) setReturning(probe());
}

export const whenBack = async () => returning;
