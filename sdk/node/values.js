// A tool's arguments and result, as they are stored.
"use strict";

const { PlayheadError } = require("./errors.js");
const { findFault } = require("./json.js");

/**
 * Returns one object as itself, which is how a model gives arguments, and anything else as a list.
 * @param {string} tool
 * @param {unknown[]} args
 */
function storedArguments(tool, args) {
  const [first = {}] = args;
  const stored = args.length <= 1 && first?.constructor?.name === "Object" ? first : args;
  refuse(tool, findFault(stored, "arguments", { oneWay: true }));
  return stored;
}

/**
 * @param {string} tool
 * @param {unknown} result
 */
function checkResult(tool, result) {
  if (result !== undefined) refuse(tool, findFault(result, "result"));
}

/**
 * @param {string} tool
 * @param {string | undefined} fault
 */
function refuse(tool, fault) {
  if (!fault) return;
  throw new PlayheadError(
    `playhead: the call to ${tool} cannot be stored, since ${fault}: ` +
      "use strings, finite numbers, booleans, null, arrays and plain objects",
  );
}

module.exports = { storedArguments, checkResult };
