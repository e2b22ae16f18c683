// Prints the nodes of an MDX file as MDX's own compiler reads them, one a line, without their text.
// Its packages are looked for from the working directory: npm install @mdx-js/mdx remark-{gfm,frontmatter,directive}
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const resolve = createRequire(`${process.cwd()}/`).resolve;
const load = (name) => import(pathToFileURL(resolve(name)));
const { createProcessor } = await load("@mdx-js/mdx");
const plugins = await Promise.all(["remark-gfm", "remark-frontmatter", "remark-directive"].map(load));

function print(node) {
  const code = node.type === "yaml" ? "" : node.value;
  const attributes = Array.isArray(node.attributes) ? node.attributes.map((one) => [one.name, one.value?.value]) : [];
  if (node.type !== "text") console.log(JSON.stringify([node.type, node.name, node.url, code, attributes]));
  node.children?.forEach(print);
}

// Docusaurus escapes a heading's {#id} before MDX sees it.
const text = readFileSync(process.argv[2], "utf8").replace(/^(#.*) \{#/gm, "$1 \\{#");
print(createProcessor({ remarkPlugins: plugins.map((plugin) => plugin.default) }).parse(text));
