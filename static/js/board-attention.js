// Says on every page which tasks await acceptance. Those who ask get a
// notification of each, and of each notice from an agent.

import { Offline, Refusal, request } from "./api.js";
import { setAttention } from "./attention.js";
import { one } from "./dom.js";
import { latest } from "./latest.js";
import { notify } from "./notifications.js";
import { navigate } from "./router.js";

/** @typedef {{tasks: {id: string, title: string}[], notices: {seq: number, by: {name: string}, text: string}[]}} Waiting */

export function followBoard() {
  /** @type {Set<string> | undefined} the tags of the news at the last look */
  let known;
  const refresh = latest(async () => {
    const waiting = await ask();
    if (!waiting) return;
    const tasks = waiting.tasks.map(({ id, title }) => ({ tag: id, title: "A task awaits your acceptance", body: title, page: `/board/tasks/${id}` }));
    const notices = waiting.notices.map(({ seq, by, text }) => ({ tag: `notice-${seq}`, title: `${by.name} (agent) says`, body: text, page: "/board" }));
    one("#board-count").textContent = tasks.length ? String(tasks.length) : "";
    setAttention("tasks", tasks.map(({ page }) => page));

    const news = [...tasks, ...notices];
    for (const { tag, title, body, page } of news) {
      const isWatched = document.hasFocus() && location.pathname === page;
      if (known && !known.has(tag) && !isWatched) notify(tag, title, body, () => navigate(page));
    }
    known = new Set(news.map(({ tag }) => tag));
  });
  document.addEventListener("playhead:changed", refresh);
}

/** @returns {Promise<Waiting | undefined>} nothing without a connection, which the page explains */
async function ask() {
  try {
    return JSON.parse(await request("/api/board/waiting"));
  } catch (error) {
    if (error instanceof Offline || error instanceof Refusal) return undefined;
    throw error;
  }
}
