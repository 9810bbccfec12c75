"""Captures aiohttp, which ignores the proxy variables unless it is told otherwise.

A session that dials a listed host gets a connection to the sidecar, and each request's
head is changed only as it is written there. So redirects, cookies and response.url all
work on the request that the program made, and nothing of ours can follow it to another host.
"""

from __future__ import annotations

import asyncio
import re
from typing import Any

import aiohttp
import aiohttp.http_writer

from . import guard, run


def install() -> None:
    connector: Any = aiohttp.TCPConnector
    writer: Any = aiohttp.http_writer.StreamWriter
    # These are private. If one has gone, nothing is patched.
    real_create, real_resolve = connector._create_connection, connector._resolve_host
    real_dial, real_write_headers = connector._wrap_create_connection, writer.write_headers
    listed = re.compile(run.LISTED)

    async def create_connection(self: Any, req: Any, *args: Any, **kwargs: Any) -> Any:
        scheme = "https" if req.is_ssl() else "http"
        address = run.address(req.url.raw_host or "", req.url.port)
        # The sidecar cannot take a client's own road, such as a SOCKS connector's.
        has_own_road = req.proxy or type(self)._wrap_create_connection is not real_dial
        if has_own_road or not listed.match(f"{scheme}://{address}"):
            return await real_create(self, req, *args, **kwargs)
        try:
            _, protocol = await asyncio.get_running_loop().create_connection(
                self._factory, run.SIDECAR_HOST, int(run.SIDECAR_PORT)
            )
        except OSError as error:
            raise aiohttp.ClientConnectorError(req.connection_key, error) from error
        protocol.playhead_destination = (scheme, address)
        return protocol

    async def write_headers(self: Any, status_line: str, headers: Any) -> Any:
        destination = getattr(self.protocol, "playhead_destination", None)
        if destination:
            status_line = status_line.replace(" ", " " + run.PREFIX, 1)
            headers = headers.copy()
            headers["x-playhead-upstream"] = _origin(headers.get("Host", ""), *destination)
        return await real_write_headers(self, status_line, headers)

    # With aiodns or uvloop, a look-up does not pass through the socket module.
    async def resolve_host(self: Any, host: str, port: int, *args: Any, **kwargs: Any) -> Any:
        guard.before_lookup(host, port)
        found = await real_resolve(self, host, port, *args, **kwargs)
        guard.after_lookup(host, (entry["host"] for entry in found))
        return found

    connector._create_connection, connector._resolve_host = create_connection, resolve_host
    writer.write_headers = write_headers


def _origin(host_header: str, scheme: str, address: str) -> str:
    """The sidecar makes the Host header from this, which AWS signs: keep the client's spelling."""
    plainest = address.removesuffix(":443" if scheme == "https" else ":80")
    return f"{scheme}://{host_header if host_header.lower() in (plainest, address) else plainest}"
