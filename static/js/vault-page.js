// The Vault page.

import { Refusal } from "./api.js";
import { handleSecretForms, wordsOf } from "./secret-forms.js";

/** @param {FormData} data */
function fieldsOf(data) {
  const { audience, ...texts } = Object.fromEntries(data);
  const [kind, id] = String(audience ?? "").split(" ");
  const hosts = wordsOf(data, "hosts");
  const npm = wordsOf(data, "npm");
  const places = hosts.length + npm.length > 0 ? data.getAll("in") : undefined;
  if (places?.length === 0) throw new Refusal(400, "Choose at least one place in a request.");
  return { ...texts, hosts, npm, in: places, own: data.has("own"), ask: data.has("ask"), ...(kind && { [kind]: id }) };
}

/** @type {import("./router.js").PageScript} */
export default function vaultPage(page, signal) {
  handleSecretForms(page, signal, "/api/vault", fieldsOf);
}
