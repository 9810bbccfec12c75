// Joins an xterm.js screen to a terminal, by the WebSocket that docs/terminals.md describes.

import { openSocket } from "./api.js";

/** @typedef {import("../vendor/xterm.mjs").Terminal} Terminal */
/** @typedef {{cols: number, rows: number}} Size */

const maxMessageBytes = 64 << 10;
// The server is asked to pause while this much waits to be drawn.
const maxUndrawnBytes = 1 << 20;
const programEnded = 1000;
const terminalClosed = 1001;

export class Connection {
  #terminal;
  #id;
  #size;
  #onLost;
  #signal;
  /** @type {WebSocket | undefined} nothing while the connection is lost */
  #socket;
  /** @type {(string | Uint8Array<ArrayBuffer>)[]} what waits for the socket to open */
  #unsent = [];
  #undrawn = 0;
  #paused = false;
  #ended = false;

  /**
   * @param {Terminal} terminal
   * @param {string} id
   * @param {Size} size what there is room for
   * @param {(lost: boolean) => void} onLost
   * @param {AbortSignal} signal
   */
  constructor(terminal, id, size, onLost, signal) {
    this.#terminal = terminal;
    this.#id = id;
    this.#size = size;
    this.#onLost = onLost;
    this.#signal = signal;
    terminal.onData((text) => this.#type(new TextEncoder().encode(text)));
    terminal.onBinary((bytes) => this.#type(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    signal.addEventListener("abort", () => {
      if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.close();
    });
    this.resume();
  }

  /** Connects, unless there is a connection. */
  resume() {
    if (this.#socket) return;
    const socket = openSocket(`/api/terminals/${this.#id}?cols=${this.#size.cols}&rows=${this.#size.rows}`);
    this.#socket = socket;
    this.#paused = false;
    socket.onopen = () => {
      if (this.#signal.aborted) return socket.close(); // closing it sooner counts as an error
      this.#onLost(false);
      for (const message of this.#unsent.splice(0)) socket.send(message);
    };
    socket.onmessage = ({ data }) => {
      if (this.#signal.aborted) return;
      if (typeof data === "string") this.#adopt(JSON.parse(data));
      else this.#draw(new Uint8Array(data));
    };
    socket.onclose = ({ code }) => {
      if (this.#signal.aborted) return;
      if (code === programEnded || code === terminalClosed) {
        this.#ended = true;
        this.#terminal.write("\x1b[?25l"); // nothing reads the keys: hide the cursor
        return;
      }
      this.#socket = undefined;
      this.#unsent = []; // keys that arrive late could answer some other question
      this.#onLost(true);
    };
  }

  /**
   * Asks for a size. The screen takes it when the terminal does, since other viewers also have a say.
   * @param {Size} size
   */
  resize(size) {
    this.#size = size;
    if (this.#ended) this.#terminal.resize(size.cols, size.rows);
    else this.#send(JSON.stringify(size));
  }

  /** @param {Size & {fresh?: boolean}} message */
  #adopt({ cols, rows, fresh }) {
    // The output before it was meant for the old size.
    this.#terminal.write("", () => {
      if (this.#signal.aborted) return;
      if (fresh) this.#terminal.reset();
      this.#terminal.resize(cols, rows);
    });
  }

  /** @param {Uint8Array} output */
  #draw(output) {
    this.#count(output.length);
    this.#terminal.write(output, () => this.#count(-output.length));
  }

  /** @param {number} bytes */
  #count(bytes) {
    this.#undrawn += bytes;
    const paused = this.#undrawn > (this.#paused ? maxUndrawnBytes / 4 : maxUndrawnBytes);
    if (paused !== this.#paused) this.#send(JSON.stringify({ paused }));
    this.#paused = paused;
  }

  /** @param {Uint8Array<ArrayBuffer>} keys */
  #type(keys) {
    for (let at = 0; at < keys.length; at += maxMessageBytes) this.#send(keys.subarray(at, at + maxMessageBytes));
  }

  /** @param {string | Uint8Array<ArrayBuffer>} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
    else if (this.#socket?.readyState === WebSocket.CONNECTING) this.#unsent.push(message);
  }
}
