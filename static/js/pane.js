// A pane that shows one fragment at a time: a step, or its files.

import { morph } from "./dom.js";
import { latest } from "./latest.js";

export class Pane {
  #element;
  #source;
  #wanted = { path: "", version: "" };
  #load = latest(() => this.#draw());

  /**
   * @param {HTMLElement} element its data-shows is the path of what it holds
   * @param {import("./run-source.js").RunSource} source
   */
  constructor(element, source) {
    this.#element = element;
    this.#source = source;
  }

  /**
   * @param {string} path
   * @param {string} version a live run's step gains its results later
   */
  show(path, version) {
    if (path === this.#wanted.path && version === this.#wanted.version) return;
    this.#wanted = { path, version };
    this.#load();
  }

  async #draw() {
    const wanted = this.#wanted;
    const fragment = await this.#source.fragment(wanted.path);
    const isUpdate = this.#element.dataset.shows === wanted.path;
    if (!fragment) wanted.version = ""; // so that it is asked for again
    if (isUpdate) {
      if (fragment) morph(this.#element, fragment);
      return;
    }
    const hadFocus = this.#element.contains(document.activeElement);
    // Another step's content must not stand under this one's heading, even after a failure.
    this.#element.replaceChildren(fragment ?? "");
    this.#element.dataset.shows = fragment ? wanted.path : "";
    this.#element.scrollTop = 0;
    if (hadFocus) this.#element.focus();
  }
}
