// The bar under the panes: play, the track with its marks, the clock and the speed.

import { all, one } from "./dom.js";
import { setPath } from "./run-chart.js";
import { Mark } from "./timeline.js";

const width = 1000; // of the track's viewBox

/**
 * @param {number} time
 * @param {number} length a short run's clock has tenths
 */
function clockText(time, length) {
  const two = (/** @type {number} */ part) => String(Math.floor(part) % 60).padStart(2, "0");
  const seconds = time / 1000;
  if (length >= 3_600_000) return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 60)}:${two(seconds)}${length < 60_000 ? `.${Math.floor(time / 100) % 10}` : ""}`;
}

export class Transport {
  #element;
  #timeline;
  #playhead;
  #scrubber;
  #speed;
  #skipIdle;

  /**
   * @param {HTMLElement} element
   * @param {import("./timeline.js").Timeline} timeline
   * @param {import("./playhead.js").Playhead} playhead
   */
  constructor(element, timeline, playhead) {
    this.#element = element;
    this.#timeline = timeline;
    this.#playhead = playhead;
    this.#scrubber = /** @type {HTMLInputElement} */ (one("#scrubber", element));
    this.#speed = /** @type {HTMLSelectElement} */ (one("#speed", element));
    this.#skipIdle = /** @type {HTMLInputElement} */ (one("#skip-idle", element));
    this.#scrubber.addEventListener("input", () => playhead.toTime(this.#scrubber.valueAsNumber));
    this.#speed.addEventListener("change", () => this.changeSpeed(0));
    this.#skipIdle.addEventListener("change", () => (playhead.skipsIdle = this.#skipIdle.checked));
    one("#play", element).addEventListener("click", () => playhead.playOrPause());
    one("#follow", element).addEventListener("click", () => (playhead.state === "following" ? playhead.playOrPause() : playhead.toEnd()));
  }

  /** @param {number} by places in the list of speeds */
  changeSpeed(by) {
    this.#speed.selectedIndex = Math.max(0, Math.min(this.#speed.length - 1, this.#speed.selectedIndex + by));
    this.#playhead.speed = Number(this.#speed.value);
  }

  /** Draws the marks: every step, those that changed files, those that failed, and the page's events. */
  draw() {
    const timeline = this.#timeline;
    /**
     * @param {(index: number) => boolean} wanted
     * @param {string} stroke
     */
    const marks = (wanted, stroke) => {
      const places = timeline.steps.at.filter((_, index) => wanted(index)).map((at) => Math.round(this.#across(at)));
      return [...new Set(places)].map((place) => `M${place} ${stroke}`).join("");
    };
    setPath(this.#element, "ticks", marks((index) => !timeline.has(index, Mark.aside), "8v8"));
    setPath(this.#element, "changes", marks((index) => timeline.changed.has(timeline.steps.n[index]), "12h0"));
    setPath(this.#element, "failures", marks((index) => timeline.has(index, Mark.failed), "4v16"));
    const events = all("#events [data-time]").map(({ dataset }) => Math.min(this.#across(Number(dataset.time)), width));
    setPath(this.#element, "happenings", events.map((place) => `M${Math.round(place)} 3h0`).join(""));
    this.#scrubber.max = String(timeline.length);
    one("#follow", this.#element).hidden = !timeline.live;
  }

  /** Shows where the playhead is. */
  move() {
    const [{ time, state }, { length }] = [this.#playhead, this.#timeline];
    const clock = `${clockText(time, length)} / ${clockText(length, length)}`;
    this.#scrubber.value = String(time);
    this.#scrubber.ariaValueText = one("#clock", this.#element).textContent = clock;
    setPath(this.#element, "played", `M0 12H${this.#across(time)}`);
    one("#play", this.#element).ariaLabel = state === "paused" ? "Play" : "Pause";
    one("#follow", this.#element).ariaPressed = String(state === "following");
  }

  /** @param {number} time */
  #across(time) {
    return (width * time) / (this.#timeline.length || 1);
  }
}
