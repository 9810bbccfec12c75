// The list of runs: its filters, which live in the address, and its keys.

import { all, one, targetOf } from "./dom.js";
import { onKeys } from "./keys.js";
import { Picks } from "./picks.js";
import { navigate } from "./router.js";
import { onNewQuery, rowKeys } from "./rows.js";

/** @param {HTMLElement} page */
function filtersOf(page) {
  return /** @type {HTMLInputElement[]} */ (all("#filters [name]", page));
}

/** @type {import("./router.js").PageScript} */
export default function runsPage(page, signal) {
  const picks = new Picks(page);
  const scrollToNew = onNewQuery(() => page.querySelector("#run-rows"));

  page.addEventListener("input", (event) => {
    const control = targetOf(event, "#filters [name]");
    if (!control) return;
    const query = new URLSearchParams(location.search);
    // One step back undoes a whole text, not its last letter.
    const replace = control.matches("input") && query.has("text");
    query.delete("before");
    for (const { name, value } of filtersOf(page)) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    navigate(query.size ? `/?${query}` : "/", { replace });
  });
  page.addEventListener("submit", (event) => {
    if (!targetOf(event, "#filters")) return;
    event.preventDefault();
    all(".title", page)[0]?.focus();
  });

  const focusedRow = () => document.activeElement?.closest("[data-run]");
  const shortcuts = {
    ...rowKeys(page, "[data-run]", ".title"),
    f: () => filtersOf(page)[0]?.focus(),
    x: () => focusedRow()?.querySelector("input")?.click(),
    c: () => page.querySelector("#picked") && one("#compare-picked").click(),
    d: () => picks.askToDelete(focusedRow()),
  };
  // In a menu, the arrows and the letters choose.
  onKeys(shortcuts, signal, "html:not(:has(select:focus))");

  return () => {
    const query = new URLSearchParams(location.search);
    for (const control of filtersOf(page)) {
      const value = query.get(control.name) ?? "";
      if (control.value !== value) control.value = value;
    }
    scrollToNew();
    picks.show();
  };
}
