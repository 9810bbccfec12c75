// Makes an agent's tools, clock and randomness replay under playhead. Outside a
// run, everything here calls through. types.d.ts documents what is exported.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { randomUUID } = require("node:crypto");
const { setTimeout: sleep } = require("node:timers/promises");
const { isAsyncFunction } = require("node:util").types;
const { BlockedError, PlayheadError, describeError, rebuildError } = require("./errors.js");
const sidecar = require("./sidecar.js");
const { checkResult, storedArguments } = require("./values.js");

/** @typedef {import("./types.js").ToolOptions} ToolOptions */

/** @type {AsyncLocalStorage<{name: string, running: boolean}>} */
const scope = new AsyncLocalStorage();

/** Returns the name of the tool that the caller is part of. A replay will not run that. */
function enclosingTool() {
  const current = scope.getStore();
  return current?.running ? current.name : undefined;
}

/**
 * @param {string} name
 * @param {(...args: any[]) => any} fn
 * @param {ToolOptions} [options]
 */
function tool(name, fn, options = {}) {
  if (typeof name !== "string" || !name || typeof fn !== "function") {
    throw new TypeError("playhead: tool takes a name and a function, as in tool('send_email', send)");
  }
  let givesPromises = isAsyncFunction(fn);
  /** @type {(this: unknown, ...args: any[]) => any} */
  const wrapped = function (...args) {
    if (!sidecar.isInRun()) return fn.apply(this, args);
    try {
      const result = call(name, args, options, () => fn.apply(this, args));
      givesPromises ||= result instanceof Promise;
      return givesPromises ? Promise.resolve(result) : result;
    } catch (error) {
      if (givesPromises) return Promise.reject(error);
      throw error;
    }
  };
  return Object.defineProperties(wrapped, { name: { value: name }, length: { value: fn.length } });
}

/**
 * @param {string} name
 * @param {unknown[]} args
 * @param {ToolOptions} options
 * @param {() => any} invoke
 */
function call(name, args, options, invoke) {
  const effect = options.readOnly ? "read" : "write";
  const reply = sidecar.ask("begin", { name, arguments: storedArguments(name, args), effect, within: enclosingTool() });
  if (reply.action === "run") return run(name, reply.id, invoke);
  if (reply.action !== "wait") return replay(reply, options);
  return sidecar.askLater("wait", { id: reply.id }).then((later) => replay(later, options));
}

/**
 * @param {any} reply
 * @param {ToolOptions} options
 */
function replay(reply, options) {
  if (reply.action !== "replay") throw new BlockedError(reply.message);
  if (reply.unfinished) return sleep(reply.wait_ms).then(() => Promise.reject(new PlayheadError(reply.message)));
  if (reply.error) throw rebuildError(reply.error, options.errors ?? []);
  return reply.result;
}

/**
 * Runs a tool, and reports its end before the caller learns of it.
 * @param {string} name
 * @param {number} id
 * @param {() => any} invoke
 */
function run(name, id, invoke) {
  const current = { name, running: true };
  const fail = (/** @type {unknown} */ error, async = false) => {
    current.running = false;
    sidecar.ask("end", { id, async, error: describeError(error) });
    throw error;
  };
  const succeed = (/** @type {unknown} */ result, async = false) => {
    current.running = false;
    try {
      checkResult(name, result);
      sidecar.ask("end", { id, async, result });
    } catch (error) {
      fail(error, async);
    }
    return result;
  };
  let result;
  try {
    result = scope.run(current, () => {
      const value = invoke();
      return typeof value?.then === "function" ? Promise.resolve(value) : value;
    });
  } catch (error) {
    fail(error);
  }
  if (!(result instanceof Promise)) return succeed(result);
  return result.then(
    (value) => succeed(value, true),
    (error) => fail(error, true),
  );
}

/** @param {"now" | "random" | "uuid"} name */
function taped(name) {
  return sidecar.isInRun() && !enclosingTool() ? sidecar.ask("value", { name }).result : undefined;
}

function now() {
  return new Date(taped("now") ?? Date.now());
}

function random() {
  return taped("random") ?? Math.random();
}

function uuid() {
  return taped("uuid") ?? randomUUID();
}

/** @param {string} name */
function mark(name) {
  if (sidecar.isInRun()) sidecar.ask("mark", { name });
}

module.exports = { tool, now, random, uuid, mark, PlayheadError, BlockedError };
