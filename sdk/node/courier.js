// The worker thread that makes the requests of sidecar.js.
"use strict";

const http = require("node:http");
const { parentPort, workerData: answered } = require("node:worker_threads");

const agent = new http.Agent({ keepAlive: true }); // of our own, so that no proxy applies

/**
 * @param {string} url
 * @param {string} body
 * @returns {Promise<import("./sidecar.js").Answer>}
 */
async function post(url, body) {
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    http.request(url, { method: "POST", agent }, resolve).on("error", reject).end(body);
  });
  let text = "";
  for await (const piece of response.setEncoding("utf8")) text += piece;
  return { status: response.statusCode, body: text };
}

function wakeCaller() {
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

parentPort?.on("message", async ({ url, body, port, blocking }) => {
  port.postMessage(await post(url, body).catch((error) => ({ body: error.message })));
  if (blocking) wakeCaller();
});
wakeCaller();
