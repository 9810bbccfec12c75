// Captures http, https, and every copy of undici, of which fetch is one.
//
// A client that dials a listed host gets a connection to the sidecar, and each
// request's head is changed only as it is written there. So redirects, mocks,
// timeouts and response.url all work on the request that the program made, and
// nothing of ours can follow it to another host.
"use strict";

const diagnostics = require("node:diagnostics_channel");
const http = require("node:http");
const net = require("node:net");
const tls = require("node:tls");
const { UPSTREAM_HEADER, listedDestination, origin } = require("./destination.cjs");

/** @typedef {import("./run.cjs").Run} Run */
/** @typedef {import("./destination.cjs").Destination} Destination */

/** @type {WeakMap<object, Destination>} */
const diverted = new WeakMap();

/** @param {Run} run */
function captureHttp1(run) {
  // undici announces a connection just before it dials, and a head just before it writes.
  let undiciIsDialling = false;
  diagnostics.subscribe("undici:client:beforeConnect", () => {
    undiciIsDialling = true;
    queueMicrotask(() => (undiciIsDialling = false));
  });
  const isUndici = () => {
    const was = undiciIsDialling;
    undiciIsDialling = false;
    return was;
  };
  diagnostics.subscribe("undici:client:sendHeaders", (/** @type {any} */ { socket }) => {
    rewriteNextHead(run, socket);
  });

  const request = /** @type {any} */ (http.ClientRequest.prototype);
  const { onSocket } = request;
  request.onSocket = function (/** @type {any[]} */ ...args) {
    rewriteNextHead(run, args[0]);
    return onSocket.apply(this, args);
  };

  divert(run, http.Agent.prototype, "createConnection", "http", () => true);
  divert(run, net, "connect", "http", isUndici);
  // An https.Agent leaves the one mark on its options, and https.request the other.
  divert(run, tls, "connect", "https", (options) => isUndici() || options._agentKey || options._defaultAgent);
}

/**
 * Replaces a function that dials.
 * @param {Run} run
 * @param {any} owner
 * @param {string} method
 * @param {string} scheme
 * @param {(options: Record<string, any>) => unknown} isHttpClient other callers may speak anything
 */
function divert(run, owner, method, scheme, isHttpClient) {
  const dial = owner[method];
  owner[method] = function (/** @type {any[]} */ ...args) {
    const [options, onConnect] = args;
    const isCandidate = options && typeof options === "object" && isHttpClient(options);
    const destination = isCandidate && listedDestination(run, scheme, options);
    if (!destination) return dial.apply(this, args);
    const socket = dialSidecar(run, destination, options);
    return typeof onConnect === "function" ? socket.once("connect", onConnect) : socket;
  };
}

/**
 * @param {Run} run
 * @param {Destination} destination
 * @param {Record<string, any>} options
 */
function dialSidecar(run, destination, { signal, timeout }) {
  const socket = net.createConnection({ ...run.sidecar, signal, timeout, noDelay: true });
  diverted.set(socket, destination);
  if (destination.scheme === "https") {
    // Clients expect this much of TLS. The sidecar checks the real certificate.
    Object.assign(socket, {
      encrypted: true,
      authorized: true,
      alpnProtocol: false,
      getPeerCertificate: () => ({}),
      getCipher: () => undefined,
      getProtocol: () => null,
      getSession: () => undefined,
      isSessionReused: () => false,
    });
    socket.once("ready", () => socket.emit("secureConnect"));
  }
  return socket;
}

/**
 * @param {Run} run
 * @param {any} socket whose next write starts with a request's head
 */
function rewriteNextHead(run, socket) {
  const destination = diverted.get(socket);
  if (!destination) return;
  socket.write = (/** @type {string | Buffer} */ data, /** @type {any[]} */ ...rest) => {
    delete socket.write;
    if (typeof data === "string") return socket.write(rewrite(run, destination, data), ...rest);
    return socket.write(Buffer.from(rewrite(run, destination, data.toString("latin1")), "latin1"), ...rest);
  };
}

/**
 * @param {Run} run
 * @param {Destination} destination
 * @param {string} text a head, and perhaps the start of the body
 */
function rewrite(run, destination, text) {
  const host = /\r\nhost: *(\S+)/i.exec(text.split("\r\n\r\n", 1)[0])?.[1];
  const header = `${UPSTREAM_HEADER}: ${origin(destination, host)}\r\n`;
  // An agent with Node's own proxy support writes a whole URL.
  return text.replace(/^(\S+ )(?:http:\/\/[^/ ]+)?(\/[^\n]*\n)/, (_, method, rest) => method + run.prefix + rest + header);
}

module.exports = { captureHttp1 };
