// Forms that hold a secret. It goes from its field into one request's body, and nowhere else.

import { Offline, Refusal, request } from "./api.js";
import { one } from "./dom.js";
import { navigate } from "./router.js";

/** The user's settings are not in the store, whose changes the server announces. */
const pollMilliseconds = 2000;

const refresh = () => navigate(location.pathname + location.search, { replace: true });

/**
 * Returns the words of a field, which spaces or commas part.
 * @param {FormData} data
 * @param {string} name
 */
export const wordsOf = (data, name) => String(data.get(name) ?? "").split(/[\s,]+/).filter(Boolean);

/**
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {(data: FormData) => object} fieldsOf
 */
async function send(form, address, fieldsOf) {
  const refusal = form.querySelector("[data-refusal]") ?? one("[data-page-refusal]");
  refusal.textContent = "";
  try {
    const answer = JSON.parse(await request(`${address}/${form.dataset.change}`, { method: "POST", body: JSON.stringify(fieldsOf(new FormData(form))) }));
    form.closest("dialog")?.close();
    showRecoveryCode(answer.recovery_code);
    form.dispatchEvent(new CustomEvent("playhead:answered", { bubbles: true, detail: answer }));
    refresh();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Offline)) throw error;
    refusal.textContent = error.message;
  }
}

/** @param {string | undefined} code */
function showRecoveryCode(code) {
  if (!code) return;
  one("#recovery-code").textContent = code;
  /** @type {HTMLDialogElement} */ (one("#recovery")).showModal();
}

/** Leaves nothing that was typed or shown in a dialog that has closed. @param {Event} event */
function forget({ target }) {
  if (!(target instanceof HTMLDialogElement)) return;
  target.querySelector("form")?.reset();
  target.querySelector("[data-refusal], #recovery-code")?.replaceChildren();
}

/**
 * Posts each of a page's forms to ADDRESS/CHANGE, where CHANGE is its data-change.
 * @param {HTMLElement} page
 * @param {AbortSignal} signal
 * @param {string} address
 * @param {(data: FormData) => object} fieldsOf
 */
export function handleSecretForms(page, signal, address, fieldsOf) {
  /** Forms that are on their way, so that a double click makes one change. */
  const sent = new WeakSet();
  const onSubmit = (/** @type {SubmitEvent} */ event) => {
    const form = event.target;
    event.preventDefault();
    if (!(form instanceof HTMLFormElement) || sent.has(form)) return;
    sent.add(form);
    send(form, address, fieldsOf).finally(() => sent.delete(form));
  };
  page.addEventListener("submit", onSubmit, { signal });
  page.addEventListener("close", forget, { signal, capture: true });
  const poll = setInterval(() => document.hidden || refresh(), pollMilliseconds);
  signal.addEventListener("abort", () => clearInterval(poll));
}
