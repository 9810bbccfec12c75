// The tab's title: what needs attention, then the page, then our name.

const waiting = { terminals: 0, approvals: 0, tasks: 0 };
let page = "";

/** @param {string} text the name of the page that is shown */
export function setTitle(text) {
  page = text;
  show();
}

/**
 * @param {keyof typeof waiting} what
 * @param {number} count how many of them wait for the person
 */
export function setWaiting(what, count) {
  waiting[what] = count;
  show();
}

function show() {
  const count = waiting.terminals + waiting.approvals + waiting.tasks;
  const prefix = count ? `(${count} waiting)` : "";
  document.title = `${prefix} ${page ? `${page} · ` : ""}playhead`.trim();
}
