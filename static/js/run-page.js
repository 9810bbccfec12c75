// A run's page in the dashboard: its panes, and the dialogs of its actions.

import { all, one, targetOf } from "./dom.js";
import { navigate } from "./router.js";
import { download } from "./run-download.js";
import { dashboardSource } from "./run-source.js";
import { RunView } from "./run-view.js";

/** @type {import("./router.js").PageScript} */
export default function runPage(page, signal) {
  const run = page.dataset.run ?? "";
  // A page that was opened as "last" must not turn into the next run that starts.
  const address = `/runs/${encodeURIComponent(run)}`;
  if (location.pathname !== address) {
    page.replaceChildren();
    return navigate(address + location.search, { replace: true });
  }

  const source = dashboardSource(run, signal);
  const view = new RunView(page, source, signal);

  // This hears the click before dialogs.js does, which opens the dialog.
  page.addEventListener("click", async (event) => {
    const dialog = document.getElementById(targetOf(event, "[data-opens]")?.dataset.opens ?? "");
    if (dialog) prepare(dialog, view.call);
    if (dialog?.id === "download-dialog") download(run);
    if (dialog?.id === "compare-dialog") one("#candidates", page).replaceChildren((await source.fragment("candidates")) ?? "");
  });
  one("#compare-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const other = /** @type {HTMLInputElement} */ (one("#compare-form input")).value.trim();
    navigate(`/compare/${encodeURIComponent(run)}/${encodeURIComponent(other)}`);
  });
  return view.update;
}

/**
 * Tells a dialog the step, and has it forget an earlier consent and refusal.
 * @param {HTMLElement} dialog
 * @param {number} call
 */
function prepare(dialog, call) {
  for (const place of all("[data-at]", dialog)) {
    if (place instanceof HTMLInputElement) place.value = String(call || 1);
    else place.textContent = String(call || 1);
  }
  for (const consent of all("[name=confirm][required]", dialog)) /** @type {HTMLInputElement} */ (consent).value = "";
  for (const refusal of all("[data-refusal]", dialog)) refusal.textContent = "";
}
