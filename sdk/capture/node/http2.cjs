// Captures http2, which the AWS SDK uses for Bedrock.
"use strict";

const http2 = require("node:http2");
const net = require("node:net");
const { UPSTREAM_HEADER, listedDestination, origin } = require("./destination.cjs");

/** @typedef {import("./run.cjs").Run} Run */

/** @param {Run} run */
function captureHttp2(run) {
  const connect = /** @type {(...args: any[]) => http2.ClientHttp2Session} */ (http2.connect);

  /** @param {any[]} args */
  function connectCaptured(...args) {
    const [authority, options, listener] = typeof args[1] === "function" ? [args[0], {}, args[1]] : args;
    const destination = !options?.createConnection && destinationOf(run, authority, options);
    if (!destination) return connect(...args);
    const createConnection = () => net.createConnection(run.sidecar);
    const session = connect(authority, { ...options, createConnection }, listener);
    rewriteRequests(run, destination, session, () => connect(authority, options));
    return session;
  }

  /** @param {any} authority @param {any} options */
  const connectAsPromise = (authority, options) =>
    new Promise((resolve, reject) => {
      const session = connectCaptured(authority, options, () => resolve(session.off("error", reject)));
      session.once("error", reject);
    });
  http2.connect = Object.assign(connectCaptured, { [Symbol.for("nodejs.util.promisify.custom")]: connectAsPromise });
}

/**
 * @param {Run} run
 * @param {any} authority
 * @param {any} options
 */
function destinationOf(run, authority, options) {
  const url = typeof authority === "string" ? new URL(authority) : authority;
  const scheme = String(url?.protocol || options?.protocol || "https:").slice(0, -1);
  return listedDestination(run, scheme, { host: url?.hostname || url?.host, port: url?.port, ...options });
}

/**
 * @param {Run} run
 * @param {import("./destination.cjs").Destination} destination
 * @param {http2.ClientHttp2Session} session
 * @param {() => http2.ClientHttp2Session} connectDirectly
 */
function rewriteRequests(run, destination, session, connectDirectly) {
  const request = /** @type {(headers: any, options: any) => http2.ClientHttp2Stream} */ (session.request.bind(session));
  session.request = (/** @type {any} */ headers, /** @type {any} */ options) => {
    const fields = fieldsOf(headers);
    const valueOf = (/** @type {string} */ wanted) => fields.find(([name]) => name.toLowerCase() === wanted)?.[1]?.toString();
    const path = valueOf(":path") ?? "/";
    if (streamsBothWays(path, valueOf("content-type"))) {
      // The stream reports a failure of its session.
      const direct = connectDirectly().on("error", () => {});
      session.once("close", () => direct.close());
      return direct.request(headers, options).once("close", () => direct.close());
    }
    const rewritten = [
      [":path", run.prefix + path],
      ...fields.filter(([name]) => name !== ":path"),
      [UPSTREAM_HEADER, origin(destination, valueOf(":authority") ?? valueOf("host"))],
    ];
    return request(Array.isArray(headers) ? rewritten.flat() : Object.fromEntries(rewritten), options);
  };
}

/**
 * @param {any} headers an object, or names and values by turns
 * @returns {[string, any][]}
 */
function fieldsOf(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  return headers.flatMap((name, i) => (i % 2 ? [] : [[name, headers[i + 1]]]));
}

/**
 * The sidecar waits for the end of a request, which these may never reach.
 * @param {string} path
 * @param {string | undefined} contentType
 */
function streamsBothWays(path, contentType) {
  return path.endsWith("-bidirectional-stream") || /^application\/grpc(?!-web)/.test(contentType ?? "");
}

module.exports = { captureHttp2 };
