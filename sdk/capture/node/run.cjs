// What playhead has told this module about its run.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/**
 * @typedef {object} Run
 * @property {{host: string, port: number}} sidecar
 * @property {string} prefix goes before each path, and holds the token
 * @property {RegExp} listed matches the scheme://name:port of a host that the sidecar reads
 * @property {boolean} block whether direct connections are refused
 * @property {string} notes the file that lists them
 * @property {boolean} openAIURLIsSpare whether OPENAI_BASE_URL only leads to OpenAI's own host
 */

/**
 * Returns nothing in a process that has left this module's run, or that is in
 * another run inside it.
 * @returns {Run | undefined}
 */
function currentRun() {
  const { PLAYHEAD_URL: url, PLAYHEAD_CAPTURE: capture } = process.env;
  const folder = path.dirname(__dirname);
  let settings;
  try {
    settings = fs.readFileSync(path.join(folder, "settings"), "utf8");
  } catch {
    return undefined;
  }
  const [address, guard, listed, openAIURL] = settings.split("\n");
  if (capture === "off" || !url?.startsWith(`http://${address}/`)) return undefined;
  const { hostname, port, pathname } = new URL(url);
  return {
    sidecar: { host: hostname, port: Number(port) },
    prefix: pathname,
    listed: new RegExp(listed),
    block: guard === "block",
    notes: path.join(folder, "connections"),
    openAIURLIsSpare: openAIURL === "spare",
  };
}

module.exports = { currentRun };
