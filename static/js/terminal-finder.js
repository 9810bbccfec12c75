// The box that finds text in a terminal and its scrollback.

import { one, targetOf } from "./dom.js";

const decorations = {
  matchBackground: "#54461a",
  activeMatchBackground: "#875700",
  activeMatchBorder: "#f5d07f",
  matchOverviewRuler: "#54461a",
  activeMatchColorOverviewRuler: "#f5d07f",
};

/**
 * @param {HTMLElement} form shown while it has the focus, or a text
 * @param {import("../vendor/xterm.mjs").Terminal} terminal
 * @param {import("../vendor/addon-search.mjs").SearchAddon} search
 * @returns {() => void} opens it
 */
export function attachFinder(form, terminal, search) {
  const box = /** @type {HTMLInputElement} */ (one("input", form));
  const count = one("output", form);
  terminal.loadAddon(search);
  search.onDidChangeResults(({ resultIndex, resultCount }) => {
    if (!box.value) count.textContent = "";
    else if (resultCount === 0) count.textContent = "no match";
    else count.textContent = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
  });
  /** @type {Record<string, () => void>} */
  const moves = {
    // The newest text is the likeliest, so a search starts at the end.
    previous: () => search.findPrevious(box.value, { decorations }),
    next: () => search.findNext(box.value, { decorations }),
    done() {
      box.value = count.textContent = "";
      search.clearDecorations();
      terminal.focus();
    },
  };
  box.addEventListener("input", () => {
    terminal.clearSelection();
    moves.previous();
  });
  form.addEventListener("click", (event) => moves[targetOf(event, "button")?.getAttribute("name") ?? ""]?.());
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") moves.done();
    else if (event.key === "Enter" && event.target === box) moves[event.shiftKey ? "next" : "previous"]();
    else return;
    event.preventDefault();
  });
  return () => {
    box.focus();
    box.select();
  };
}
