// The terminal as it was at the playhead.
//
// A screen depends on all that was printed before it, which can be many
// megabytes. So a long jump plays only the end of the way, which is at once and
// nearly right. A second, hidden deck then plays all of it, and takes over.

import { openDeck } from "./deck.js";
import { latest } from "./latest.js";

/** The hidden deck starts when no jump has come for this many milliseconds. */
const rest = 500;
const fontSizes = { least: 9, pipes: 12, most: 14 };
const padding = 8; // as in run.css

export class Playback {
  #element;
  #note;
  #open;
  #signal;
  /** @type {import("./deck.js").Deck | undefined} */
  #deck;
  /** @type {import("./deck.js").Deck | undefined} It takes over between two writes. */
  #successor;
  #time = 0;
  #jumps = 0;
  #resting = 0;
  #play = latest(() => this.#catchUp());
  #redraw = latest(() => this.#drawExactly());

  /**
   * @param {HTMLElement} element its data-time is the moment that it shows
   * @param {HTMLElement} note
   * @param {import("./run-source.js").RunSource} source
   * @param {AbortSignal} signal
   */
  constructor(element, note, source, signal) {
    this.#element = element;
    this.#note = note;
    this.#signal = signal;
    // It fails if xterm.js cannot be fetched. The next move tries again.
    this.#open = () => openDeck(element, source, signal).catch(() => void element.lastElementChild?.remove());
    const resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    resizes.observe(element, { box: "border-box" });
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  get nextOutput() {
    return this.#deck?.nextOutput ?? 0;
  }

  /** @param {number} time */
  show(time) {
    this.#time = time;
    this.#play();
  }

  /** Says that a live run may have printed more. */
  expectMore() {
    this.#deck?.expectMore();
  }

  async #catchUp() {
    const before = this.#successor ? undefined : this.#deck?.played;
    if (this.#successor) {
      this.#deck?.close();
      [this.#deck, this.#successor] = [this.#successor, undefined];
    }
    const deck = (this.#deck ??= await this.#open());
    if (!deck) return;
    const time = this.#time;
    const skips = deck.skips;
    if (time < deck.played) this.#callOffRedraw();
    while (!deck.isAt(time)) {
      if (this.#signal.aborted || !(await deck.playTowards(time, true))) return;
    }
    if (deck.played !== before) this.#fit();
    this.#element.dataset.time = String(time);
    if (deck.skips === skips) return;
    this.#callOffRedraw();
    this.#resting = setTimeout(this.#redraw, rest);
  }

  #callOffRedraw() {
    this.#jumps++;
    clearTimeout(this.#resting);
  }

  async #drawExactly() {
    const jumps = this.#jumps;
    const isWanted = () => jumps === this.#jumps && this.#deck?.rough && !this.#signal.aborted;
    const exact = isWanted() ? await this.#open() : undefined;
    if (!exact) return;
    while (isWanted() && !exact.isAt(this.#time) && (await exact.playTowards(this.#time, false)));
    if (!isWanted() || !exact.isAt(this.#time)) return exact.close();
    this.#successor = exact;
    await this.#play();
  }

  /** Makes a terminal's columns fit the pane. Output to pipes is wrapped to it instead. */
  #fit() {
    const deck = this.#deck;
    const screen = deck?.terminal.element?.querySelector(".xterm-screen");
    if (!deck || !screen?.clientWidth || this.#signal.aborted) return;
    const { terminal } = deck;
    const [width, height] = [this.#element.clientWidth - 2 * padding, this.#element.clientHeight - 2 * padding];
    const fitting = Math.floor((4 * (terminal.options.fontSize ?? 0) * width) / screen.clientWidth) / 4;
    const size = deck.sized ? Math.max(fontSizes.least, Math.min(fontSizes.most, fitting)) : fontSizes.pipes;
    if (size !== terminal.options.fontSize) terminal.options.fontSize = size;
    const cell = { width: screen.clientWidth / terminal.cols, height: screen.clientHeight / terminal.rows };
    if (!deck.sized) terminal.resize(Math.max(2, Math.floor(width / cell.width)), Math.max(1, Math.floor(height / cell.height)));

    // A screen that is taller than the pane shows the last of what is written on it.
    const buffer = terminal.buffer.active;
    let rows = terminal.rows;
    while (rows > 0 && !buffer.getLine(buffer.baseY + rows - 1)?.translateToString().trim()) rows--;
    this.#element.scrollTop = rows * cell.height - height;
    const kind = deck.sized ? `${terminal.cols}×${terminal.rows}` : deck.played < 0 ? "nothing printed so far" : "output to pipes";
    this.#note.textContent = deck.rough ? `${kind}, still drawing…` : kind;
  }
}
