// The playhead: the one moment, and the one step, that all panes of a run's page show.

/** When idle time is skipped, a pause is cut to this many milliseconds. */
const longestPause = 1000;
/** A tab that was hidden goes on from where it was. */
const longestFrame = 250;

export class Playhead {
  time = 0;
  /** The number of the step's call, or 0 while the run has none. */
  call = 0;
  /** @type {"paused" | "playing" | "following"} Following stays at the end of a live run. */
  state = "paused";
  speed = 1;
  skipsIdle = true;

  #timeline;
  #moved;
  #nextOutput;
  /** Whether a step was picked. The time is then that step's end, where its outcome is on the screen. */
  #onStep = false;
  #frame = 0;

  /**
   * @param {import("./timeline.js").Timeline} timeline
   * @param {() => void} moved called after each change
   * @param {() => number} nextOutput when the terminal next changes, as far as is known
   * @param {AbortSignal} signal
   */
  constructor(timeline, moved, nextOutput, signal) {
    this.#timeline = timeline;
    this.#moved = moved;
    this.#nextOutput = nextOutput;
    signal.addEventListener("abort", () => cancelAnimationFrame(this.#frame));
  }

  get index() {
    return this.#timeline.indexOf(this.call);
  }

  /** @param {number} index */
  toStep(index) {
    this.state = "paused";
    this.#onStep = true;
    this.call = this.#timeline.steps.n[index] ?? 0;
    this.time = this.#timeline.endOf(index);
    this.#moved();
  }

  /** @param {number} time */
  toTime(time) {
    if (this.state === "following") this.state = "paused";
    this.#place(time);
  }

  /** Goes to the last step, and stays at the end if the run grows. */
  toEnd() {
    if (!this.#timeline.live) return this.toStep(Math.max(0, this.#timeline.count - 1));
    this.state = "following";
    this.#place(Infinity);
  }

  /** Catches up with a timeline that has changed. */
  update() {
    if (this.state === "following") this.toEnd();
    else if (this.#onStep) this.toStep(this.index);
    else this.#place(this.time);
  }

  /** Plays a picked step from its start, and a run that is over from the run's. */
  playOrPause() {
    if (this.state !== "paused") {
      this.state = "paused";
      return this.#moved();
    }
    const isOver = this.time >= this.#timeline.length && !this.#timeline.live;
    this.state = "playing";
    this.#place(this.#onStep ? this.#timeline.startOf(this.index) : isOver ? 0 : this.time);
    this.#playFrom(performance.now());
  }

  /** @param {number} then */
  #playFrom(then) {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame((now) => {
      if (this.state !== "playing") return;
      let time = this.time + Math.max(0, Math.min(now - then, longestFrame)) * this.speed;
      if (this.skipsIdle) time = Math.max(time, Math.min(this.#nextOutput(), this.#timeline.endOf(this.index)) - longestPause);
      if (time < this.#timeline.length) this.#playFrom(now);
      else this.state = this.#timeline.live ? "following" : "paused";
      this.#place(time);
    });
  }

  /** @param {number} time */
  #place(time) {
    this.#onStep = false;
    this.time = Math.max(0, Math.min(time, this.#timeline.length));
    this.call = this.#timeline.steps.n[this.#timeline.indexAt(this.time)] ?? 0;
    this.#moved();
  }
}
