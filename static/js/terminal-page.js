// The page of terminals: tabs, and one terminal or a grid of all.

import { Offline, Refusal, request } from "./api.js";
import { handleForms } from "./board-forms.js";
import { all, one, targetOf } from "./dom.js";
import { onKeys } from "./keys.js";
import { showNotice } from "./notices.js";
import { navigate } from "./router.js";
import { notifies, toggleNotifications } from "./notifications.js";
import { modifier, openTile } from "./terminal-tile.js";

/** @type {import("./router.js").PageScript} */
export default function terminalPage(page, signal) {
  /** @type {Map<HTMLElement, {leave: AbortController, resume?: () => void}>} */
  const tiles = new Map();

  /** @param {HTMLElement} tile */
  const open = async (tile) => {
    const leave = new AbortController();
    tiles.set(tile, { leave });
    const opened = await openTile(tile, AbortSignal.any([signal, leave.signal])).catch((error) => {
      if (!(error instanceof TypeError)) throw error;
      showNotice("offline"); // a module did not load
    });
    if (!opened) return;
    tiles.set(tile, { leave, resume: () => opened.connection.resume() });
    if (location.pathname !== "/terminals" && document.activeElement === one("#page")) opened.terminal.focus();
  };

  handleForms(page);
  page.addEventListener("click", (event) => {
    if (targetOf(event, "#new-terminal")) attempt(openShell);
    if (targetOf(event, "#notify")) attempt(askForNotifications);
    const doomed = targetOf(event, "[data-ends]")?.closest(".tile");
    if (doomed instanceof HTMLElement) attempt(() => close(doomed.dataset.terminal ?? ""));
  });
  const tabKeys = [..."0123456789"].map((key) => [key, () => all("#tabs a", page)[Number(key)]?.click()]);
  onKeys(Object.fromEntries(tabKeys), signal);
  page.querySelector("#tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });

  // An update also means that the server answers again.
  return () => {
    for (const [tile, { leave, resume }] of tiles) {
      if (tile.isConnected) {
        resume?.();
      } else {
        leave.abort();
        tiles.delete(tile);
      }
    }
    for (const tile of all(".tile", page)) if (!tiles.has(tile)) open(tile);
    for (const key of all("[data-with-modifier]:empty", page)) key.textContent = modifier + key.dataset.withModifier;
    labelNotifications();
  };
}

/**
 * Does something for the person, and says so if it is refused.
 * @param {() => Promise<void>} task
 */
async function attempt(task) {
  const refusal = one("#terminal-refusal");
  refusal.textContent = "";
  try {
    await task();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Offline)) throw error;
    refusal.textContent = error.message;
  }
}

async function openShell() {
  const { terminal } = JSON.parse(await request("/api/terminals", { method: "POST" }));
  if (location.pathname.startsWith("/terminals")) navigate(`/terminals/${terminal}`);
}

/** @param {string} id */
async function close(id) {
  const tab = one(`#tab-${id}`);
  const neighbour = (tab.nextElementSibling ?? tab.previousElementSibling)?.getAttribute("href") ?? "/terminals";
  await request(`/api/terminals/${id}`, { method: "DELETE" });
  if (location.pathname === `/terminals/${id}`) navigate(neighbour, { replace: true });
}

async function askForNotifications() {
  const allowed = await toggleNotifications();
  if (!allowed) throw new Refusal(0, "The browser blocks notifications from this page. Allow them in its site settings, and try again.");
  labelNotifications();
}

function labelNotifications() {
  const [button, label] = [document.getElementById("notify"), `Notify: ${notifies() ? "on" : "off"}`];
  if (button && button.textContent !== label) button.textContent = label;
}
