// Notes the connections that pass the sidecar by, and refuses them in a replay.
"use strict";

const fs = require("node:fs");
const net = require("node:net");
const { hostName } = require("./destination.cjs");

// A connection to the unspecified address stays on this machine too.
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){1,3}|0\.0\.0\.0|\[(::ffff:127(\.\d+){3}|[0:]+1?)\])$/;

// Kept from the start, since a program's tests may put a fake in its place.
const { appendFileSync } = fs;

/** @param {import("./run.cjs").Run} run */
function guardSockets(run) {
  const prototype = /** @type {any} */ (net.Socket.prototype);
  const dial = prototype.connect;
  prototype.connect = function connect(/** @type {any[]} */ ...args) {
    const address = remoteAddress(args, run.sidecar.port);
    if (address) note(run.notes, address);
    if (!address || !run.block) return dial.apply(this, args);
    // Writes wait for a socket that is connecting, and the caller has yet to listen for errors.
    this.connecting = true;
    setImmediate(() => this.destroy(refusal(address)));
    return this;
  };
}

/**
 * Returns the host:port that the arguments of connect name, unless it is on this machine.
 * @param {any[]} args
 * @param {number} sidecarPort
 */
function remoteAddress(args, sidecarPort) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args; // net.connect passes them as one
  const { host, port, path, lookup } = first && typeof first === "object" ? first : { host: second, port: first };
  if (path || !host || typeof host !== "string" || !(Number(port) > 0)) return undefined;
  // Newer copies of undici dial their proxy under the target's name, with a look-up of their own.
  if (lookup && Number(port) === sidecarPort) return undefined;
  const name = hostName(host);
  return LOOPBACK.test(name) ? undefined : `${name}:${Number(port)}`;
}

/**
 * @param {string} file
 * @param {string} address
 */
function note(file, address) {
  try {
    appendFileSync(file, `${address}\n`);
  } catch {
    // The run is over, or its folder is out of this process's reach.
  }
}

/** @param {string} address */
function refusal(address) {
  const message =
    `playhead: the recording has nothing for ${address}, and this is a replay: ` +
    "declare the host under [[http]] in playhead.toml and record again, or replay with --guard warn";
  return Object.assign(new Error(message), { code: "EACCES", syscall: "connect" });
}

module.exports = { guardSockets };
