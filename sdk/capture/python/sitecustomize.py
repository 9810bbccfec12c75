"""Starts playhead's capture module, and then the sitecustomize that this one hides.

playhead puts this folder first on PYTHONPATH. Any version of Python may read this file.
"""

import os
import sys


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    try:
        if sys.version_info >= (3, 9) and _is_in_run(os.path.dirname(here)):
            import playhead_capture

            playhead_capture.install()
    finally:
        sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
        _run_hidden_sitecustomize()


def _is_in_run(folder):  # type: (str) -> bool
    """A process may have left this module's run, or be in another run inside it."""
    try:
        with open(os.path.join(folder, "settings")) as settings:
            sidecar = "http://" + settings.readline().strip() + "/"
    except OSError:
        return False
    wanted = os.environ.get("PLAYHEAD_CAPTURE") != "off"
    return wanted and os.environ.get("PLAYHEAD_URL", "").startswith(sidecar)


def _run_hidden_sitecustomize():  # type: () -> None
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


_start()
