// Prints what a program can see of the SDK. A replay must print the same, and nothing on stderr.
import { setTimeout as sleep } from "node:timers/promises";
import { now, tool, uuid } from "playhead";

class Declined extends Error {
  constructor(card) {
    super(`declined ${card.last}`, { cause: new TypeError("no funds") });
    this.status = 402;
  }
}

function counted(name, fn, options) {
  return tool(name, (...args) => (console.error("ran"), fn(...args)), options);
}

async function attempt(what, call) {
  try {
    console.log(`${what}:`, JSON.stringify(await call()));
  } catch (error) {
    console.log(`${what}:`, error.message, error instanceof Declined, error.status, error.cause instanceof TypeError);
  }
}

const charge = counted("charge", async (card) => Promise.reject(new Declined(card)), { errors: [Declined] });
const inner = counted("inner", () => uuid());
const nap = counted("nap", (ms) => sleep(ms, ms));
const roll = counted("roll", () => sleep(Math.random() * 20, Math.random()));

console.log("sync:", counted("add", (a, b) => a + b)(1, 2), counted("nothing", () => {})());
await attempt("error", () => charge({ last: 42 }));
await attempt("result", counted("date", () => ({ at: [new Date()] })));
await attempt("arguments", () => nap(1n));
await attempt("nested", counted("outer", () => [inner(), now().getTime()]));
await attempt("equal", () => Promise.all([roll(), roll(), roll()]));
await Promise.all([300, 1].map(async (ms) => console.log("ended:", await nap(ms), uuid())));
