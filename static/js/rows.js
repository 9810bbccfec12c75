// What the pages that are lists have in common.

import { all } from "./dom.js";

/**
 * Returns the shortcuts that move the focus along a page's rows.
 * @param {HTMLElement} page
 * @param {string} row a selector for a row
 * @param {string} [link] a selector for what takes the focus in it, if not the row itself
 */
export function rowKeys(page, row, link) {
  const move = (/** @type {number} */ by) => () => {
    const rows = all(row, page);
    const next = rows[Math.max(0, rows.findIndex((one) => one.contains(document.activeElement)) + by)];
    if (next) (link ? all(link, next)[0] : next).focus();
  };
  return { j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1) };
}

/**
 * Returns a function that scrolls to the top if the address's query has changed
 * since its last call, and says whether it had.
 * @param {() => Element | null} scroller
 */
export function onNewQuery(scroller) {
  /** @type {string | undefined} */
  let shown;
  return () => {
    const changed = shown !== location.search;
    if (changed) scroller()?.scrollTo(0, 0);
    shown = location.search;
    return changed;
  };
}
