// Shows the page that the address names. The page at /PATH is the fragment at
// /api/fragments/PATH, and its data-page="x" names its script: the default
// export of x-page.js.

import { getFragment, Offline } from "./api.js";
import { all, morph, one, targetOf } from "./dom.js";
import { explain, showNotice } from "./notices.js";
import { setTitle } from "./title.js";

/**
 * A page's script. It starts once its fragment is shown, and stops at the
 * signal. The function it may return is called after each update.
 * @typedef {(page: HTMLElement, signal: AbortSignal) => (() => void) | void} PageScript
 */

/**
 * Shows another page, or this one with another query.
 * @param {string} address
 * @param {{replace?: boolean}} [options] replace leaves no step to go back to
 */
export function navigate(address, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  dispatchEvent(new Event("playhead:navigated"));
}

/**
 * @param {DocumentFragment} fragment
 * @returns {Promise<PageScript>}
 */
async function scriptOf(fragment) {
  const name = one("[data-page]", fragment).dataset.page;
  try {
    const module = await import(`./${name}-page.js`);
    return module.default ?? Object.values(module)[0];
  } catch (cause) {
    throw cause instanceof TypeError ? new Offline("The page's script did not load.", { cause }) : cause;
  }
}

/** Marks the link in the top bar that the address is under. */
function markSection() {
  const links = all(".bar nav a");
  const current = links.findLast((link) => location.pathname.startsWith(link.getAttribute("href") ?? ""));
  for (const link of links) link.ariaCurrent = link === current ? "true" : null;
}

export class Router {
  #main = one("#page");
  /** The page that is shown. */
  #visit = { path: "", leave: new AbortController(), updated: () => {} };
  #loading = false;
  #outdated = false;

  constructor() {
    for (const name of ["popstate", "playhead:navigated"]) addEventListener(name, () => this.refresh());
    document.addEventListener("click", (event) => {
      const link = targetOf(event, 'a[href^="/"]');
      if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      navigate(link.getAttribute("href") ?? "/");
    });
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
    const { pathname: path, search } = location;
    markSection();
    try {
      const fragment = await getFragment(`/api/fragments${path}${search}`);
      const script = await scriptOf(fragment);
      if (path !== location.pathname) return;
      showNotice(null);
      if (path === this.#visit.path) morph(this.#main, fragment);
      else this.#enter(path, fragment, script);
      this.#visit.updated();
      setTitle(one("[data-page]").dataset.title ?? "");
    } catch (error) {
      // A page that can no longer be updated is still worth reading, but not at another's address.
      if (this.#visit.path !== location.pathname) this.#leave();
      explain(error);
    }
  }

  /**
   * @param {string} path
   * @param {DocumentFragment} fragment
   * @param {PageScript} script
   */
  #enter(path, fragment, script) {
    this.#leave();
    this.#main.append(fragment);
    // Someone who is typing a search goes on typing.
    if (path !== "/search" || !document.activeElement?.closest("#search")) this.#main.focus();
    const updated = script(one("[data-page]"), this.#visit.leave.signal);
    this.#visit.path = path;
    if (updated) this.#visit.updated = updated;
  }

  #leave() {
    this.#visit.leave.abort();
    this.#visit = { path: "", leave: new AbortController(), updated: () => {} };
    this.#main.replaceChildren();
    setTitle("");
  }
}
