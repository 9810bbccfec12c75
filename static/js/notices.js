// The line under the top bar that says what is wrong, and what to do about it.

import { Offline, Refusal } from "./api.js";
import { all, one } from "./dom.js";

/** @param {"offline" | "stale-token" | "no-token" | "refused" | null} name */
export function showNotice(name) {
  for (const notice of all("[data-notice]")) notice.hidden = notice.dataset.notice !== name;
}

/**
 * Explains a failed request. Any other error is a bug, and is thrown again.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof Offline) return showNotice("offline");
  if (!(error instanceof Refusal)) throw error;
  if (error.status === 401) return showNotice("stale-token");
  one("[data-reason]").textContent = error.message;
  showNotice("refused");
}
