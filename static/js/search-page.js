// The hits of a search. Its box is in the top bar.

import { all, one } from "./dom.js";
import { onKeys } from "./keys.js";
import { navigate } from "./router.js";
import { onNewQuery, rowKeys } from "./rows.js";

const typingPause = 250;

const asked = () => new URLSearchParams(location.search).get("q") ?? "";

/** @type {import("./router.js").PageScript} */
export default function searchPage(page, signal) {
  const box = /** @type {HTMLInputElement} */ (one("#search input"));
  const scrollToNew = onNewQuery(() => page);
  let typing = 0;
  const onInput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = 0;
      box.form?.requestSubmit();
    }, typingPause);
  };
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    event.stopPropagation();
    all(".hit", page)[0]?.focus();
  };
  box.addEventListener("input", onInput, { signal });
  box.addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => {
    clearTimeout(typing);
    box.value = "";
  });
  // What is typed on the way here must not be lost.
  if (document.activeElement === box && box.value !== asked()) onInput();
  onKeys(rowKeys(page, ".hit"), signal);

  return () => {
    if (scrollToNew() && !typing) box.value = asked();
    // Each request indexes some more.
    if (page.hasAttribute("data-behind")) navigate(location.pathname + location.search, { replace: true });
  };
}
