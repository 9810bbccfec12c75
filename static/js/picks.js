// The runs that are ticked in the list: two to compare, or one to delete.

import { all, one, targetOf } from "./dom.js";
import { navigate } from "./router.js";

/** @typedef {{id: string, label: string, live: boolean}} Pick */

/**
 * @param {Element} row
 * @returns {Pick}
 */
function pickOf(row) {
  const id = row.getAttribute("data-run") ?? "";
  const words = all(".subject > :is(strong, .title)", row).map((part) => part.textContent);
  return { id, label: [id, ...words].join("  "), live: row.hasAttribute("data-live") };
}

export class Picks {
  #page;
  /** @type {Pick[]} They outlast a change of filter or page. */
  #picks = [];

  /** @param {HTMLElement} page */
  constructor(page) {
    this.#page = page;
    page.addEventListener("change", (event) => {
      const row = targetOf(event, "[data-run]");
      if (!row) return;
      this.#toggle(pickOf(row));
      // Keys mean nothing while a field has the focus.
      one(".title", row).focus();
    });
    page.addEventListener("click", (event) => {
      if (targetOf(event, "#compare-picked")) navigate(`/compare/${this.#picks[0].id}/${this.#picks[1].id}`);
      if (targetOf(event, "#delete-picked")) this.askToDelete();
      if (targetOf(event, "#unpick")) {
        this.#picks = [];
        this.show();
      }
    });
  }

  /** @param {Pick} pick a third takes the place of the second */
  #toggle(pick) {
    const others = this.#picks.filter(({ id }) => id !== pick.id);
    this.#picks = others.length < this.#picks.length ? others : [...others.slice(0, 1), pick];
    this.show();
  }

  /** @param {Element | null} [row] else the one run that is picked */
  askToDelete(row) {
    const pick = row ? pickOf(row) : this.#picks.length === 1 ? this.#picks[0] : undefined;
    if (!pick) return;
    const dialog = /** @type {HTMLDialogElement} */ (one("#delete-dialog"));
    one("#doomed").textContent = pick.label;
    one("[name=run]", dialog).setAttribute("value", pick.id);
    one("[data-refusal]", dialog).textContent = pick.live ? "It is still running. Stop it first." : "";
    one(".danger", dialog).toggleAttribute("disabled", pick.live);
    dialog.showModal();
  }

  /** Call it after each update of the page. */
  show() {
    if (!this.#page.querySelector("#picked")) return;
    for (const row of all("[data-run]", this.#page)) {
      const at = this.#picks.findIndex(({ id }) => id === row.dataset.run);
      /** @type {HTMLInputElement} */ (one("input", row)).checked = at >= 0;
      if (at >= 0) this.#picks[at] = pickOf(row);
    }
    const count = this.#picks.length;
    const [words, status] = [["", "Pick one more to compare", "2 picked"][count], one("#picked-count")];
    if (status.textContent !== words) status.textContent = words;
    one("#unpick").hidden = count === 0;
    one("#delete-picked").toggleAttribute("disabled", count !== 1);
    one("#compare-picked").toggleAttribute("disabled", count !== 2);
  }
}
