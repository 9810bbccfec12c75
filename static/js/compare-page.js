// Two runs side by side: the page's keys.

import { one } from "./dom.js";
import { onKeys } from "./keys.js";
import { onNewQuery, rowKeys } from "./rows.js";

/** @type {import("./router.js").PageScript} */
export default function comparePage(page, signal) {
  const { j, k } = rowKeys(page, ".pair, .file > summary");
  // The arrows are left to scroll, since one call can fill the window.
  const toTop = (/** @type {() => void} */ move) => () => {
    move();
    document.activeElement?.scrollIntoView({ block: "start" });
  };
  const shortcuts = {
    j: toTop(j),
    k: toTop(k),
    f: () => one('nav [aria-current="false"]', page).click(),
    s: () => one("#swap").click(),
  };
  onKeys(shortcuts, signal);

  const scrollToNew = onNewQuery(() => one(".scroller", page));
  return () => {
    if (scrollToNew() && !document.activeElement?.closest("nav, #search")) one(".scroller", page).focus();
  };
}
