// The search box in the top bar.

import { one, targetOf } from "./dom.js";
import { navigate } from "./router.js";

export function handleSearchBox() {
  const form = one("#search");
  const box = /** @type {HTMLInputElement} */ (one("input", form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    navigate(`/search?${new URLSearchParams({ q: box.value })}`, { replace: location.pathname === "/search" });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === box && !box.value) one("#page").focus();
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey) return;
    if (targetOf(event, "dialog, input, textarea, select")) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}
