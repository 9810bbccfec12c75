// The link in the top bar that says how much waits for the person, and leads to the first of it.

import { one } from "./dom.js";
import { setWaiting } from "./title.js";

/** An agent that stands still in a terminal comes before work that is finished. */
const waiting = { terminals: /** @type {string[]} */ ([]), tasks: /** @type {string[]} */ ([]) };

/**
 * @param {keyof typeof waiting} what
 * @param {string[]} pages of those that wait, the one that has waited longest first
 */
export function setAttention(what, pages) {
  waiting[what] = pages;
  setWaiting(what, pages.length);
  const [link, all] = [one("#attention"), Object.values(waiting).flat()];
  link.hidden = all.length === 0;
  link.textContent = `${all.length} ${all.length === 1 ? "waits" : "wait"} for you`;
  link.setAttribute("href", all[0] ?? "/terminals");
}
