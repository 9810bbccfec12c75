// Where an exported run's page gets its pieces: from blocks in its own file, which
// internal/runpage/file_blocks.go describes.

import { fromBase64 } from "./bytes.js";
import { all, one } from "./dom.js";
import { parseFragment } from "./markup.js";

/** A way of more reels than this is skipped, if that is allowed. */
const farthest = 4;

/**
 * Returns the run that a dashboard's address names, if this file has it.
 * @param {string} address
 */
export function runAt(address) {
  const run = /^\/runs\/(\w+)/.exec(address)?.[1];
  return document.getElementById(`${run}/run`) ? run : undefined;
}

/** @param {string} id */
const blockText = (id) => document.getElementById(id)?.textContent ?? "";

/**
 * @param {string} id
 * @returns {Promise<any>}
 */
const parseBlock = (id) => Promise.resolve(blockText(id)).then(JSON.parse);

/** @param {string} id */
async function unpackEvents(id) {
  const stream = new Blob([fromBase64(blockText(id))]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let end = bytes.indexOf(0x0a) + 1;
  const events = /** @type {[number, string, number][]} */ (JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))));
  return events.map(([at, stream, size]) => ({ at, stream, data: bytes.subarray(end, (end += size)) }));
}

/**
 * Makes the dashboard's links lead within the file, or nowhere.
 * @param {string} html
 */
function parseWithLinks(html) {
  const fragment = parseFragment(html);
  for (const link of all('a[href^="/"]', fragment)) {
    const address = link.getAttribute("href") ?? "";
    if (runAt(address)) link.setAttribute("href", `#${address}`);
    else link.replaceWith(Object.assign(document.createElement("span"), { textContent: link.textContent }));
  }
  return fragment;
}

/**
 * @template {unknown[]} Arguments
 * @template Piece
 * @param {(...args: Arguments) => Promise<Piece>} read
 * @returns {(...args: Arguments) => Promise<Piece | undefined>}
 */
function orSayDamaged(read) {
  return (...args) => read(...args).catch(() => void (one("#damaged").hidden = false));
}

/**
 * @param {string} run its id
 * @returns {import("./run-source.js").RunSource}
 */
export function fileSource(run) {
  const index = parseBlock(`${run}/run`);
  /** The block of calls that was last used. */
  let near = { id: "", block: index };

  /** @param {string} path */
  async function fragment(path) {
    const { fragments, callsInABlock } = await index;
    if (Object.hasOwn(fragments, path)) return parseWithLinks(fragments[path]);
    const id = `${run}/calls/${Math.floor(Number(path.split("/")[1]) / callsInABlock)}`;
    if (near.id !== id) near = { id, block: parseBlock(id) };
    return parseWithLinks((await near.block)[path]);
  }

  /**
   * @param {number} from
   * @param {number} until
   */
  async function output(from, until) {
    const starts = /** @type {number[]} */ ((await index).reels);
    const target = starts.findLastIndex((start) => start <= until);
    const skipped = until > 0 && target - from > farthest;
    const place = skipped ? target - 1 : from;
    const events = place < starts.length ? await unpackEvents(`${run}/output/${place}`) : [];
    if (skipped && from === 0) events.unshift(...(await unpackEvents(`${run}/output/0`)).filter(({ stream }) => stream === "r").slice(0, 1));
    return { events, next: place + 1, last: place + 1 >= starts.length, skipped };
  }

  return {
    timeline: orSayDamaged(async () => (await index).timeline),
    changed: orSayDamaged(async () => (await index).changed),
    rows: orSayDamaged(() => fragment("rows")),
    output: orSayDamaged(output),
    fragment: orSayDamaged(fragment),
    linked: () => Number(/\?call=(\d+)/.exec(location.hash)?.[1] ?? 0),
    link: (n) => history.replaceState(null, "", `#/runs/${run}?call=${n}`),
  };
}
