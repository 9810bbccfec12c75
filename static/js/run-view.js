// The panes of a run's page, joined by one playhead. They get all that they
// show from a source, and know nothing of a server.

import { all, one, targetOf } from "./dom.js";
import { onKeys } from "./keys.js";
import { latest } from "./latest.js";
import { Pane } from "./pane.js";
import { Playback } from "./playback.js";
import { Playhead } from "./playhead.js";
import { Chart } from "./run-chart.js";
import { StepList } from "./step-list.js";
import { Mark, Timeline } from "./timeline.js";
import { Transport } from "./transport.js";

const arrowSeek = 5000;
/** Browsers refuse a page that changes its address many times a second. */
const linkDelay = 150;

export class RunView {
  #page;
  #source;
  #signal;
  #timeline = new Timeline();
  #playhead;
  #list;
  #chart;
  #transport;
  #playback;
  #step;
  #files;
  /** The page's data-version when the timeline was read; "" before that. */
  #version = "";
  /** The call that the address names. */
  #linked = 0;
  #linking = 0;
  #indent = false;
  #readChanges = latest(() => this.#markChanges());

  /** Catches up with a page, or an address, that has changed. */
  update = latest(() => this.#catchUp());

  /**
   * @param {HTMLElement} page
   * @param {import("./run-source.js").RunSource} source
   * @param {AbortSignal} signal
   */
  constructor(page, source, signal) {
    this.#page = page;
    this.#source = source;
    this.#signal = signal;
    this.#playback = new Playback(one("#playback"), one("#screen-note"), source, signal);
    this.#playhead = new Playhead(this.#timeline, () => this.#show(), () => this.#playback.nextOutput, signal);
    this.#list = new StepList(one("#steps"), this.#timeline, source, signal);
    this.#chart = new Chart(one("#chart"), this.#timeline, (index) => this.#playhead.toStep(index));
    this.#transport = new Transport(one("#transport"), this.#timeline, this.#playhead);
    this.#step = new Pane(one("#step"), source);
    this.#files = new Pane(one("#files"), source);
    page.addEventListener("click", (event) => this.#clicked(event));
    this.#listenToKeys();
    signal.addEventListener("abort", () => clearTimeout(this.#linking));
  }

  /** The number of the call at the playhead. */
  get call() {
    return this.#playhead.call;
  }

  async #catchUp() {
    const [timeline, { version = "", length, live }] = [this.#timeline, this.#page.dataset];
    const [opening, grown] = [this.#version === "", version !== this.#version];
    const steps = grown ? await this.#source.timeline() : timeline.steps;
    if (!steps || this.#signal.aborted) return;
    if (timeline.live) this.#playback.expectMore();
    Object.assign(timeline, { steps, length: Math.max(Number(length) + 1, steps.at.at(-1) ?? 0), live: live !== undefined });
    this.#version = version;
    if (grown) {
      this.#list.layOut();
      this.#chart.draw();
      one("#step-count").textContent = String(timeline.count);
    }
    this.#transport.draw();

    const linked = this.#source.linked();
    if (linked && linked !== this.#linked) this.#playhead.toStep(timeline.indexOf((this.#linked = linked)));
    else if (!opening) this.#playhead.update();
    else if (timeline.live) this.#playhead.toEnd();
    else this.#playhead.toStep(timeline.firstOfWork());
    this.#list.draw();
    if (grown) this.#readChanges();
  }

  async #markChanges() {
    const changed = await this.#source.changed();
    if (!changed || this.#signal.aborted) return;
    this.#timeline.changed = new Set(changed);
    this.#list.draw();
    this.#transport.draw();
  }

  /** Brings every pane to the playhead. It is called for each frame that is played. */
  #show() {
    const { call, index, time, state } = this.#playhead;
    this.#transport.move();
    this.#playback.show(time);
    const view = this.#pressed("view");
    const ofRun = !call || this.#pressed("scope") === "run";
    this.#files.show(ofRun ? "files" : `calls/${call}/files`, this.#version);
    if (!call) return void one("#step").replaceChildren(...(this.#page.querySelector("#no-calls")?.cloneNode(true).childNodes ?? []));

    this.#step.show(`calls/${call}/${view}${view !== "step" && this.#indent ? "?indent" : ""}`, view === "step" ? this.#version : "raw");
    this.#list.select(call);
    this.#chart.select(index);
    one("#step-title").textContent = `Step ${call}`;
    const obstacle = this.#timeline.live ? "once the run has ended" : this.#timeline.has(index, Mark.main) ? "" : "only at a main step";
    for (const button of all("[data-from-step]")) button.toggleAttribute("disabled", obstacle !== "");
    for (const note of all("#no-branch")) note.textContent = obstacle;

    const link = state === "following" ? 0 : call;
    clearTimeout(this.#linking);
    if (link !== this.#linked) this.#linking = setTimeout(() => this.#source.link((this.#linked = link)), linkDelay);
  }

  /** @param {"view" | "scope"} name a group of buttons, of which one is pressed */
  #pressed(name) {
    return this.#page.querySelector(`[data-${name}][aria-pressed=true]`)?.getAttribute(`data-${name}`) ?? "step";
  }

  /**
   * Presses the button of a group that has a value, or else the one after the pressed.
   * @param {"view" | "scope"} name
   * @param {string} [value]
   */
  #press(name, value) {
    const buttons = all(`[data-${name}]`, this.#page);
    value ??= buttons[(buttons.findIndex((button) => button.ariaPressed === "true") + 1) % buttons.length]?.dataset[name];
    for (const button of buttons) button.ariaPressed = String(button.dataset[name] === value);
    this.#show();
  }

  /** @param {1 | -1} direction */
  #stepBy(direction) {
    this.#playhead.toStep(this.#list.neighbour(direction));
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const link = targetOf(event, "a[data-call]");
    if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      this.#playhead.toStep(this.#timeline.indexOf(Number(link.dataset.call)));
    }
    const button = targetOf(event, "button");
    if (button?.dataset.view) this.#press("view", button.dataset.view);
    if (button?.dataset.scope) this.#press("scope", button.dataset.scope);
    if (button?.dataset.time) this.#playhead.toTime(Number(button.dataset.time));
    if (button?.id === "changed") this.#press("scope", "run");
    if (button?.id === "previous") this.#stepBy(-1);
    if (button?.id === "next") this.#stepBy(1);
    if (button?.id === "enlarge") button.ariaPressed = String(button.ariaPressed !== "true");
    if (button?.id === "indent") {
      this.#indent = !this.#indent;
      this.#show();
    }
  }

  #listenToKeys() {
    const [playhead, timeline] = [this.#playhead, this.#timeline];
    const [next, previous] = [() => this.#stepBy(1), () => this.#stepBy(-1)];
    const [first, last] = [() => playhead.toStep(0), () => playhead.toEnd()];
    const click = (/** @type {string} */ selector) => () => all(selector, this.#page)[0]?.click();
    onKeys({ ArrowDown: next, ArrowUp: previous, Home: first, End: last }, this.#signal, "#steps");
    onKeys(
      {
        j: next, k: previous, g: first, G: last,
        " ": () => playhead.playOrPause(),
        ArrowLeft: () => playhead.toTime(playhead.time - arrowSeek),
        ArrowRight: () => playhead.toTime(playhead.time + arrowSeek),
        "[": () => playhead.toStep(timeline.nextChange(playhead.index, -1)),
        "]": () => playhead.toStep(timeline.nextChange(playhead.index, 1)),
        "-": () => this.#transport.changeSpeed(-1),
        "+": () => this.#transport.changeSpeed(1),
        "=": () => this.#transport.changeSpeed(1),
        o: () => this.#list.toggle(timeline.steps.group[playhead.index]),
        r: () => this.#press("view"),
        w: () => this.#press("scope"),
        i: click("#skip-idle"), t: click("#enlarge"), f: click("#fork"), c: click("#compare"), "?": click("#show-keys"),
      },
      this.#signal,
    );
  }
}
