// The playhead: the one call that all panes of a run's page show.

import { all, one, targetOf } from "./dom.js";
import { onKeys } from "./keys.js";
import { callNumber, Pane } from "./pane.js";

export class Playhead {
  #page;
  #steps;
  #conversation;
  #call = 1;
  /** Counts moves, so that a slow one gives way to a later one. */
  #moves = 0;
  /** Whether the conversation scrolls because the reader scrolls it, and not because we do. */
  #browsing = false;

  /**
   * @param {HTMLElement} page
   * @param {AbortSignal} signal
   */
  constructor(page, signal) {
    this.#page = page;
    this.#steps = new Pane(one("#steps"), () => this.#mark(), signal);
    this.#conversation = new Pane(one("#conversation"), () => this.#drawn(), signal);
    this.#listen(signal);

    const linked = Number(new URLSearchParams(location.search).get("call"));
    if (linked) this.#moveTo(linked, 1);
    else this.#conversation.following = this.#isLive();
  }

  /** Catches up with a page that has changed. */
  update() {
    this.#steps.update();
    this.#conversation.update();
  }

  /** @param {AbortSignal} signal */
  #listen(signal) {
    const next = () => this.#moveTo(this.#call + 1, 1);
    const previous = () => this.#moveTo(this.#call - 1, -1);
    const first = () => this.#moveTo(1, 1);
    const last = () => this.#moveTo(Infinity, -1);
    onKeys({ j: next, k: previous, g: first, G: last }, signal);
    onKeys({ ArrowDown: next, ArrowUp: previous, Home: first, End: last }, signal, "#steps");

    this.#steps.element.addEventListener("click", (event) => {
      const step = targetOf(event, "[data-call]");
      if (!step) return;
      event.preventDefault();
      this.#moveTo(callNumber(step), 1);
    });
    for (const type of ["wheel", "touchmove", "pointerdown", "keydown"]) {
      this.#conversation.element.addEventListener(type, () => (this.#browsing = true), { passive: true });
    }
    this.#conversation.element.addEventListener("click", (event) => {
      // Someone who opens a fold wants to read it, not to be carried past it.
      if (targetOf(event, "summary")) this.#conversation.following = false;
    });
    this.#conversation.element.addEventListener("scroll", () => this.#scrolled());
  }

  /**
   * @param {number} n
   * @param {1 | -1} direction where to look if there is no call n
   */
  async #moveTo(n, direction) {
    const move = ++this.#moves;
    const call = await this.#conversation.reach(n, direction);
    if (!call?.isConnected || move !== this.#moves) return;
    this.#browsing = false;
    this.#conversation.following = n === Infinity && this.#isLive();
    call.scrollIntoView({ block: "start" });
    history.replaceState(null, "", `?call=${callNumber(call)}`);
    await this.#select(call);
  }

  #scrolled() {
    if (!this.#browsing) return;
    this.#conversation.following = this.#isLive() && this.#conversation.atEnd();
    const call = this.#conversation.following ? undefined : this.#conversation.topCall();
    if (call && callNumber(call) !== this.#call) this.#select(call);
  }

  #drawn() {
    const newest = all("[data-call]", this.#conversation.element).at(-1);
    if (this.#conversation.following && newest) this.#select(newest);
    else this.#mark();
  }

  /** @param {HTMLElement} call */
  async #select(call) {
    this.#call = callNumber(call);
    this.#mark();
    const step = await this.#steps.reach(this.#call, 1);
    if (!step || callNumber(step) !== this.#call) return;
    step.scrollIntoView({ block: "nearest" });
    if (this.#steps.element.contains(document.activeElement)) step.focus();
  }

  /** The current step is the list's only tab stop, however many steps there are. */
  #mark() {
    for (const element of all(`[aria-current], [data-call="${this.#call}"]`, this.#page)) {
      const current = callNumber(element) === this.#call;
      element.ariaCurrent = current ? "step" : null;
      if (element.matches("a")) element.tabIndex = current ? 0 : -1;
    }
  }

  #isLive() {
    return this.#page.hasAttribute("data-live");
  }
}
