// A deck plays a run's output into one xterm.js screen, up to a moment.

import { openScreen } from "./terminal-screen.js";

/** @typedef {import("../vendor/xterm.mjs").Terminal} Terminal */

// A recording can claim any size, and ask for any number of repeats.
const mostColumns = 1000;
const mostRows = 500;
const mostRepeats = 10_000;

const noBytes = new Uint8Array(); // xterm.js takes an empty string for the end of its queue
const cancelSequence = "\x18";

/**
 * @param {HTMLElement} parent
 * @param {import("./run-source.js").RunSource} source
 * @param {AbortSignal} signal
 */
export async function openDeck(parent, source, signal) {
  const element = parent.appendChild(document.createElement("div"));
  const closed = new AbortController();
  closed.signal.addEventListener("abort", () => element.remove());
  const options = { disableStdin: true, convertEol: true, scrollback: 1000, lineHeight: 1.1 };
  const terminal = await openScreen(element, AbortSignal.any([signal, closed.signal]), options);
  return terminal && new Deck(terminal, source, () => closed.abort());
}

export class Deck {
  terminal;
  close;
  /** Whether the output was a terminal's, with a size of its own. Else it went to pipes. */
  sized = false;
  /** Whether some output was skipped, so that the screen may lack what that drew. */
  rough = false;
  /** Counts the times that it was. */
  skips = 0;
  /** The time of the last event that was played, or -1. */
  played = -1;

  #source;
  /** @type {import("./run-source.js").Reel["events"]} What has been fetched and not yet played. */
  #ahead = [];
  #place = 0;
  #ended = false;
  /** Counts the times that a live run was said to have grown. */
  #growth = 0;

  /**
   * @param {Terminal} terminal
   * @param {import("./run-source.js").RunSource} source
   * @param {() => void} close
   */
  constructor(terminal, source, close) {
    this.terminal = terminal;
    this.#source = source;
    this.close = close;
    // Nothing can be typed here, so the keys stay the page's.
    terminal.attachCustomKeyEventHandler(() => false);
    terminal.textarea?.setAttribute("tabindex", "-1");
    terminal.textarea?.setAttribute("readonly", "");
    for (const final of "bILMSTZ") terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > mostRepeats);
  }

  /** When the screen next changes; 0 if that is not known yet. */
  get nextOutput() {
    return this.#ahead[0]?.at ?? (this.#ended ? Infinity : 0);
  }

  expectMore() {
    this.#ended = false;
    this.#growth++;
  }

  /**
   * Plays one reel's worth towards a time, from the start if that time has been passed.
   * @param {number} time
   * @param {boolean} maySkip
   * @returns {Promise<boolean>} false if the output could not be had
   */
  async playTowards(time, maySkip) {
    const rewinds = time < this.played;
    if (rewinds || (this.#ahead.length === 0 && !this.#ended)) {
      const growth = this.#growth;
      const reel = await this.#source.output(rewinds ? 0 : this.#place, maySkip ? time : 0);
      if (!reel) return false;
      if (rewinds || reel.skipped) await this.#clear();
      if (reel.skipped) this.skips++;
      this.rough = reel.skipped || (this.rough && !rewinds);
      [this.#ahead, this.#place, this.#ended] = [reel.events, reel.next, reel.last && growth === this.#growth];
    }
    const later = this.#ahead.findIndex((event) => event.at > time);
    await this.#play(this.#ahead.splice(0, later < 0 ? Infinity : later));
    return true;
  }

  /** @param {number} time */
  isAt(time) {
    return this.played <= time && time < this.nextOutput;
  }

  async #clear() {
    await this.#write(cancelSequence);
    this.terminal.reset();
    this.played = -1;
  }

  /** @param {import("./run-source.js").Reel["events"]} events */
  async #play(events) {
    for (const { at, stream, data } of events) {
      this.played = Math.max(this.played, at);
      if (stream === "r") await this.#resize(new TextDecoder().decode(data));
      else if ("toe".includes(stream)) this.terminal.write(data);
    }
    if (events.length > 0) await this.#write(noBytes);
  }

  /** @param {string} size such as "132x43" */
  async #resize(size) {
    const [columns, rows] = size.split("x").map((part) => parseInt(part));
    if (!(columns > 0 && rows > 0)) return;
    await this.#write(noBytes);
    this.sized = true;
    this.terminal.options.convertEol = false;
    this.terminal.resize(Math.min(columns, mostColumns), Math.min(rows, mostRows));
  }

  /**
   * Resolves when the text, and all that was written before it, is on the screen.
   * @param {string | Uint8Array} text
   * @returns {Promise<void>}
   */
  #write(text) {
    return new Promise((resolve) => this.terminal.write(text, resolve));
  }
}
