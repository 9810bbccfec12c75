// A terminal's page: xterm.js, joined to the action's PTY by a WebSocket.
// Binary messages are bytes, both ways. A text message is the screen's size.

import { openSocket } from "./api.js";
import { one } from "./dom.js";
import { showNotice } from "./notices.js";
import "./xterm-styles.js";

/** @typedef {import("../vendor/xterm.mjs").Terminal} Terminal */

const maxMessageBytes = 16 * 1024; // under the server's limit, so that a long paste gets through
const normalClosure = 1000;

// xterm.js's own red, blue and magenta are too dark to read on our screen.
const palette = {
  red: "#f0716a", green: "#62c384", yellow: "#e0b152", blue: "#6f9bff", magenta: "#c88ae6", cyan: "#56c2cc",
  brightRed: "#ff9b94", brightGreen: "#8be0a6", brightYellow: "#f5d07f", brightBlue: "#9dbaff",
  brightMagenta: "#e0b0f7", brightCyan: "#86dde5", brightBlack: "#858d9c",
};

/** @type {import("./router.js").PageScript} */
export function terminalPage(page, signal) {
  const screen = one("#screen", page);
  /** @type {Connection | undefined} */
  let connection;
  // xterm.js is most of our bytes, so the other pages do without it.
  Promise.all([import("../vendor/xterm.mjs"), import("../vendor/addon-fit.mjs")]).then(
    ([{ Terminal }, { FitAddon }]) => {
      if (signal.aborted) return;
      const terminal = new Terminal(terminalOptions(screen));
      show(terminal, new FitAddon(), screen, signal);
      connection = new Connection(terminal, `/api/terminals/${screen.dataset.terminal}`, signal);
    },
    () => showNotice("offline"),
  );
  // An update means that the server answers again.
  return () => connection?.resume();
}

/**
 * @param {HTMLElement} screen
 * @returns {import("../vendor/xterm.mjs").ITerminalOptions}
 */
function terminalOptions(screen) {
  const style = getComputedStyle(screen);
  return {
    fontFamily: style.fontFamily,
    fontSize: 13,
    lineHeight: 1.2,
    scrollback: 10_000,
    theme: { ...palette, background: style.backgroundColor, foreground: style.color },
    // A program can print a link whose words hide its address.
    linkHandler: { activate() {} },
  };
}

/**
 * @param {Terminal} terminal
 * @param {import("../vendor/addon-fit.mjs").FitAddon} fit
 * @param {HTMLElement} screen
 * @param {AbortSignal} signal
 */
function show(terminal, fit, screen, signal) {
  terminal.loadAddon(fit);
  terminal.open(screen);
  fit.fit();
  terminal.focus();
  // Tab belongs to the program, so the keyboard needs another way out.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "F6") return true;
    event.preventDefault();
    if (event.type === "keydown") one("#subject").focus();
    return false;
  });
  const resizes = new ResizeObserver(() => fit.fit());
  resizes.observe(screen);
  signal.addEventListener("abort", () => {
    resizes.disconnect();
    terminal.dispose();
  });
}

class Connection {
  #terminal;
  #path;
  /** @type {WebSocket | undefined} */
  #socket;
  #lost = false;

  /**
   * @param {Terminal} terminal
   * @param {string} path
   * @param {AbortSignal} signal
   */
  constructor(terminal, path, signal) {
    this.#terminal = terminal;
    this.#path = path;
    terminal.onData((text) => this.#sendInput(new TextEncoder().encode(text)));
    terminal.onBinary((bytes) => this.#sendInput(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
    terminal.onResize(() => this.#sendSize());
    signal.addEventListener("abort", () => this.#hangUp());
    this.#open();
  }

  /** Connects again, if the connection was lost. */
  resume() {
    if (!this.#lost) return;
    this.#terminal.reset(); // the server starts over, from its scrollback
    this.#open();
  }

  #open() {
    this.#lost = false;
    this.#socket = openSocket(this.#path);
    this.#socket.onopen = () => this.#sendSize();
    this.#socket.onmessage = (event) => this.#terminal.write(new Uint8Array(event.data));
    this.#socket.onclose = (event) => {
      this.#lost = event.code !== normalClosure;
      if (this.#lost) showNotice("offline");
      else this.#terminal.write("\x1b[?25l"); // the program has ended: hide its cursor
    };
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onclose = null;
    this.#socket.close();
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  #sendInput(bytes) {
    for (let at = 0; at < bytes.length; at += maxMessageBytes) this.#send(bytes.subarray(at, at + maxMessageBytes));
  }

  #sendSize() {
    this.#send(JSON.stringify({ cols: this.#terminal.cols, rows: this.#terminal.rows }));
  }

  /** @param {string | Uint8Array<ArrayBuffer>} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }
}
