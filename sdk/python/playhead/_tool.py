"""Wraps a function as a tool."""

from __future__ import annotations

import asyncio
import functools
import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Callable, TypeVar, cast, overload

from . import _errors, _sidecar
from ._errors import BlockedError, PlayheadError
from ._json import find_fault

F = TypeVar("F", bound=Callable[..., Any])

_current: ContextVar[_Call | None] = ContextVar("playhead_tool", default=None)


@overload
def tool(function: F, /, *, name: str | None = None, read_only: bool = False) -> F: ...
@overload
def tool(*, name: str | None = None, read_only: bool = False) -> Callable[[F], F]: ...
def tool(function: Any = None, /, *, name: str | None = None, read_only: bool = False) -> Any:
    """Wraps a function, sync or async, as a tool.

    A recorded call is answered from the recording and never run. Its arguments and result
    must be JSON. With read_only, a replay may run a call that it has no recording of.
    """
    if function is None:
        return functools.partial(tool, name=name, read_only=read_only)
    name = name or getattr(function, "__name__", None)
    if not callable(function) or not name:
        raise TypeError('playhead: write @tool, @tool(name="send") or tool(function, name="send")')
    begin = functools.partial(_Call, name, read_only, inspect.signature(function))
    wrap = _wrap_async if inspect.iscoroutinefunction(function) else _wrap
    return functools.wraps(function)(wrap(function, begin))


def enclosing_tool() -> str | None:
    """Returns the name of the tool that the caller is part of. A replay will not run that."""
    call = _current.get()
    return call.name if call and call.is_running else None


def _wrap(function: F, begin: Callable[..., _Call]) -> F:
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        if not _sidecar.is_in_run():
            return function(*args, **kwargs)
        call = begin(args, kwargs)
        reply = call.reply
        if reply["action"] == "run":
            with call.running(is_async=False) as end:
                return end(function(*args, **kwargs))
        if reply["action"] == "wait":
            reply = _sidecar.ask("wait", {"id": reply["id"]})
        time.sleep(reply.get("wait_ms", 0) / 1000)
        return _replay(reply)

    return cast(F, wrapped)


def _wrap_async(function: F, begin: Callable[..., _Call]) -> F:
    async def wrapped(*args: Any, **kwargs: Any) -> Any:
        if not _sidecar.is_in_run():
            return await function(*args, **kwargs)
        call = begin(args, kwargs)
        reply = call.reply
        if reply["action"] == "run":
            with call.running(is_async=True) as end:
                return end(await function(*args, **kwargs))
        if reply["action"] == "wait":
            reply = await _sidecar.ask_later("wait", {"id": reply["id"]})
        if "wait_ms" in reply:
            await asyncio.sleep(reply["wait_ms"] / 1000)
        return _replay(reply)

    return cast(F, wrapped)


def _replay(reply: dict[str, Any]) -> Any:
    if reply["action"] != "replay":
        raise BlockedError(reply.get("message"))
    if reply.get("unfinished"):
        raise PlayheadError(reply["message"])
    if "error" in reply:
        raise _errors.rebuild(reply["error"])
    return reply.get("result")


class _Call:
    """A call that the sidecar has been asked about."""

    def __init__(
        self, name: str, read_only: bool, signature: inspect.Signature, args: Any, kwargs: Any
    ) -> None:
        self.name = name
        self.is_running = False
        arguments = _by_name(signature, args, kwargs)
        self._refuse(find_fault(arguments, "arguments", one_way=True))
        effect = "read" if read_only else "write"
        message = {"name": name, "arguments": arguments, "effect": effect}
        self.reply = _sidecar.ask("begin", {**message, "within": enclosing_tool()})

    @contextmanager
    def running(self, *, is_async: bool) -> Iterator[Callable[[Any], Any]]:
        """Yields the function that reports the result, and reports any other end itself."""
        end = {"id": self.reply["id"], "async": is_async}

        def succeed(result: Any) -> Any:
            if inspect.iscoroutine(result):
                result.close()
                raise PlayheadError(f"playhead: {self.name} gave a coroutine: make it async def")
            self._refuse(find_fault(result, "result"))
            _sidecar.ask("end", {**end, "result": result})
            return result

        outer, self.is_running = _current.get(), True
        _current.set(self)
        try:
            yield succeed
        except (Exception, SystemExit) as error:
            _sidecar.ask("end", {**end, "error": _errors.describe(error)})
            raise
        except BaseException:  # it was cancelled or interrupted
            _sidecar.ask("end", {"id": end["id"], "unfinished": True})
            raise
        finally:
            self.is_running = False
            _current.set(outer)

    def _refuse(self, fault: str | None) -> None:
        if fault:
            raise PlayheadError(
                f"playhead: the call to {self.name} cannot be stored, since {fault}: "
                "use str, int, float, bool, None, list, and dict with str keys"
            )


def _by_name(signature: inspect.Signature, args: Any, kwargs: Any) -> dict[str, Any]:
    """Returns arguments as a model gives them, however they were passed."""
    arguments: dict[str, Any] = {}
    for i, (name, value) in enumerate(signature.bind(*args, **kwargs).arguments.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments.update(value)
        elif i > 0 or name not in ("self", "cls"):
            arguments[name] = value
    return arguments
