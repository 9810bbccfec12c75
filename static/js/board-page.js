// The board's pages: threads, tasks, notes and git.

import { handleForms, reload } from "./board-forms.js";
import { all, targetOf } from "./dom.js";
import { onKeys } from "./keys.js";
import { rowKeys } from "./rows.js";

/** Files change without a word from the store, so a page that shows them asks again. */
const filesMilliseconds = 3000;

/** @type {import("./router.js").PageScript} */
export default function boardPage(page, signal) {
  handleForms(page);

  // A control says which key presses it.
  const press = (/** @type {string} */ key) => () => {
    const control = all(`[aria-keyshortcuts="${key}"]`, page)[0];
    if (control instanceof HTMLTextAreaElement) control.focus();
    else control?.click();
  };
  const { j, k } = rowKeys(page, "[data-row], .file > summary");
  const shortcuts = Object.fromEntries([..."abcdegnprtuw"].map((key) => [key, press(key)]));
  const useTool = () => {
    const file = document.activeElement?.closest(".tooled");
    if (file) all(".file-tools :is(a, button)", file).at(-1)?.click();
  };
  const side = rowKeys(page, ".board-side a");
  onKeys({ ...shortcuts, j, k, s: useTool, J: side.j, K: side.k }, signal, "html:not(:has(select:focus))");

  const timer = setInterval(() => page.querySelector("[data-follows-files]") && !document.hidden && reload(), filesMilliseconds);
  signal.addEventListener("abort", () => clearInterval(timer));

  const hasDraft = () => all(".editor textarea", page).some((field) => field instanceof HTMLTextAreaElement && field.value !== field.defaultValue);
  addEventListener("beforeunload", (event) => hasDraft() && event.preventDefault(), { signal });
  page.addEventListener("click", (event) => {
    if (targetOf(event, 'a[href^="/"]') && hasDraft() && !confirm("Leave without saving?")) event.preventDefault();
  });

  /** @type {Element | null} */
  let editor = null;
  return () => {
    const shown = page.querySelector(".editor textarea");
    if (shown !== editor && shown instanceof HTMLElement) shown.focus();
    editor = shown;
  };
}
