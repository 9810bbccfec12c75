// Opens connections that pass the sidecar by, and prints why the remote ones fail.
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import tls from "node:tls";

for (const address of [{ port: 0, host: "127.0.0.1" }, { path: `${process.pid}.sock` }]) {
  const server = net.createServer((socket) => socket.end()).listen(address);
  await once(server, "listening");
  await once(net.connect(address.path ?? { host: "localhost", family: 4, port: server.address().port }).resume(), "close");
  server.close();
}

const failure = async (socket) => (await once(socket, "error"))[0];
const socket = new net.Socket().connect(5432, "socket.invalid");
socket.write("early");
console.log((await failure(socket)).message);
console.log((await failure(tls.connect(993, "tls.invalid"))).message);
console.log((await fetch("https://client.invalid").catch((error) => error.cause)).message);

// A stream that runs both ways cannot go through the sidecar, whatever its host.
const session = http2.connect("https://api.listed.invalid");
console.log((await failure(session.request({ ":method": "POST", "content-type": "application/grpc" }))).message);
session.close();
