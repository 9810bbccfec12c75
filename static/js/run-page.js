// A run's page.

import { Playhead } from "./playhead.js";

/** @type {import("./router.js").PageScript} */
export function runPage(page, signal) {
  /** @type {Playhead | undefined} */
  let playhead;
  return () => {
    // A live run has no panes until its first call.
    if (page.querySelector("#panes")) playhead ??= new Playhead(page, signal);
    playhead?.update();
  };
}
