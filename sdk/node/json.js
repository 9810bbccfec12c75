// Finds what JSON would lose or change.
"use strict";

/**
 * Returns the first part of a value that would not come back from JSON as it is.
 * @param {any} value
 * @param {string} path names the value
 * @param {{oneWay?: boolean}} [options] oneWay takes whatever has a JSON form, as it need not come back
 * @param {object[]} [above] what the value is in
 * @returns {string | undefined} such as "result.total is NaN"
 */
function findFault(value, path, options = {}, above = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return undefined;
  if (options.oneWay && (value === undefined || typeof value.toJSON === "function")) return undefined;
  if (typeof value === "number" || value === undefined) return `${path} is ${value}`;
  if (typeof value !== "object") return `${path} is a ${typeof value}`;
  if (above.includes(value)) return `${path} contains itself`;
  const prototype = Object.getPrototypeOf(value);
  // So written that an object of another realm's passes, as under Jest.
  if (!Array.isArray(value) && prototype && Object.getPrototypeOf(prototype)) {
    return `${path} is an instance of ${value.constructor?.name}`;
  }
  const parts = Array.isArray(value)
    ? Array.from(value, (item, i) => [`${path}[${i}]`, item])
    : Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[`${path}.${key}`, item]]));
  for (const [inner, item] of parts) {
    const fault = findFault(item, inner, options, [...above, value]);
    if (fault) return fault;
  }
  return undefined;
}

/** @param {unknown} value */
function isStorable(value) {
  return !findFault(value, "");
}

module.exports = { findFault, isStorable };
