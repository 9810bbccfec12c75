// The board's forms. One with data-post=ADDRESS sends its fields there, and the
// answer may name the page to show next, or a problem that came after the
// change was made. A button can have a data-post of its own.

import { Offline, Refusal, request } from "./api.js";
import { all, one, targetOf } from "./dom.js";
import { navigate } from "./router.js";

/** Asks the server for the page again. */
export function reload() {
  navigate(location.pathname + location.search, { replace: true });
}

/** @param {HTMLElement} page */
export function handleForms(page) {
  /** Forms that were sent, so that a double click counts once. */
  const sent = new WeakSet();
  page.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement)) return;
    const address = event.submitter?.dataset.post ?? form.dataset.post;
    if (!address) return;
    event.preventDefault();
    if (sent.has(form)) return;
    sent.add(form);
    page.ariaBusy = "true";
    try {
      await send(form, address, event.submitter);
    } finally {
      sent.delete(form);
      page.ariaBusy = null;
    }
  });
  page.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) targetOf(event, "textarea")?.closest("form")?.requestSubmit();
  });
}

/**
 * A refusal leaves what was typed where it is.
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {HTMLElement | null} submitter
 */
async function send(form, address, submitter) {
  const refusal = form.querySelector("[data-refusal]") ?? one("#board-refusal");
  for (const old of [refusal, ...all("#board-refusal")]) old.textContent = "";
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, submitter)) body.append(name, String(value));
  try {
    const { next, problem = "" } = JSON.parse(await request(address, { method: "POST", body }));
    form.closest("dialog")?.close();
    if (!form.matches("[data-keep]")) form.reset();
    if (problem) one("#board-refusal").textContent = problem;
    if (next) return navigate(next);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Offline)) throw error;
    refusal.textContent = error.message;
  }
  reload();
}
