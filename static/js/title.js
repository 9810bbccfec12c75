// The tab's title: what needs attention, then the page, then our name.

let prefix = "";
let page = "";

/** @param {string} text the name of the page that is shown */
export function setTitle(text) {
  page = text;
  show();
}

/** @param {string} text such as "(1 waiting)", or "" for none */
export function setTitlePrefix(text) {
  prefix = text;
  show();
}

function show() {
  document.title = `${prefix} ${page ? `${page} · ` : ""}playhead`.trim();
}
