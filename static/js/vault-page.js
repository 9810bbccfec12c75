// The Vault page. A value goes from its field into one request's body, and nowhere else.

import { Offline, Refusal, request } from "./api.js";
import { one } from "./dom.js";
import { navigate } from "./router.js";

/** The vault and its log are not in the store, whose changes the server announces. */
const pollMilliseconds = 2000;

const refresh = () => navigate(location.pathname + location.search, { replace: true });

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  const data = new FormData(form);
  const words = (/** @type {string} */ name) => String(data.get(name) ?? "").split(/[\s,]+/).filter(Boolean);
  const { audience, ...texts } = Object.fromEntries(data);
  const [kind, id] = String(audience ?? "").split(" ");
  const hosts = words("hosts");
  const npm = words("npm");
  const places = hosts.length + npm.length > 0 ? data.getAll("in") : undefined;
  if (places?.length === 0) throw new Refusal(400, "Choose at least one place in a request.");
  return { ...texts, hosts, npm, in: places, own: data.has("own"), ask: data.has("ask"), ...(kind && { [kind]: id }) };
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const refusal = form.querySelector("[data-refusal]") ?? one("#vault-refusal");
  refusal.textContent = "";
  try {
    const answer = await request(`/api/vault/${form.dataset.change}`, { method: "POST", body: JSON.stringify(fieldsOf(form)) });
    form.closest("dialog")?.close();
    showRecoveryCode(JSON.parse(answer).recovery_code);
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

/** @type {import("./router.js").PageScript} */
export default function vaultPage(page, signal) {
  /** Forms that are on their way, so that a double click makes one change. */
  const sent = new WeakSet();
  const onSubmit = (/** @type {SubmitEvent} */ event) => {
    const form = event.target;
    event.preventDefault();
    if (!(form instanceof HTMLFormElement) || sent.has(form)) return;
    sent.add(form);
    send(form).finally(() => sent.delete(form));
  };
  page.addEventListener("submit", onSubmit, { signal });
  page.addEventListener("close", forget, { signal, capture: true });
  const poll = setInterval(() => document.hidden || refresh(), pollMilliseconds);
  signal.addEventListener("abort", () => clearInterval(poll));
}
