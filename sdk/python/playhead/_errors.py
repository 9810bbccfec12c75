"""Our own errors, and a tool's on their way to the recording and back."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

from ._json import find_fault


class PlayheadError(Exception):
    """A value cannot be stored, or the run cannot be reached."""

    __module__ = "playhead"


class BlockedError(PlayheadError):
    """The tool was not run. The message is written for the model."""

    __module__ = "playhead"


# What the built-in errors keep outside their __dict__.
_SLOTS = ("errno", "strerror", "filename", "filename2", "code")


def describe(error: BaseException) -> dict[str, Any]:
    slots = {name: value for name in _SLOTS if (value := getattr(error, name, None)) is not None}
    attributes = {**slots, **vars(error)}
    return {
        "type": type(error).__name__,
        "message": str(error),
        "classes": [f"{kind.__module__}:{kind.__qualname__}" for kind in type(error).__mro__[:-2]],
        "args": [str(error)] if find_fault(list(error.args), "") else error.args,
        "properties": {
            key: value for key, value in attributes.items() if not find_fault(value, "")
        },
    }


def rebuild(stored: dict[str, Any]) -> BaseException:
    """Returns an error of the recorded class if that is loaded, else of its nearest base."""
    kind = next(filter(None, map(_loaded_class, stored.get("classes", ()))), Exception)
    name, message = stored.get("type", kind.__name__), stored.get("message", "")
    with suppress(Exception):  # its __new__ or __str__ may want what was not stored
        error = _make(kind, stored)
        if kind.__name__ == name and str(error) == message:
            return error
    lookalike = {"__str__": lambda _: message, "__module__": kind.__module__}
    with suppress(Exception):
        return _make(type(name, (kind,), lookalike), stored)
    return _make(type(name, (Exception,), lookalike), stored)


def _make(kind: type[BaseException], stored: dict[str, Any]) -> BaseException:
    error = kind.__new__(kind)  # without __init__, which may want anything
    error.args = tuple(stored.get("args", ()))
    for name, value in stored.get("properties", {}).items():
        with suppress(AttributeError):  # it is computed
            setattr(error, name, value)
    return error


def _loaded_class(path: str) -> type[BaseException] | None:
    """Imports nothing, since a recording may come from anyone."""
    module, _, names = path.partition(":")
    found: Any = sys.modules.get(module)
    for name in names.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None
