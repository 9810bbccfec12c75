// An xterm.js screen for output that may be hostile. It has no way to the
// clipboard, and opens only http and https links, with their real address shown.

import "./xterm-styles.js";

/** @typedef {import("../vendor/xterm.mjs").Terminal} Terminal */

// xterm.js's own red, blue and magenta are too dark to read on our screen.
const palette = {
  red: "#f0716a", green: "#62c384", yellow: "#e0b152", blue: "#6f9bff", magenta: "#c88ae6", cyan: "#56c2cc",
  brightRed: "#ff9b94", brightGreen: "#8be0a6", brightYellow: "#f5d07f", brightBlue: "#9dbaff",
  brightMagenta: "#e0b0f7", brightCyan: "#86dde5", brightBlack: "#858d9c", selectionBackground: "#84a5ff55",
};

/**
 * Opens a screen in an element of the class "screen", until the signal.
 * xterm.js is most of our bytes, so it is loaded only now; that fails when offline.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 * @param {import("../vendor/xterm.mjs").ITerminalOptions & import("../vendor/xterm.mjs").ITerminalInitOnlyOptions} [options]
 * @returns {Promise<Terminal | undefined>} nothing if the signal came first
 */
export async function openScreen(element, signal, options) {
  const [{ Terminal }, { Unicode11Addon }, { WebLinksAddon }] = await Promise.all([
    import("../vendor/xterm.mjs"),
    import("../vendor/addon-unicode11.mjs"),
    import("../vendor/addon-web-links.mjs"),
  ]);
  if (signal.aborted) return undefined;
  const style = getComputedStyle(element);
  const links = linkHandler(element);
  const terminal = new Terminal({
    allowProposedApi: true, // the tables of wide characters
    fontFamily: style.fontFamily,
    fontSize: 13,
    lineHeight: 1.2,
    scrollback: 10_000,
    logLevel: "off", // a malformed sequence is the program's fault, not the page's
    minimumContrastRatio: 4.5,
    theme: { ...palette, background: style.backgroundColor, foreground: style.color },
    linkHandler: { ...links, activate: (event, address) => askFirst(address) && links.activate(event, address) },
    ...options,
  });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  terminal.loadAddon(new WebLinksAddon(links.activate, links));
  terminal.open(element);
  signal.addEventListener("abort", () => terminal.dispose());
  return terminal;
}

/**
 * @param {string} text
 * @returns {string} the address as the browser would read it, or "" if it is not the web's
 */
function webAddress(text) {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return "";
  url.username = url.password = ""; // they can pass for a host
  return url.href;
}

/**
 * A program can print a link whose words hide its address.
 * @param {string} text
 */
function askFirst(text) {
  return webAddress(text) !== "" && confirm(`Open this address?\n\n${webAddress(text)}`);
}

/** @param {HTMLElement} element shows data-link in its corner */
function linkHandler(element) {
  const screen = () => /** @type {HTMLElement} */ (element.querySelector(".xterm"));
  return {
    activate(/** @type {MouseEvent} */ _, /** @type {string} */ text) {
      if (webAddress(text)) window.open(webAddress(text), "_blank", "noopener,noreferrer");
    },
    hover(/** @type {MouseEvent} */ _, /** @type {string} */ text) {
      if (webAddress(text)) screen().dataset.link = webAddress(text);
    },
    leave() {
      delete screen()?.dataset.link;
    },
  };
}
