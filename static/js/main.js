// The dashboard starts here.

import { handleActions } from "./actions.js";
import { openSocket } from "./api.js";
import { followApprovals } from "./approvals.js";
import { followBoard } from "./board-attention.js";
import { showNotice } from "./notices.js";
import { Router } from "./router.js";
import { handleSearchBox } from "./search-box.js";
import { followTerminals } from "./terminal-attention.js";
import { takeTokenFromAddress, token } from "./token.js";

const retryMilliseconds = 2000;

/**
 * Refreshes the page whenever the server says that something changed. It says
 * so once at the start, so nothing is missed between two connections.
 * @param {Router} router
 */
function followChanges(router) {
  const socket = openSocket("/api/changes");
  socket.onmessage = () => {
    router.refresh();
    document.dispatchEvent(new Event("playhead:changed"));
  };
  socket.onclose = () => {
    // A socket does not say why it closed. A request will, and shows the notice.
    router.refresh();
    setTimeout(followChanges, retryMilliseconds, router);
  };
}

/** @type {Router | undefined} */
let router;

function start() {
  takeTokenFromAddress();
  if (!token()) return showNotice("no-token");
  if (!router) {
    router = new Router();
    handleActions();
    handleSearchBox();
    followTerminals();
    followApprovals();
    followBoard();
    followChanges(router);
  }
  router.refresh();
}

start();
// Pasting a new link over this page changes only the fragment, and loads nothing.
addEventListener("hashchange", start);
