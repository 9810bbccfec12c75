// Where a client means to go, and how the sidecar is told of it.
"use strict";

const UPSTREAM_HEADER = "x-playhead-upstream";

/** @typedef {{scheme: string, name: string, port: number}} Destination */

/**
 * Returns a host as it is written in a URL.
 * @param {string} host
 */
function hostName(host) {
  const name = host.toLowerCase();
  return name.includes(":") && !name.startsWith("[") ? `[${name}]` : name;
}

/** @param {string} scheme */
function defaultPort(scheme) {
  return scheme === "https" ? 443 : 80;
}

/**
 * Returns the destination of a connection, if the sidecar can stand in for it.
 * @param {import("./run.cjs").Run} run
 * @param {string} scheme
 * @param {Record<string, any>} options as for tls.connect
 * @returns {Destination | undefined}
 */
function listedDestination(run, scheme, options) {
  // The sidecar cannot take a client's own road, nor show its certificate.
  if (options.socket || options.path || options.cert || options.pfx) return undefined;
  const name = hostName(String(options.host || "localhost"));
  const port = Number(options.port) || defaultPort(scheme);
  return run.listed.test(`${scheme}://${name}:${port}`) ? { scheme, name, port } : undefined;
}

/**
 * Returns the value of the upstream header. The sidecar makes the Host header
 * from it, which AWS signs, so it keeps the client's own spelling.
 * @param {Destination} destination
 * @param {string | undefined} hostHeader
 */
function origin({ scheme, name, port }, hostHeader) {
  const plainest = port === defaultPort(scheme) ? name : `${name}:${port}`;
  const agrees = [plainest, `${name}:${port}`].includes(hostHeader?.toLowerCase() ?? "");
  return `${scheme}://${agrees ? hostHeader : plainest}`;
}

module.exports = { UPSTREAM_HEADER, hostName, listedDestination, origin };
