"""What playhead has told this module about its run."""

import os

_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

with open(os.path.join(_FOLDER, "settings")) as _settings:
    _address, _guard, _listed = _settings.read().splitlines()[:3]

SIDECAR_HOST, _, SIDECAR_PORT = _address.rpartition(":")

# Goes before each path, and holds the token.
PREFIX = os.environ.get("PLAYHEAD_URL", "").removeprefix(f"http://{_address}")

# A regular expression for the scheme://name:port of a host that the sidecar reads.
LISTED = _listed

# Whether direct connections are refused, and the file that lists them.
BLOCK = _guard == "block"
NOTES = os.path.join(_FOLDER, "connections")


def address(host: str, port: object) -> str:
    """Returns host:port as it is written in a URL."""
    return f"[{host.lower()}]:{port}" if ":" in host else f"{host.lower()}:{port}"
