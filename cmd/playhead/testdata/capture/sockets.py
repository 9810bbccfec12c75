"""Opens connections that pass the sidecar by, and prints why the remote ones fail."""

import asyncio
import os
import socket

import aiohttp

for family, address in [
    (socket.AF_INET, ("localhost", 0)),
    (socket.AF_UNIX, f"{os.getpid()}.sock"),
]:
    with socket.socket(family) as server, socket.socket(family) as client:
        server.bind(address)
        server.listen()
        client.connect(server.getsockname())


async def get(url):
    async with aiohttp.ClientSession() as session:
        await session.get(url)


for attempt in [
    lambda: socket.socket().connect(("socket.invalid", 5432)),
    lambda: socket.create_connection(("tls.invalid", 993)),
    lambda: asyncio.run(get("https://client.invalid")),
]:
    try:
        attempt()
    except OSError as error:
        print(error)
