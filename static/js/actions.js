// Actions: a button opens a dialog that asks, and the dialog's form starts one.
// One that needs no terminal leads to the form's data-next, if that names a page.

import { Offline, Refusal, startAction } from "./api.js";
import { handleDialogs } from "./dialogs.js";
import { one } from "./dom.js";
import { navigate } from "./router.js";

export function handleActions() {
  handleDialogs();

  /** Forms that were sent, so that a double click starts one action. */
  const sent = new WeakSet();
  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.dataset.action) return;
    event.preventDefault();
    if (sent.has(form)) return;
    sent.add(form);
    try {
      const terminal = await startAction(form.dataset.action, Object.fromEntries(new FormData(form)));
      const next = terminal ? `/terminals/${terminal}` : form.dataset.next;
      if (next && next !== location.pathname) navigate(next);
      if (!terminal) form.reset();
      one("[data-refusal]", form).textContent = "";
      form.closest("dialog")?.close();
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Offline)) throw error;
      one("[data-refusal]", form).textContent = error.message;
    } finally {
      sent.delete(form);
    }
  });
}
