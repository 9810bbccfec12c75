// Tries each of Node's HTTP clients against the hosts that capture_test.go serves.
import assert from "node:assert/strict";
import { once } from "node:events";
import http, { get as httpGet } from "node:http";
import { connect } from "node:http2";
import https, { request } from "node:https";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";

const site = "https://api.listed.invalid";
const path = "/echo/a%3Ab%2Fc?q=%2F&q";
const echoOf = (line, body = "", host = "api.listed.invalid") => `${line} ${host} ${body}`;
const answerTo = async (sent) => text((await once(sent, "response"))[0]);

async function tryFetch(fetch, options = {}) {
  const response = await fetch(site + path, { method: "PUT", body: "é", ...options });
  assert.equal(response.url, site + path);
  assert.equal(await response.text(), echoOf(`PUT ${path}`, "é"));
}

const clients = {
  async fetch() {
    await tryFetch(fetch);
    await tryFetch(fetch); // on the same connection
    const body = new Blob(["in ", "pieces"]).stream();
    const streamed = await fetch(new Request("http://api.listed.invalid/echo", { method: "POST", body, duplex: "half" }));
    assert.equal(await streamed.text(), echoOf("POST /echo", "in pieces"));
  },

  async redirect() {
    const within = await fetch(`${site}/redirect?to=/echo`);
    assert.deepEqual([within.url, within.redirected, await within.text()], [`${site}/echo`, true, echoOf("GET /echo")]);

    const other = http.createServer((sent, answer) => answer.setHeader("connection", "close").end(`${sent.url} ${sent.rawHeaders}`));
    await once(other.listen(0, "127.0.0.1"), "listening");
    const away = await fetch(`${site}/redirect?to=http://127.0.0.1:${other.address().port}/there`);
    const seen = await away.text();
    assert.match(seen, /^\/there /);
    assert.doesNotMatch(seen, new RegExp(`playhead|${new URL(process.env.PLAYHEAD_URL).pathname}`, "i"));
    other.close();
  },

  async abort() {
    const control = new AbortController();
    const reader = (await fetch(`${site}/endless`, { signal: control.signal })).body.getReader();
    assert.equal(Buffer.from((await reader.read()).value).toString(), "first");
    control.abort();
    await assert.rejects(reader.read(), { name: "AbortError" });
  },

  async https() {
    const agent = new https.Agent({ keepAlive: true, maxSockets: 1 });
    const bodies = ["one", Buffer.from("two")];
    const answers = bodies.map((body) => answerTo(request(site + path, { method: "POST", agent }).end(body)));
    assert.deepEqual(await Promise.all(answers), bodies.map((body) => echoOf(`POST ${path}`, body)));

    const host = "api.listed.invalid:443";
    assert.equal(await answerTo(https.get(`${site}/echo`, { headers: { host } })), echoOf("GET /echo", "", host));
    assert.equal(await answerTo(httpGet("http://api.listed.invalid/echo")), echoOf("GET /echo"));
    // As the ws package dials.
    const createConnection = (options) => tls.connect({ ...options, path: undefined });
    assert.equal(await answerTo(https.get(`${site}/echo`, { createConnection, defaultPort: 443 })), echoOf("GET /echo"));
  },

  async http2() {
    const post = (session) => text(session.request({ ":method": "POST", ":path": path, ":authority": "api.listed.invalid" }).end("h2"));
    for (const session of [connect(site), await promisify(connect)(new URL(site))]) {
      assert.equal(await post(session), echoOf(`POST ${path}`, "h2"));
      session.close();
    }
  },

  async worker() {
    const code = `fetch("${site}/echo").then((r) => r.text()).then((t) => require("worker_threads").parentPort.postMessage(t))`;
    assert.deepEqual(await once(new Worker(code, { eval: true }), "message"), [echoOf("GET /echo")]);
  },

  async packages() {
    const undici = await import("undici");
    await tryFetch((await import("node-fetch")).default);
    await tryFetch(undici.fetch, { dispatcher: new undici.Agent() });
    const { body } = await new undici.Pool(site).request({ method: "GET", path });
    assert.equal(await body.text(), echoOf(`GET ${path}`));
  },

  async proxied() {
    const { HttpsProxyAgent } = await import("https-proxy-agent");
    const undici = await import("undici");
    await tryFetch((await import("node-fetch")).default, { agent: new HttpsProxyAgent(process.env.HTTPS_PROXY) });
    await tryFetch(undici.fetch, { dispatcher: new undici.EnvHttpProxyAgent() });
  },

  async mocked() {
    const undici = await import("undici");
    const dispatcher = new undici.MockAgent();
    dispatcher.get(site).intercept({ path: "/echo" }).reply(200, "mocked");
    assert.equal(await (await undici.fetch(`${site}/echo`, { dispatcher })).text(), "mocked");
  },
};

await clients[process.argv[2]]();
