// An exported file starts here. Its address ends in the dashboard's, as in #/runs/ID?call=3.

import { handleDialogs } from "./dialogs.js";
import { one } from "./dom.js";
import { fileSource, runAt } from "./file-source.js";
import { RunView } from "./run-view.js";
import { setTitle } from "./title.js";

const main = one("#page");
let shown = { run: "", leave: new AbortController(), update: () => {} };

async function show() {
  const run = runAt(location.hash.slice(1)) ?? main.dataset.run ?? "";
  if (run === shown.run) return shown.update();
  shown.leave.abort();
  const visit = (shown = { run, leave: new AbortController(), update: () => {} });
  const source = fileSource(run);
  const fragment = await source.fragment("page");
  if (!fragment || visit !== shown) return;
  main.replaceChildren(fragment);
  main.focus();
  const page = one("[data-page]");
  setTitle(page.dataset.title ?? "");
  visit.update = new RunView(page, source, visit.leave.signal).update;
  visit.update();
}

handleDialogs();
addEventListener("hashchange", show);
show();
