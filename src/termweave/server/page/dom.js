// Building the page. Text only ever becomes text nodes and properties, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

// Lets `button` choose files through the hidden `input`.
export function onFilesChosen(button, input, take) {
  button.onclick = () => input.click();
  input.onchange = () => {
    for (const file of input.files) take(file);
    input.value = "";
  };
}
