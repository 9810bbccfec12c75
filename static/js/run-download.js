// The Download button of a run's page.

import { Offline, Refusal, request } from "./api.js";
import { one } from "./dom.js";

/**
 * Saves a run's export, and says in the open dialog what was masked in it.
 * @param {string} run its id
 */
export async function download(run) {
  const status = one("#download-status");
  const say = (/** @type {string[]} */ ...lines) =>
    status.replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
  if (status.ariaBusy === "true") return;
  status.ariaBusy = "true";
  say("Writing the file…");
  try {
    const { file, report } = JSON.parse(await request(`/api/fragments/runs/${encodeURIComponent(run)}/download`));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    link.download = `playhead-${run}.html`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // a browser may first ask where to save it
    say(`${link.download} opens in a browser, offline.`, ...report);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Offline)) throw error;
    say("Nothing was saved.", error.message);
  } finally {
    status.ariaBusy = null;
  }
}
