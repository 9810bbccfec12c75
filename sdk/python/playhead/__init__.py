"""Makes an agent's tools, clock and randomness replay under playhead.

Outside a run, everything here calls through.
"""

from __future__ import annotations

import random as _random
import uuid as _uuid
from datetime import datetime, timezone
from typing import Any

from . import _sidecar
from ._errors import BlockedError, PlayheadError
from ._tool import enclosing_tool, tool

__all__ = ["BlockedError", "PlayheadError", "mark", "now", "random", "tool", "uuid"]


def now() -> datetime:
    """Returns the time in UTC, or in a replay the recorded one."""
    taped = _taped("now")
    if taped is None:
        return datetime.now(timezone.utc)
    return datetime.fromisoformat(taped.replace("Z", "+00:00"))


def random() -> float:
    """Returns a number from 0 up to but not including 1, or in a replay the recorded one."""
    taped = _taped("random")
    return _random.random() if taped is None else float(taped)


def uuid() -> str:
    """Returns a version 4 UUID, or in a replay the recorded one."""
    return str(_taped("uuid") or _uuid.uuid4())


def mark(name: str) -> None:
    """Puts a named mark on the run's timeline."""
    if _sidecar.is_in_run():
        _sidecar.ask("mark", {"name": name})


def _taped(name: str) -> Any:
    if not _sidecar.is_in_run() or enclosing_tool():
        return None
    return _sidecar.ask("value", {"name": name})["result"]
