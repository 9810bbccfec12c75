// Work that is asked for faster than it can be done.

/**
 * Returns a function that starts the work. Any number of calls while it runs
 * cost one more run, which sees the state as it is by then.
 * @param {() => Promise<void>} work
 */
export function latest(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
