"""Notes the connections that pass the sidecar by, and refuses them in a replay."""

from __future__ import annotations

import errno
import os
import socket

from . import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_MOST_NAMES = 4096

# A socket is given an address, but a person knows the host by the name that was looked up.
_names: dict[str, str] = {}


def install() -> None:
    real_getaddrinfo = socket.getaddrinfo
    real_connect, real_connect_ex = socket.socket.connect, socket.socket.connect_ex

    def getaddrinfo(
        host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0
    ) -> Any:
        name = _text(host)
        if type != socket.SOCK_STREAM or flags & socket.AI_PASSIVE or not _is_remote(name, port):
            return real_getaddrinfo(host, port, family, type, proto, flags)
        before_lookup(name, port)
        try:
            found = real_getaddrinfo(host, port, family, type, proto, flags)
        except OSError:
            _note(name, port)
            raise
        after_lookup(name, (str(entry[4][0]) for entry in found))
        return found

    def connect(self: socket.socket, address: Any, /) -> None:
        refusal = _before_connect(self, address)
        if refusal:
            raise PermissionError(errno.EACCES, refusal)
        real_connect(self, address)

    def connect_ex(self: socket.socket, address: Any, /) -> int:
        return errno.EACCES if _before_connect(self, address) else real_connect_ex(self, address)

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = connect  # type: ignore[method-assign, assignment]
    socket.socket.connect_ex = connect_ex  # type: ignore[method-assign, assignment]


def before_lookup(name: str, port: object) -> None:
    """Refuses to look up a host that could not then be connected to."""
    if run.BLOCK and _is_remote(name, port):
        _note(name, port)
        raise socket.gaierror(socket.EAI_FAIL, _refusal(name, port))


def after_lookup(name: str, addresses: Iterable[str]) -> None:
    if len(_names) > _MOST_NAMES:
        _names.clear()
    _names.update(dict.fromkeys(addresses, name))


def _before_connect(sock: socket.socket, address: Any) -> str | None:
    """Returns the reason to refuse a connection, if there is one."""
    # Connecting a datagram socket sends nothing: programs do it to learn their own address.
    if sock.family not in (socket.AF_INET, socket.AF_INET6) or sock.type != socket.SOCK_STREAM:
        return None
    if not isinstance(address, tuple) or len(address) < 2:
        return None
    host, port = _text(address[0]), address[1]
    if not _is_remote(host, port):
        return None
    name = _names.get(host, host)
    _note(name, port)
    return _refusal(name, port) if run.BLOCK else None


def _text(host: object) -> str:
    if isinstance(host, bytes):
        return host.decode("latin-1")
    return host if isinstance(host, str) else ""


def _is_remote(host: str, port: object) -> bool:
    name = host.lower().removesuffix(".").removeprefix("::ffff:")
    # A connection to the unspecified address stays on this machine too.
    if not port or name in ("", "localhost", "0.0.0.0", "::", "::1") or name.endswith(".localhost"):
        return False
    return not (name.startswith("127.") and name.replace(".", "").isdigit())


def _note(host: str, port: object) -> None:
    try:
        notes = os.open(run.NOTES, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(notes, f"{run.address(host, port)}\n".encode(errors="replace"))
        finally:
            os.close(notes)
    except OSError:
        pass  # The run is over, or its folder is out of this process's reach.


def _refusal(host: str, port: object) -> str:
    return (
        f"playhead: the recording has nothing for {run.address(host, port)}, and this is a replay: "
        "declare the host under [[http]] in playhead.toml and record again, "
        "or replay with --guard warn"
    )
