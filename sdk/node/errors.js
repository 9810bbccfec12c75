// Our own errors, and a tool's on their way to the recording and back.
"use strict";

const { isNativeError } = require("node:util").types;
const { isStorable } = require("./json.js");

class PlayheadError extends Error {
  name = "PlayheadError";
}

class BlockedError extends PlayheadError {
  name = "BlockedError";
}

const KNOWN = [PlayheadError, BlockedError, TypeError, RangeError, SyntaxError, ReferenceError, URIError, EvalError];

/**
 * @typedef {object} StoredError
 * @property {string} message
 * @property {string} [type] its class; absent if what was thrown was no Error
 * @property {string} [name]
 * @property {object} [properties] such as code and status
 * @property {StoredError} [cause]
 * @property {unknown} [thrown]
 */

/**
 * @param {unknown} error
 * @param {number} causes how many to keep, since they can go round
 * @returns {StoredError}
 */
function describeError(error, causes = 4) {
  if (!(error instanceof Error) && !isNativeError(error)) {
    return isStorable(error) ? { message: JSON.stringify(error), thrown: error } : { message: String(error) };
  }
  return {
    type: error.constructor.name,
    name: error.name,
    message: String(error.message),
    properties: Object.fromEntries(Object.entries(error).filter(([key, value]) => key !== "name" && isStorable(value))),
    cause: error.cause === undefined || causes === 0 ? undefined : describeError(error.cause, causes - 1),
  };
}

/**
 * @param {StoredError} stored
 * @param {ReadonlyArray<Function>} classes
 * @returns {unknown}
 */
function rebuildError(stored, classes) {
  if ("thrown" in stored) return stored.thrown;
  const error = new Error(stored.message, stored.cause && { cause: rebuildError(stored.cause, classes) });
  // Its constructor is not called, since that may want anything.
  Object.setPrototypeOf(error, ([...classes, ...KNOWN].find((c) => c.name === stored.type) ?? Error).prototype);
  for (const [key, value] of Object.entries({ ...stored.properties, name: stored.name ?? error.name })) {
    Object.defineProperty(error, key, { value, enumerable: key !== "name", writable: true, configurable: true });
  }
  return error;
}

module.exports = { PlayheadError, BlockedError, describeError, rebuildError };
