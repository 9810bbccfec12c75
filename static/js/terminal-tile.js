// One live terminal on the page: its screen, its size and its keys.

import { one } from "./dom.js";
import { Connection } from "./terminal-connection.js";
import { attachFinder } from "./terminal-finder.js";
import { openScreen } from "./terminal-screen.js";

/** @typedef {import("../vendor/xterm.mjs").Terminal} Terminal */

const isMac = navigator.platform.startsWith("Mac");
/** What is held for the page's own keys. Ctrl alone belongs to the program. */
export const modifier = isMac ? "⌘" : "Ctrl+Shift+";

const cutOff = "Not connected, so what you type is not sent. The program goes on, and this screen will catch up.";

/**
 * @param {HTMLElement} tile
 * @param {AbortSignal} signal
 * @returns {Promise<{terminal: Terminal, connection: Connection} | undefined>} nothing if the signal came first
 */
export async function openTile(tile, signal) {
  const screen = one(".screen", tile);
  const [terminal, { FitAddon }, { SearchAddon }] = await Promise.all([
    openScreen(screen, signal, { macOptionClickForcesSelection: true }),
    import("../vendor/addon-fit.mjs"),
    import("../vendor/addon-search.mjs"),
  ]);
  if (!terminal || signal.aborted) return undefined;
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  const room = () => fit.proposeDimensions() ?? { cols: terminal.cols, rows: terminal.rows };
  const showLoss = (/** @type {boolean} */ lost) => (one(".cut-off", tile).textContent = lost ? cutOff : "");
  const connection = new Connection(terminal, tile.dataset.terminal ?? "", room(), showLoss, signal);

  const resizes = new ResizeObserver(() => screen.isConnected && connection.resize(room()));
  resizes.observe(screen);
  signal.addEventListener("abort", () => resizes.disconnect());
  screen.addEventListener("focusin", () => connection.resize(room()));
  screen.addEventListener("paste", (event) => paste(event, terminal), { capture: true });
  handleKeys(terminal, attachFinder(one(".finder", tile), terminal, new SearchAddon()));
  return { terminal, connection };
}

/**
 * Pastes without control characters, with which a text could end the paste's
 * brackets and run a command.
 * @param {ClipboardEvent} event
 * @param {Terminal} terminal
 */
function paste(event, terminal) {
  event.preventDefault();
  event.stopPropagation();
  terminal.paste((event.clipboardData?.getData("text/plain") ?? "").replace(/(?![\t\r\n])\p{Cc}/gu, ""));
}

/**
 * @param {Terminal} terminal
 * @param {() => void} find
 */
function handleKeys(terminal, find) {
  const copy = () => {
    // It fires the copy event, which xterm.js fills; and it needs no permission.
    if (terminal.hasSelection()) document.execCommand("copy");
    terminal.clearSelection();
  };
  /** @param {KeyboardEvent} event */
  const shortcutOf = (event) => {
    const key = event.key.toLowerCase();
    if (key === "f6") return () => one("#tabs [aria-current]").focus(); // Tab is the program's
    // Agents take this for a new line in the prompt.
    if (key === "enter" && event.shiftKey) return () => terminal.input("\x1b\r");
    if (key === "c" && (isOurs(event) || (!isMac && event.ctrlKey && terminal.hasSelection()))) return copy;
    return key === "f" && isOurs(event) ? find : undefined;
  };
  terminal.attachCustomKeyEventHandler((event) => {
    const shortcut = shortcutOf(event);
    if (!shortcut) return !(isOurs(event) && event.key.toLowerCase() === "v"); // the browser pastes
    event.preventDefault();
    if (event.type === "keydown") shortcut();
    return false;
  });
}

/** @param {KeyboardEvent} event */
function isOurs(event) {
  return isMac ? event.metaKey : event.ctrlKey && event.shiftKey;
}
