// What a run's page knows of every step. A step is known by its index here,
// since calls that are still in flight leave gaps in the numbers.

/**
 * @typedef {Record<"n" | "at" | "marks" | "group" | "context" | "cost", number[]>} Columns as view.Timeline
 */

/** As view.Mark. */
export const Mark = { aside: 1, failed: 2, main: 4 };

/**
 * Returns how many of some rising values are at most a limit.
 * @param {number[]} values
 * @param {number} limit
 */
function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Timeline {
  /** @type {Columns} */
  steps = { n: [], at: [], marks: [], group: [], context: [], cost: [] };
  /** @type {Set<number>} The numbers of the calls that changed files. */
  changed = new Set();
  /** In milliseconds, as all times are. */
  length = 0;
  live = false;

  get count() {
    return this.steps.n.length;
  }

  /**
   * Returns the step of call n, or else the nearest before it.
   * @param {number} n
   */
  indexOf(n) {
    return Math.max(0, countUpTo(this.steps.n, n) - 1);
  }

  /** @param {number} time */
  indexAt(time) {
    return Math.max(0, countUpTo(this.steps.at, time) - 1);
  }

  /**
   * @param {number} index
   * @param {number} mark
   */
  has(index, mark) {
    return (this.steps.marks[index] & mark) !== 0;
  }

  /** @param {number} index */
  startOf(index) {
    return index > 0 ? this.steps.at[index] : 0;
  }

  /** @param {number} index */
  endOf(index) {
    return this.steps.at[index + 1] ?? this.length;
  }

  /** Returns the first step of the agent's work: a title is often asked for before it. */
  firstOfWork() {
    return Math.max(0, this.steps.marks.findIndex((marks) => !(marks & Mark.aside)));
  }

  /**
   * Returns the nearest step beyond one that changed files, or else that one.
   * @param {number} index
   * @param {1 | -1} direction
   */
  nextChange(index, direction) {
    for (let next = index + direction; next >= 0 && next < this.count; next += direction) {
      if (this.changed.has(this.steps.n[next])) return next;
    }
    return index;
  }
}
