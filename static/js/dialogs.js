// A button with data-opens=id opens that dialog, and one with data-closes closes its own.

import { targetOf } from "./dom.js";

export function handleDialogs() {
  document.addEventListener("click", (event) => {
    const dialog = document.getElementById(targetOf(event, "[data-opens]")?.dataset.opens ?? "");
    if (dialog instanceof HTMLDialogElement) dialog.showModal();
    targetOf(event, "[data-closes]")?.closest("dialog")?.close();
  });
}
