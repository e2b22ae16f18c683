// Pointing at a word lights it up, together with the words that are linked to it on the other side.
let lit = [];

document.addEventListener("pointerover", (event) => {
  lit.forEach((word) => word.classList.remove("aligned"));
  lit = [];
  const word = event.target.closest("[data-word]");
  if (!word) return;
  const row = word.closest("article");
  const sides = [...row.querySelectorAll("p")];
  const here = sides.indexOf(word.closest("p"));
  const there = 1 - here;
  const pieces = (side, number) => [...sides[side].querySelectorAll(`[data-word="${number}"]`)];
  const links = row.dataset.links.split(" ").map((link) => link.split("-"));
  const linked = links.filter((link) => link[here] === word.dataset.word);
  lit = [...pieces(here, word.dataset.word), ...linked.flatMap((link) => pieces(there, link[there]))];
  lit.forEach((piece) => piece.classList.add("aligned"));
});
