// Calls to the server. Addresses are relative, so the page also works under a proxy's path.

import { byId } from "./dom.js";

let asking = null;

function askForKey(wasWrong) {
  const dialog = byId("key-dialog");
  asking ??= new Promise((resolve) => {
    byId("key-error").textContent = wasWrong ? "That key is wrong." : "";
    byId("key").value = "";
    dialog.onclose = () => {
      sessionStorage.setItem("key", byId("key").validity.valid ? byId("key").value.trim() : "");
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

export async function send(path, options = {}) {
  const key = sessionStorage.getItem("key");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(`api/v1/${path}`, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error("The server can't be reached.");
  });
  if (response.ok) return response;
  const { message } = await response.json().catch(() => ({}));
  if (!response.headers.has("WWW-Authenticate")) throw new Error(message ?? `The server answered ${response.status}.`);
  await askForKey(Boolean(key));
  return send(path, options);
}

export const get = async (path) => (await send(path)).json();

export async function post(path, fields, signal) {
  // A cut can leave half of a surrogate pair, which the server would refuse.
  const body = JSON.stringify(fields, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body, signal })).json();
}

export async function upload(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  const response = await send(path, { method: "POST", body });
  return { ...(await response.json()), warning: response.headers.get("Termweave-Warning") };
}
