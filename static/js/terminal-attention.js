// Says on every page which terminals wait for the person: in the top bar, in the
// tab's title, and for those who ask, in a notification.

import { Offline, Refusal, request } from "./api.js";
import { setAttention } from "./attention.js";
import { one } from "./dom.js";
import { notify } from "./notifications.js";
import { navigate } from "./router.js";

/** @typedef {{id: string, title: string, program?: string, state: string, since: string, asks?: {title: string}}} Info */

export function followTerminals() {
  /** @type {Set<string> | undefined} those that waited at the last look */
  let waited;
  let latest = 0;
  document.addEventListener("playhead:changed", async () => {
    const turn = ++latest;
    const terminals = await list();
    if (!terminals || turn !== latest) return;
    const waiting = terminals.filter(({ state }) => state === "waiting");
    waiting.sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
    show(terminals.length, waiting);
    for (const terminal of waiting) if (waited && !waited.has(terminal.id)) announce(terminal);
    waited = new Set(waiting.map(({ id }) => id));
  });
}

/** @returns {Promise<Info[] | undefined>} nothing without a connection, which the page explains */
async function list() {
  try {
    return JSON.parse(await request("/api/terminals"));
  } catch (error) {
    if (error instanceof Offline || error instanceof Refusal) return undefined;
    throw error;
  }
}

/**
 * @param {number} count
 * @param {Info[]} waiting the one that has waited longest first
 */
function show(count, waiting) {
  one("#terminal-count").textContent = count ? String(count) : "";
  setAttention("terminals", waiting.map(({ id }) => `/terminals/${id}`));
}

/** @param {Info} terminal */
function announce({ id, title, program, asks }) {
  const isWatched = document.hasFocus() && document.getElementById(`tile-${id}`);
  if (!isWatched) notify(id, `${program ?? title} waits for you`, asks?.title ?? `playhead, terminal ${id}`, () => navigate(`/terminals/${id}`));
}
