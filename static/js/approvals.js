// Shows the questions that wait for the person at the top of every page, and sends their answers.

import { getFragment, Offline, Refusal, request } from "./api.js";
import { all, one } from "./dom.js";
import { latest } from "./latest.js";
import { notify } from "./notifications.js";
import { setWaiting } from "./title.js";

/** A click that comes sooner than this after the list has changed was aimed at something else. */
const settleMilliseconds = 700;

const list = () => one("#approvals ul");
const ids = (/** @type {ParentNode} */ within) => all("[data-approval]", within).map((item) => item.dataset.approval);

export function followApprovals() {
  let isFirst = true;
  const refresh = latest(async () => {
    try {
      show(await getFragment("/api/fragments/approvals"), !isFirst);
      isFirst = false;
    } catch (error) {
      if (!(error instanceof Offline || error instanceof Refusal)) throw error; // the page explains those
    }
  });
  document.addEventListener("playhead:changed", refresh);
  one("#approvals > p button").onclick = () => tell("");
  list().onclick = async ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    await answer(target.closest("li")?.dataset.approval ?? "", target.value);
    refresh();
  };
}

/**
 * @param {DocumentFragment} fresh
 * @param {boolean} announce whether new questions get a notification
 */
function show(fresh, announce) {
  const before = ids(list());
  if (String(before) === String(ids(fresh))) return;
  const hadFocus = list().contains(document.activeElement);
  list().replaceChildren(fresh);
  list().hidden = list().childElementCount === 0;
  setWaiting("approvals", list().childElementCount);
  for (const item of all("[data-approval]", list())) {
    const approve = one("[value=approve]", item);
    approve.toggleAttribute("disabled", true);
    setTimeout(() => approve.toggleAttribute("disabled", false), settleMilliseconds);
    const id = item.dataset.approval ?? "";
    if (announce && !before.includes(id) && !document.hasFocus()) notify(id, "playhead asks for your approval", one("strong", item).textContent);
  }
  if (hadFocus) (all("[value=deny]", list())[0] ?? one("#page")).focus();
}

/**
 * @param {string} id
 * @param {string} verb
 */
async function answer(id, verb) {
  try {
    await request(`/api/approvals/${id}/${verb}`, { method: "POST" });
    tell("");
  } catch (error) {
    if (!(error instanceof Offline || error instanceof Refusal)) throw error;
    tell(`Your answer did not count: ${error.message}`);
  }
}

/** @param {string} text */
function tell(text) {
  one("#approvals > p").hidden = !text;
  one("#approvals > p span").textContent = text;
}
