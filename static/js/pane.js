// A scrolling pane of a run's page. Its calls come in sections, and a section
// is loaded when it comes near the view, so a long run opens quickly.

import { getFragment } from "./api.js";
import { all, morph } from "./dom.js";
import { explain } from "./notices.js";

/** @param {HTMLElement} element a step or a call */
export function callNumber(element) {
  return Number(element.dataset.call);
}

export class Pane {
  /** @type {WeakMap<HTMLElement, {source: string, done: Promise<void>}>} */
  #loads = new WeakMap();
  #nearView;
  #changed;
  /** Whether the view stays at the end as the run grows. */
  following = false;

  /**
   * @param {HTMLElement} element
   * @param {() => void} changed called when a section has been drawn
   * @param {AbortSignal} signal
   */
  constructor(element, changed, signal) {
    this.element = element;
    this.#changed = changed;
    this.#nearView = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          if (isIntersecting && target instanceof HTMLElement) this.#load(target);
        }
      },
      { root: element, rootMargin: "50% 0px" },
    );
    signal.addEventListener("abort", () => this.#nearView.disconnect());
  }

  /** Loads the sections in sight that are new or have changed. */
  update() {
    this.#follow();
    this.#nearView.disconnect(); // observing afresh reports each section again
    for (const section of this.#sections()) this.#nearView.observe(section);
  }

  /**
   * Loads and returns call n, or else the nearest beyond it: a call in flight leaves a gap.
   * @param {number} n
   * @param {1 | -1} direction
   */
  async reach(n, direction) {
    const sections = this.#sections();
    const section =
      direction > 0
        ? sections.find((section) => Number(section.dataset.last) >= n)
        : sections.findLast((section) => Number(section.dataset.first) <= n);
    if (!section) return undefined;
    await this.#load(section);
    const calls = all("[data-call]", section);
    return direction > 0 ? calls.find((call) => callNumber(call) >= n) : calls.findLast((call) => callNumber(call) <= n);
  }

  /** Returns the call at the top of the view, if it is loaded. */
  topCall() {
    const view = this.element.getBoundingClientRect();
    const inView = (/** @type {HTMLElement} */ element) => {
      const box = element.getBoundingClientRect();
      return box.bottom > view.top + 1 && box.top < view.bottom;
    };
    return this.#sections()
      .filter(inView)
      .flatMap((section) => all("[data-call]", section))
      .find(inView);
  }

  atEnd() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight < 4;
  }

  #sections() {
    return all(":scope > [data-source]", this.element);
  }

  /** @param {HTMLElement} section */
  #load(section) {
    const source = section.dataset.source ?? "";
    const known = this.#loads.get(section);
    if (known?.source === source) return known.done;
    const done = getFragment(source).then(
      (fragment) => {
        if (this.#loads.get(section)?.source === source && section.isConnected) this.#draw(section, fragment);
      },
      (error) => {
        this.#loads.delete(section);
        explain(error);
      },
    );
    this.#loads.set(section, { source, done });
    return done;
  }

  /**
   * @param {HTMLElement} section
   * @param {DocumentFragment} fragment
   */
  #draw(section, fragment) {
    // A section that grows above the view must not move what is being read.
    const anchor = this.topCall();
    const before = anchor?.getBoundingClientRect().top ?? 0;
    morph(section, fragment);
    this.element.scrollTop += (anchor?.getBoundingClientRect().top ?? 0) - before;
    this.#follow();
    this.#changed();
  }

  #follow() {
    if (this.following) this.element.scrollTop = this.element.scrollHeight;
  }
}
