// playhead names this file in NODE_OPTIONS, so it runs first in every process
// and worker thread of a run. It sends requests for the hosts that the sidecar
// reads to the sidecar, and watches all other connections.
"use strict";

// Bun and Deno claim a Node version, but follow the proxy variables by themselves.
const { node, bun, deno } = process.versions;

try {
  const run = parseInt(node, 10) >= 18 && !bun && !deno && require("./run.cjs").currentRun();
  if (run) {
    require("./guard.cjs").guardSockets(run);
    require("./http1.cjs").captureHttp1(run);
    require("./http2.cjs").captureHttp2(run);
    require("./azure.cjs").makeWayForAzure(run);
  }
} catch {
  // The run ended just now, or this runtime only looks like Node. The program runs all the same.
}
