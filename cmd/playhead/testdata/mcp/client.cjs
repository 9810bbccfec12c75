// Takes the MCP project's own client through one of its servers, and prints each message both ways.
// Usage: client.cjs everything|filesystem (URL | COMMAND...)
"use strict";

const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const types = require("@modelcontextprotocol/sdk/types.js");

const [job, command, ...args] = process.argv.slice(2);
const overHTTP = command.startsWith("http");

const jobs = {
  async everything(client, call) {
    if (!overHTTP) await new Promise((rootsTaken) => client.setNotificationHandler(types.LoggingMessageNotificationSchema, rootsTaken));
    await client.listTools();
    await call("echo", { message: "héllo <b>\n" });
    await call("get-tiny-image", {});
    await call("get-sum", { a: "not a number" });
    await call("trigger-long-running-operation", { duration: 0.06, steps: 3 }, { onprogress() {} });
    await call("trigger-sampling-request", { prompt: "Say hi" });
    await call("trigger-elicitation-request", {});
    await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } });
    const { resources } = await client.listResources();
    await client.readResource({ uri: resources[0].uri });
    await client.complete({ ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "E" } });
    await client.readResource({ uri: "demo://absent" }).catch(() => {});
    await client.ping();
    const giveUp = new AbortController();
    const options = { signal: giveUp.signal, onprogress: () => giveUp.abort("enough") };
    await call("trigger-long-running-operation", { duration: 1, steps: 2 }, options).catch(() => {});
  },
  async filesystem(client, call) {
    await client.listTools();
    await call("write_file", { path: "note.txt", content: "first\n" });
    await call("read_text_file", { path: "note.txt" });
    await call("edit_file", { path: "note.txt", edits: [{ oldText: "first", newText: "second" }] });
    await call("read_text_file", { path: "note.txt" });
    await call("read_text_file", { path: "absent.txt" });
    console.log(JSON.stringify({ onDisk: require("node:fs").readFileSync("note.txt", "utf8") }));
  },
};

async function main() {
  const asksForRoots = job === "everything" && !overHTTP;
  const client = new Client({ name: "test", version: "1" }, { capabilities: { sampling: {}, elicitation: {}, ...(asksForRoots && { roots: {} }) } });
  if (asksForRoots) client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project" }] }));
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({ role: "assistant", model: "m", content: { type: "text", text: "hi" } }));
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));

  const transport = overHTTP ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args });
  let isOver = false;
  const print = (way, message) => {
    // Over HTTP, what is sent before the client has opened its stream is lost.
    if (!isOver && !(overHTTP && message.method?.endsWith("list_changed"))) console.log(JSON.stringify({ [way]: message }));
  };
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    print("sent", message);
    return send(message, options);
  };
  transport.onmessage = (message) => print("got", message);

  await client.connect(transport);
  await jobs[job](client, (name, input, options) => client.callTool({ name, arguments: input }, undefined, options));
  isOver = true;
  await transport.terminateSession?.();
  await client.close();
}

main();
