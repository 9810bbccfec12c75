// Says on every page which terminals wait for the person: in the top bar, in the
// tab's title, and for those who ask, in a notification.

import { Offline, Refusal, request } from "./api.js";
import { one } from "./dom.js";
import { navigate } from "./router.js";
import { setTitlePrefix } from "./title.js";

/** @typedef {{id: string, title: string, program?: string, state: string, since: string}} Info */

const storageKey = "notify";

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
    for (const terminal of waiting) if (waited && !waited.has(terminal.id)) notify(terminal);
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
  const link = one("#attention");
  link.hidden = waiting.length === 0;
  link.textContent = `${waiting.length} ${waiting.length === 1 ? "waits" : "wait"} for you`;
  link.setAttribute("href", waiting.length ? `/terminals/${waiting[0].id}` : "/terminals");
  setTitlePrefix(waiting.length ? `(${waiting.length} waiting)` : "");
}

/** @param {Info} terminal */
function notify({ id, title, program }) {
  const isWatched = document.hasFocus() && document.getElementById(`tile-${id}`);
  if (!notifies() || isWatched) return;
  // The tag makes one notification of those from several tabs.
  const notification = new Notification(`${program ?? title} waits for you`, { body: `playhead, terminal ${id}`, tag: id });
  notification.onclick = () => {
    focus();
    navigate(`/terminals/${id}`);
    notification.close();
  };
}

export function notifies() {
  return localStorage.getItem(storageKey) === "on" && globalThis.Notification?.permission === "granted";
}

/** @returns {Promise<boolean>} false if the browser does not allow them */
export async function toggleNotifications() {
  const wanted = !notifies();
  if (wanted) await globalThis.Notification?.requestPermission();
  localStorage.setItem(storageKey, wanted ? "on" : "off");
  return notifies() === wanted;
}
