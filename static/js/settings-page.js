// The Settings page.

import { one, targetOf } from "./dom.js";
import { handleSecretForms, wordsOf } from "./secret-forms.js";

/** @param {FormData} data */
function fieldsOf(data) {
  const pulls = data.has("pull_requests");
  return {
    ...Object.fromEntries(data),
    events: data.getAll("events"),
    allow: wordsOf(data, "allow"),
    pull_requests: pulls,
    ...(pulls ? { draft: data.has("draft") } : { remote: "", base: "", draft: false }),
  };
}

/**
 * @param {string} text
 * @param {"" | "good"} tone
 */
function showTrial(text, tone) {
  one("#trial > p").className = `callout ${tone}`;
  one("#trial > p").textContent = text;
}

/** @param {Event} event */
function onAnswer(event) {
  /** @type {{name?: string, passed?: string[], problem?: string}} */
  const { name, passed, problem } = /** @type {CustomEvent} */ (event).detail;
  showTrial(passed?.length ? `${name}: ${passed.join("; ")}.` : "", "good");
  one("[data-page-refusal]").textContent = problem ? `${name}: ${problem}` : "";
}

/** @type {import("./router.js").PageScript} */
export default function settingsPage(page, signal) {
  handleSecretForms(page, signal, "/api/integrations", fieldsOf);
  page.addEventListener("playhead:answered", onAnswer, { signal });
  page.addEventListener("submit", (event) => showTrial(targetOf(event, '[data-change="test"]') ? "Testing…" : "", ""), { signal });
}
