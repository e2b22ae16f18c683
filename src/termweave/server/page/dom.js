// Building the page. Text only ever becomes text nodes and properties, never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Iterable<Node | string>} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

/**
 * Leaves a text that is the same alone, or a screen reader would announce it again.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Leaves a list that is the same alone, or it would close under the pointer.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Each one's text and value.
 * @param {string} chosen
 */
export function setOptions(select, options, chosen) {
  if (select.dataset.drawn !== JSON.stringify(options)) {
    select.dataset.drawn = JSON.stringify(options);
    select.replaceChildren(...options.map(([text, value]) => new Option(text, value)));
  }
  if (select.value !== chosen) select.value = chosen;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * Lets `button` choose files through the hidden `input`.
 * @param {HTMLElement} button
 * @param {HTMLInputElement} input
 * @param {(file: File) => void} take
 */
export function onFilesChosen(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    for (const file of input.files ?? []) take(file);
    input.value = "";
  };
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
