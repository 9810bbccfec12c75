// Where a run's page gets its pieces. The panes make no request of their own,
// so an exported file only has to give them another source.

import { getFragment, request } from "./api.js";
import { fromBase64 } from "./bytes.js";
import { explain } from "./notices.js";

/**
 * @typedef {object} Reel a stretch of output, as view.Reel
 * @property {{at: number, stream: string, data: Uint8Array}[]} events
 * @property {number} next
 * @property {boolean} last
 * @property {boolean} skipped
 */

/**
 * A piece that cannot be had is undefined, and the source has said why.
 * @typedef {object} RunSource
 * @property {() => Promise<import("./timeline.js").Columns | undefined>} timeline
 * @property {() => Promise<number[] | undefined>} changed the calls that changed files
 * @property {(calls: number[], groups: number[]) => Promise<DocumentFragment | undefined>} rows
 * @property {(from: number, until: number) => Promise<Reel | undefined>} output with until 0, nothing is skipped
 * @property {(path: string) => Promise<DocumentFragment | undefined>} fragment such as "calls/3/step"
 * @property {() => number} linked the call that the address names, or 0
 * @property {(n: number) => void} link puts a call in the address, or with 0 none
 */

/**
 * @param {string} run its id
 * @param {AbortSignal} signal after which failures are nobody's concern
 * @returns {RunSource}
 */
export function dashboardSource(run, signal) {
  const base = `/api/fragments/runs/${encodeURIComponent(run)}/`;
  const failed = (/** @type {unknown} */ error) => {
    if (!signal.aborted) explain(error);
    return undefined;
  };
  const json = (/** @type {string} */ path) => request(base + path).then(JSON.parse, failed);
  const fragment = (/** @type {string} */ path) => getFragment(base + path).catch(failed);
  const page = location.pathname;
  return {
    timeline: () => json("timeline"),
    changed: () => json("changed"),
    rows: (calls, groups) => fragment(`rows?calls=${calls}&groups=${groups}`),
    async output(from, until) {
      const reel = await json(`output?from=${from}&until=${Math.ceil(until)}`);
      for (const event of reel?.events ?? []) event.data = fromBase64(event.data);
      return reel;
    },
    fragment,
    linked: () => Number(new URLSearchParams(location.search).get("call")) || 0,
    link(n) {
      if (location.pathname === page) history.replaceState(null, "", n ? `?call=${n}` : page);
    },
  };
}
