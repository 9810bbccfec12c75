// Talks to the run's sidecar. Node cannot wait for a socket, so a worker thread
// makes the requests, and this one waits for the worker.
"use strict";

const path = require("node:path");
const { MessageChannel, Worker, receiveMessageOnPort } = require("node:worker_threads");
const { PlayheadError } = require("./errors.js");

const LOOPBACK_URL = /^http:\/\/(127(\.\d{1,3}){3}|\[::1\]):\d+(\/|$)/;
const STARTUP_MS = 60_000;

/** @typedef {{status?: number, body: string}} Answer without a status, the body says why none came */

/** @type {{worker: Worker, answered: Int32Array} | undefined} */
let courier;

function isInRun() {
  return LOOPBACK_URL.test(process.env.PLAYHEAD_URL ?? "");
}

function startCourier() {
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(path.join(__dirname, "courier.js"), { workerData: answered, execArgv: [], env: {} });
  worker.unref();
  if (Atomics.wait(answered, 0, 0, STARTUP_MS) === "timed-out") {
    throw new PlayheadError("playhead: the SDK's worker thread did not start: if you bundle, keep the package external");
  }
  return { worker, answered };
}

/**
 * Sends a request, and returns the port on which its answer will come.
 * @param {string} verb
 * @param {object} message
 * @param {boolean} blocking
 */
function send(verb, message, blocking) {
  const url = `${process.env.PLAYHEAD_URL}/_playhead/sdk/v1/${verb}`;
  const { port1, port2 } = new MessageChannel();
  const { worker, answered } = (courier ??= startCourier());
  Atomics.store(answered, 0, 0);
  worker.postMessage({ url, body: JSON.stringify(message), port: port2, blocking }, [port2]);
  while (blocking && Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
  return port1;
}

/**
 * Blocks until the sidecar has answered.
 * @param {string} verb
 * @param {object} message
 */
function ask(verb, message) {
  const port = send(verb, message, true);
  const answer = receiveMessageOnPort(port)?.message;
  port.close();
  return read(answer);
}

/**
 * @param {string} verb
 * @param {object} message
 */
async function askLater(verb, message) {
  const port = send(verb, message, false);
  const answer = await new Promise((resolve) => port.once("message", resolve));
  port.close();
  return read(answer);
}

/** @param {Answer} answer */
function read({ status, body }) {
  if (status === 200) return JSON.parse(body);
  if (!status) {
    throw new PlayheadError(`playhead: cannot reach the run (${body}): if it has ended, unset PLAYHEAD_URL`);
  }
  throw new PlayheadError(body.startsWith("{") ? JSON.parse(body).message : `playhead: the run answered ${status}`);
}

module.exports = { isInRun, ask, askLater };
