// Every request to the server goes through here, and carries the token.

import { parseFragment } from "./markup.js";
import { token } from "./token.js";

/** The server answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** The server did not answer. */
export class Offline extends Error {}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<string>} the answer's body
 */
export async function request(path, options) {
  let response, body;
  try {
    response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${token()}` } });
    body = await response.text();
  } catch (cause) {
    throw new Offline("The dashboard does not answer. Is it still running?", { cause });
  }
  if (response.ok) return body;
  const isJSON = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(response.status, isJSON ? JSON.parse(body).error : response.statusText);
}

/**
 * @param {string} path
 * @returns {Promise<DocumentFragment>}
 */
export async function getFragment(path) {
  return parseFragment(await request(path));
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} fields
 * @returns {Promise<string | null>} the id of the terminal in which the action runs, unless it is done
 */
export async function startAction(name, fields) {
  const body = await request(`/api/actions/${name}`, { method: "POST", body: JSON.stringify(fields) });
  return JSON.parse(body).terminal;
}

/** @param {string} path */
export function openSocket(path) {
  // A WebSocket can set no header but its list of subprotocols.
  const socket = new WebSocket(`ws://${location.host}${path}`, ["playhead", token()]);
  socket.binaryType = "arraybuffer";
  return socket;
}
