// What the page remembers. Where the browser refuses to store it, it goes into the history entry, which also outlives
// a reload.

/** @typedef {"localStorage" | "sessionStorage"} Area The second belongs to one tab. */

/** @type {Record<string, string>} */
const refused = { ...history.state };

function keepRefused() {
  try {
    history.replaceState(refused, "");
  } catch {
    // Browsers limit how often this may be called. The next call catches up.
  }
}

addEventListener("hashchange", keepRefused);

/**
 * @template T
 * @param {Area} area
 * @param {(storage: Storage) => T} use
 */
function ifAllowed(area, use) {
  try {
    return use(window[area]);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {Area} area
 * @returns {any}
 */
export function stored(key, area = "localStorage") {
  const text = refused[key] ?? ifAllowed(area, (storage) => storage.getItem(key));
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    return text; // the first release stored its languages and its key as plain text
  }
}

/**
 * Whether the browser has stored it.
 * @param {string} key
 * @param {unknown} value Undefined removes it.
 * @param {Area} area
 */
export function store(key, value, area = "localStorage") {
  const text = JSON.stringify(value);
  const wasRefused = key in refused;
  const isStored = ifAllowed(area, (storage) => {
    if (value === undefined) storage.removeItem(key);
    else storage.setItem(key, text);
    return true;
  });
  if (isStored || value === undefined) delete refused[key];
  else refused[key] = text;
  if (wasRefused || !isStored) keepRefused();
  return Boolean(isStored);
}

/** @param {string} prefix */
export function storedKeys(prefix) {
  const keys = new Set([...(ifAllowed("localStorage", Object.keys) ?? []), ...Object.keys(refused)]);
  return [...keys].filter((key) => key.startsWith(prefix));
}
