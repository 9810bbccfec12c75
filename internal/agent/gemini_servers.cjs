// Preloaded into Gemini CLI, which has no flag for MCP servers. It puts the wrapper
// before each configured server as that is started, and lists one more extension,
// with playhead's own servers. Nothing here reaches a file that Gemini CLI saves.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

/**
 * Reports whether a configured word, once its variables are filled in, can be the given one.
 * @param {string} configured
 * @param {string} given
 */
function canBe(configured, given) {
  const fixed = configured.split(/\$(?:\w+|\{[^}]*\})/).map((part) => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${fixed.join(".*")}$`, "s").test(given);
}

function wrapServers() {
  /** @type {{Command: string[], Wrapper: string[]}[]} */
  const wraps = JSON.parse(fs.readFileSync(path.join(__dirname, "wraps.json"), "utf8"));
  childProcess.spawn = new Proxy(childProcess.spawn, {
    apply(spawn, self, [program, args, options]) {
      // A server has pipes and Gemini CLI's mark. The shell tool has no input.
      const isServer = Array.isArray(args) && options?.stdio?.[0] === "pipe" && options.env?.GEMINI_CLI === "1";
      const words = isServer ? [program, ...args] : [];
      const fitting = wraps.filter(({ Command }) => Command.length === words.length && Command.every((word, i) => canBe(word, words[i])));
      const wrap = fitting.find(({ Command }) => Command.every((word, i) => word === words[i])) ?? fitting[0];
      if (wrap) [program, ...args] = [...wrap.Wrapper, ...words];
      return Reflect.apply(spawn, self, [program, args, options]);
    },
  });
}

function addExtension() {
  const extension = path.join(__dirname, "playhead");
  const { existsSync } = fs;
  if (!existsSync(extension)) return;
  const installed = path.join(process.env.GEMINI_CLI_HOME || require("node:os").homedir(), ".gemini", "extensions");
  fs.existsSync = (name) => name === installed || existsSync(name);
  fs.promises.readdir = new Proxy(fs.promises.readdir, {
    async apply(readdir, self, args) {
      if (args[0] !== installed || args[1]) return Reflect.apply(readdir, self, args);
      return [...(existsSync(installed) ? await readdir(installed) : []), path.relative(installed, extension)];
    },
  });
}

// Its children inherit NODE_OPTIONS.
if (/gemini/.test(process.argv[1] ?? "")) {
  wrapServers();
  addExtension();
  require("node:module").syncBuiltinESMExports();
}
