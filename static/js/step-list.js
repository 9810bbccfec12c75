// The list of steps. Only the rows in sight are fetched and drawn, so a long
// run opens as quickly as a short one.

import { all, one, targetOf } from "./dom.js";
import { latest } from "./latest.js";

const rowHeight = 28; // as in run.css
const spareRows = 4;

/**
 * A line is a step, or the heading of the sub-agent whose first step it names.
 * @typedef {{index: number, heading: boolean}} Line
 */

export class StepList {
  #element;
  #rows;
  #timeline;
  #source;
  /** @type {Line[]} */
  #lines = [];
  /** @type {Map<number, number[]>} Each sub-agent's steps, by its first call. */
  #groups = new Map();
  /** @type {Set<number>} */
  #folded = new Set();
  /** @type {Map<string, HTMLElement>} The rows that have been fetched. */
  #known = new Map();
  #current = 0;
  #fetch = latest(() => this.#fetchMissing());

  /**
   * @param {HTMLElement} element
   * @param {import("./timeline.js").Timeline} timeline
   * @param {import("./run-source.js").RunSource} source
   * @param {AbortSignal} signal
   */
  constructor(element, timeline, source, signal) {
    this.#element = element;
    this.#rows = one("#rows", element);
    this.#timeline = timeline;
    this.#source = source;
    element.addEventListener("scroll", () => this.draw());
    element.addEventListener("click", (event) => this.toggle(Number(targetOf(event, "[data-group]")?.dataset.group)));
    const resizes = new ResizeObserver(() => this.draw());
    resizes.observe(element);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  /** Puts each sub-agent's steps together, where it started, even if several worked at once. */
  layOut() {
    const { n, group } = this.#timeline.steps;
    this.#groups.clear();
    group.forEach((first, index) => {
      if (first === n[index]) this.#groups.set(first, []);
      this.#groups.get(first)?.push(index);
    });
    this.#lines = [];
    group.forEach((first, index) => {
      if (first && first !== n[index]) return;
      this.#lines.push({ index, heading: first !== 0 });
      if (this.#folded.has(first)) return;
      for (const member of this.#groups.get(first) ?? []) this.#lines.push({ index: member, heading: false });
    });
    this.#rows.style.height = `${this.#lines.length * rowHeight}px`;
  }

  /** @param {number} first a sub-agent's first call */
  toggle(first) {
    if (!this.#groups.has(first)) return;
    if (!this.#folded.delete(first)) this.#folded.add(first);
    this.layOut();
    this.draw();
  }

  /**
   * Marks a step as the current one, and brings it into sight if it was not that already.
   * @param {number} call
   */
  select(call) {
    if (call === this.#current) return;
    this.#current = call;
    const top = this.#place() * rowHeight;
    const { scrollTop, clientHeight } = this.#element;
    const nearest = Math.min(Math.max(scrollTop, top + 2 * rowHeight - clientHeight), top - rowHeight);
    this.#element.scrollTop = Math.abs(nearest - scrollTop) > clientHeight / 2 ? top - clientHeight / 2 : nearest;
    this.draw();
  }

  /**
   * Returns the step above or below the current one. A folded sub-agent counts as one.
   * @param {1 | -1} direction
   */
  neighbour(direction) {
    let place = this.#place() + direction;
    const line = this.#lines[place];
    if (line?.heading && !this.#isFolded(line.index)) place += direction;
    return this.#lines[place]?.index ?? this.#timeline.indexOf(this.#current);
  }

  /** @param {number} index */
  #isFolded(index) {
    return this.#folded.has(this.#timeline.steps.group[index]);
  }

  /** Returns the line of the current step, or of the folded sub-agent that hides it. */
  #place() {
    const index = this.#timeline.indexOf(this.#current);
    const heading = this.#isFolded(index);
    const shown = heading ? this.#timeline.indexOf(this.#timeline.steps.group[index]) : index;
    return this.#lines.findIndex((line) => line.index === shown && line.heading === heading);
  }

  #inSight() {
    const { scrollTop, clientHeight } = this.#element;
    const first = Math.max(0, Math.floor(scrollTop / rowHeight) - spareRows);
    const end = Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows;
    return this.#lines.slice(first, end).map(({ index, heading }, offset) => {
      const n = this.#timeline.steps.n[index];
      return { index, heading, n, place: first + offset, row: this.#known.get(`${heading ? "group" : "call"} ${n}`) };
    });
  }

  /** Draws what is in sight, and fetches what that lacks. */
  draw() {
    if (!this.#arrange()) this.#fetch();
  }

  /** @returns {boolean} whether every row was at hand */
  #arrange() {
    const [lines, current] = [this.#inSight(), this.#place()];
    const hadFocus = this.#element.contains(document.activeElement);
    for (const shown of all(".step", this.#rows)) if (!lines.some(({ row }) => row === shown)) shown.remove();
    let next = this.#rows.firstElementChild;
    for (const { index, heading, n, place, row } of lines) {
      if (!row) continue;
      row.style.top = `${place * rowHeight}px`;
      row.ariaCurrent = place === current ? "step" : null;
      const members = heading ? (this.#groups.get(n) ?? []) : [index];
      row.classList.toggle("changes", members.some((member) => this.#timeline.changed.has(this.#timeline.steps.n[member])));
      row.classList.toggle("member", !heading && this.#timeline.steps.group[index] !== 0);
      if (heading) {
        row.ariaExpanded = String(!this.#folded.has(n));
        one("[data-count]", row).textContent = String(members.length);
      }
      if (row === next) next = next.nextElementSibling;
      else this.#rows.insertBefore(row, next);
    }
    // The list is one tab stop, and its rows come and go.
    if (hadFocus) this.#element.focus({ preventScroll: true });
    return lines.every(({ row }) => row);
  }

  async #fetchMissing() {
    const missing = this.#inSight().filter(({ row }) => !row);
    if (missing.length === 0) return;
    const numbers = (/** @type {boolean} */ headings) => missing.filter(({ heading }) => heading === headings).map(({ n }) => n);
    const fragment = await this.#source.rows(numbers(false), numbers(true));
    for (const row of fragment ? all(".step", fragment) : []) {
      const key = row.dataset.group ? `group ${row.dataset.group}` : `call ${row.dataset.call}`;
      if (!this.#known.has(key)) this.#known.set(key, row);
    }
    this.#arrange();
  }
}
