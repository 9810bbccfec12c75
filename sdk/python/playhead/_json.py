"""Finds what JSON would lose or change."""

from __future__ import annotations

import math
from typing import Any


def find_fault(
    value: Any, path: str, *, one_way: bool = False, above: tuple[int, ...] = ()
) -> str | None:
    """Describes the first part of a value that would not come back from JSON as it is.

    one_way takes tuples and subclasses too, for a value that need not come back.
    """

    def is_a(*kinds: type) -> bool:
        return isinstance(value, kinds) if one_way else type(value) in kinds

    if value is None or is_a(str, int, bool):
        return None
    if is_a(float):
        return None if math.isfinite(value) else f"{path} is {value}"
    if id(value) in above:
        return f"{path} contains itself"
    if is_a(dict):
        for key in value:
            if not isinstance(key, str):
                return f"{path} has the key {key!r}"
        parts = value.items()
    elif is_a(list) or (one_way and is_a(tuple)):
        parts = enumerate(value)
    else:
        return f"{path} is of the type {type(value).__name__}"
    above += (id(value),)
    faults = (
        find_fault(item, f"{path}[{at!r}]", one_way=one_way, above=above) for at, item in parts
    )
    return next(filter(None, faults), None)
