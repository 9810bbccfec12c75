// The openai package's AzureOpenAI obeys OPENAI_BASE_URL, which playhead sets: it
// then throws, or sends its requests and its key to OpenAI. A program that could
// be using it does without that variable, and is captured by its real hosts.
"use strict";

const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

/** @param {import("./run.cjs").Run} run */
function makeWayForAzure(run) {
  const isOurs = process.env.OPENAI_BASE_URL?.includes(run.prefix);
  if (run.openAIURLIsSpare && isOurs && couldUseAzure()) delete process.env.OPENAI_BASE_URL;
}

function couldUseAzure() {
  if (Object.keys(process.env).some((name) => name.startsWith("AZURE_OPENAI_"))) return true;
  try {
    const script = process.argv[1] ?? "";
    const from = fs.existsSync(script) ? fs.realpathSync(script) : process.cwd();
    const folders = createRequire(path.join(from, "index.js")).resolve.paths("openai") ?? [];
    return folders.some((folder) => fs.existsSync(path.join(folder, "openai")));
  } catch {
    return false; // The working folder has gone, or may not be read.
  }
}

module.exports = { makeWayForAzure };
