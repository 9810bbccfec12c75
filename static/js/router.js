// Shows the page that the address names. The page at /PATH is the fragment at
// /api/fragments/PATH, and its data-page attribute names its script.

import { getFragment } from "./api.js";
import { morph, one, targetOf } from "./dom.js";
import { explain, showNotice } from "./notices.js";
import { runList } from "./run-list.js";
import { runPage } from "./run-page.js";
import { terminalPage } from "./terminal-page.js";

/**
 * A page's script. It starts once its fragment is shown, and stops at the
 * signal. The function it may return is called after each update.
 * @typedef {(page: HTMLElement, signal: AbortSignal) => (() => void) | void} PageScript
 */

export class Router {
  /** @type {Record<string, PageScript>} */
  #scripts = { runs: runList, run: runPage, terminal: terminalPage };
  #main = one("#page");
  /** The page that is shown. */
  #visit = { path: "", leave: new AbortController(), updated: () => {} };
  #loading = false;
  #outdated = false;

  constructor() {
    addEventListener("popstate", () => this.refresh());
    document.addEventListener("click", (event) => {
      const link = targetOf(event, 'a[href^="/"]');
      if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(link.getAttribute("href") ?? "/");
    });
  }

  /** @param {string} address */
  go(address) {
    history.pushState(null, "", address);
    this.refresh();
  }

  /** Brings the page up to date. Any number of calls during a load cost one more load. */
  async refresh() {
    this.#outdated = true;
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.#outdated) {
        this.#outdated = false;
        await this.#load();
      }
    } finally {
      this.#loading = false;
    }
  }

  async #load() {
    const path = location.pathname;
    try {
      const fragment = await getFragment(`/api/fragments${path}${location.search}`);
      if (path !== location.pathname) return;
      showNotice(null);
      if (path === this.#visit.path) morph(this.#main, fragment);
      else this.#enter(path, fragment);
      this.#visit.updated();
      document.title = `${one("[data-page]").dataset.title} · playhead`;
    } catch (error) {
      // A page that can no longer be updated is still worth reading, but not at another's address.
      if (this.#visit.path !== location.pathname) this.#leave();
      explain(error);
    }
  }

  /**
   * @param {string} path
   * @param {DocumentFragment} fragment
   */
  #enter(path, fragment) {
    this.#leave();
    this.#main.append(fragment);
    this.#main.focus();
    const page = one("[data-page]");
    const updated = this.#scripts[page.dataset.page ?? ""](page, this.#visit.leave.signal);
    this.#visit.path = path;
    if (updated) this.#visit.updated = updated;
  }

  #leave() {
    this.#visit.leave.abort();
    this.#visit = { path: "", leave: new AbortController(), updated: () => {} };
    this.#main.replaceChildren();
  }
}
