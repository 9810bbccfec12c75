// The list of runs: moving through it by keyboard.

import { all } from "./dom.js";
import { onKeys } from "./keys.js";

/** @type {import("./router.js").PageScript} */
export default function runList(page, signal) {
  const move = (/** @type {number} */ by) => () => {
    const links = all("tbody a", page);
    links[Math.max(0, links.findIndex((link) => link === document.activeElement) + by)]?.focus();
  };
  onKeys({ j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1) }, signal);
}
