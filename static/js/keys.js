// What the pages' keyboard shortcuts have in common.

import { targetOf } from "./dom.js";

/**
 * Runs the shortcut for each plain key that is pressed outside a dialog or a field.
 * @param {Record<string, () => void>} shortcuts by KeyboardEvent.key
 * @param {AbortSignal} signal ends the listening
 * @param {string} [within] a selector for where the focus must be
 */
export function onKeys(shortcuts, signal, within = "html") {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(shortcuts, event.key)) return;
    if (targetOf(event, "dialog, input:not([type=range]), textarea:not([readonly])") || !targetOf(event, within)) return;
    if (event.key === " " && targetOf(event, "button, summary, select")) return; // it presses them
    event.preventDefault();
    shortcuts[event.key]();
  };
  document.addEventListener("keydown", listener, { signal });
}
