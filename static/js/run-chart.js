// The small chart of context size and cost by step.

import { one } from "./dom.js";
import { Mark } from "./timeline.js";

// The units of the chart's viewBox.
const width = 1000;
const height = 100;
/** More steps than this share a column, which shows the largest of them. */
const mostColumns = 125;

const tokens = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * Sets the shape of a path in an SVG.
 * @param {Element} parent
 * @param {string} name its class
 * @param {string} shape
 */
export function setPath(parent, name, shape) {
  parent.querySelector(`path.${name}`)?.setAttribute("d", shape);
}

/**
 * Returns the top of each column, where the highest nearly fills a share of the chart.
 * @param {number[]} values
 * @param {number} share
 */
function tops(values, share) {
  const columns = new Array(Math.min(values.length, mostColumns)).fill(0);
  values.forEach((value, index) => {
    const column = Math.floor((index * columns.length) / values.length);
    columns[column] = Math.max(columns[column], value);
  });
  const most = Math.max(...columns) || 1;
  return columns.map((value) => Math.round(height * (1 - (share * value) / most)));
}

export class Chart {
  #element;
  #timeline;

  /**
   * @param {HTMLElement} element
   * @param {import("./timeline.js").Timeline} timeline
   * @param {(index: number) => void} pick
   */
  constructor(element, timeline, pick) {
    this.#element = element;
    this.#timeline = timeline;
    const plot = /** @type {SVGSVGElement} */ (element.querySelector("svg"));
    const point = (/** @type {PointerEvent} */ event) => {
      if (event.buttons !== 1) return;
      const box = plot.getBoundingClientRect();
      pick(Math.max(0, Math.min(timeline.count - 1, Math.floor(((event.clientX - box.left) / box.width) * timeline.count))));
    };
    plot.addEventListener("pointerdown", point);
    plot.addEventListener("pointermove", point);
  }

  draw() {
    const { context, cost } = this.#timeline.steps;
    this.#element.hidden = !context.some(Boolean);
    // A side call's small context would look like a compaction, so the line passes over it.
    let held = 0;
    const sizes = tops(context.map((size, index) => (held = this.#timeline.has(index, Mark.aside) ? held : size || held)), 0.95);
    const column = width / sizes.length;
    const line = sizes.map((top, index) => `V${top}H${(index + 1) * column}`).join("");
    const bar = Math.min(column * 0.6, 30);
    const bars = tops(cost, 0.5).map((top, index) => `M${(index + 0.5) * column - bar / 2} ${height}V${top}h${bar}V${height}`);
    setPath(this.#element, "context", `M0 ${height}${line}V${height}`);
    setPath(this.#element, "cost", bars.join(""));
  }

  /** @param {number} index */
  select(index) {
    if (this.#element.hidden) return;
    const [size, cost] = [this.#timeline.steps.context[index], this.#timeline.steps.cost[index]];
    setPath(this.#element, "cursor", `M${((index + 0.5) * width) / this.#timeline.count} 0V${height}`);
    one("[data-context]", this.#element).textContent = size ? tokens.format(size).replace("K", "k") : "–";
    one("[data-cost]", this.#element).textContent = cost ? `$${cost.toFixed(cost < 0.1 ? 4 : 2)}` : "–";
  }
}
