// The rows of a long table. Only those near the screen exist; empty groups of about their height stand for the rest.

import { element } from "./dom.js";

const GROUP = 10; // rows
const MARGIN = "800px 0px";

/** @template {{element: HTMLElement}} Row */
export class LongList {
  /** @type {Map<number, Row>} The rows that exist, by their item. */
  rows = new Map();
  /** @type {number[]} */
  items = [];
  /** @type {HTMLElement[]} */
  #groups = [];
  #observer = new IntersectionObserver((entries) => this.#follow(entries), { rootMargin: MARGIN });
  #table;
  #makeRow;

  /**
   * @param {HTMLElement} table
   * @param {(item: number) => Row} makeRow
   */
  constructor(table, makeRow) {
    this.#table = table;
    this.#makeRow = makeRow;
  }

  /**
   * @param {HTMLElement} head
   * @param {number[]} items
   * @param {(item: number) => number} guessHeight In pixels.
   */
  show(head, items, guessHeight) {
    this.#observer.disconnect();
    this.rows.clear();
    this.items = items;
    this.#groups = Array.from({ length: Math.ceil(items.length / GROUP) }, (_, index) => {
      const group = element("div", { role: "rowgroup" });
      group.dataset.first = String(index * GROUP);
      group.style.height = `${this.#itemsOf(group).reduce((sum, item) => sum + guessHeight(item), 0)}px`;
      this.#observer.observe(group);
      return group;
    });
    head.ariaRowIndex = "1";
    this.#table.ariaRowCount = String(items.length + 1);
    this.#table.replaceChildren(head, ...this.#groups);
    this.row(items[0]);
  }

  /**
   * Makes it if it doesn't exist, with those around it, so that scrolling to it moves nothing.
   * @param {number} item
   */
  row(item) {
    const index = Math.floor(this.items.indexOf(item) / GROUP);
    for (const group of index < 0 ? [] : this.#groups.slice(Math.max(index - 1, 0), index + 2)) this.#fill(group);
    return this.rows.get(item);
  }

  /** @param {HTMLElement} group */
  #itemsOf(group) {
    return this.items.slice(Number(group.dataset.first), Number(group.dataset.first) + GROUP);
  }

  /** @param {HTMLElement} group */
  #fill(group) {
    if (group.firstChild) return;
    this.#itemsOf(group).forEach((item, index) => {
      const row = this.#makeRow(item);
      row.element.ariaRowIndex = String(Number(group.dataset.first) + index + 2);
      this.rows.set(item, row);
      group.append(row.element);
    });
    group.style.height = "";
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #follow(entries) {
    for (const { target, isIntersecting, boundingClientRect } of entries) {
      const group = /** @type {HTMLElement} */ (target);
      if (!group.isConnected) continue;
      if (isIntersecting) this.#fill(group);
      else if (group.firstChild && !group.contains(document.activeElement)) {
        group.style.height = `${boundingClientRect.height}px`;
        group.replaceChildren();
        for (const item of this.#itemsOf(group)) this.rows.delete(item);
      }
    }
  }
}
