"""Sends aiohttp's requests to playhead's sidecar, and watches direct connections.

The other HTTP clients follow the proxy variables. Nothing is imported for the sake of
patching it: a program that never loads socket pays next to nothing.
"""

from __future__ import annotations

import sys

# Read now, since the program may clear its environment before it needs a patch.
from . import run  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def install() -> None:
    patches = {"socket": _guard_sockets, "aiohttp": _capture_aiohttp}
    # A .pth file may have imported one already.
    for name in patches.keys() & sys.modules.keys():
        patches.pop(name)()
    sys.meta_path.insert(0, _PatchingFinder(patches))


def _guard_sockets() -> None:
    from . import guard

    guard.install()


def _capture_aiohttp() -> None:
    from . import aiohttp_client

    aiohttp_client.install()


class _PatchingFinder:
    """Has a module patched once it is loaded, whichever finder finds it."""

    def __init__(self, patches: dict[str, Callable[[], None]]) -> None:
        self._patches = patches
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._patches or name in self._finding:
            return None
        self._finding.add(name)  # Another finder may ask all the others, as this one does.
        try:
            for finder in sys.meta_path:
                spec = (
                    finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                )
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = _PatchingLoader(spec, self._patches[name])  # type: ignore[assignment]
                    return spec
            return None
        finally:
            self._finding.discard(name)


class _PatchingLoader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, patch: Callable[[], None]) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._patch = patch

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        try:  # noqa: SIM105 (contextlib is slow to import)
            self._patch()
        except (ImportError, AttributeError, OSError):
            pass  # The run is over, or the library has changed beyond what is known here.
