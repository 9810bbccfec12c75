"""Talks to the run's sidecar, over a plain socket so that no proxy or HTTP mock applies."""

from __future__ import annotations

import asyncio
import json
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._errors import PlayheadError

_LOOPBACK_URL = re.compile(r"http://(127(?:\.\d{1,3}){3}|\[::1\]):(\d+)(/\S*)?")
_PIECE = 1 << 16


def is_in_run() -> bool:
    return _address() is not None


def ask(verb: str, message: dict[str, Any]) -> dict[str, Any]:
    """Blocks until the sidecar has answered."""
    with _sent(verb, message) as connection:
        return _read(b"".join(iter(lambda: connection.recv(_PIECE), b"")))


async def ask_later(verb: str, message: dict[str, Any]) -> dict[str, Any]:
    with _sent(verb, message) as connection:
        connection.setblocking(False)
        response = bytearray()
        while piece := await asyncio.get_running_loop().sock_recv(connection, _PIECE):
            response += piece
        return _read(bytes(response))


def _address() -> re.Match[str] | None:
    return _LOOPBACK_URL.fullmatch(os.environ.get("PLAYHEAD_URL", ""))


@contextmanager
def _sent(verb: str, message: dict[str, Any]) -> Iterator[socket.socket]:
    address = _address()
    if address is None:
        raise PlayheadError("playhead: PLAYHEAD_URL was changed while a tool ran")
    host, port, prefix = address.groups("")
    # A lone surrogate becomes its escape, which is JSON's too.
    text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
    body = text.encode(errors="backslashreplace")
    # In HTTP/1.0 the answer has no chunks, and ends with the connection.
    head = f"POST {prefix}/_playhead/sdk/v1/{verb} HTTP/1.0\r\nHost: {host}:{port}\r\n"
    try:
        with socket.create_connection((host.strip("[]"), int(port)), timeout=None) as connection:
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            yield connection
    except OSError as error:
        raise PlayheadError(
            f"playhead: cannot reach the run ({error}): if it has ended, unset PLAYHEAD_URL"
        ) from None


def _read(response: bytes) -> dict[str, Any]:
    head, _, body = response.partition(b"\r\n\r\n")
    try:
        answer: dict[str, Any] = json.loads(body)
    except ValueError:
        raise ConnectionError("it gave no answer") from None
    if head.split()[1] != b"200":
        raise PlayheadError(answer.get("message"))
    return answer
