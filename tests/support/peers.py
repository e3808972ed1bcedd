"""Where tests/run installs the real programs that tests talk to."""

import os
import socket
from pathlib import Path

PEERS = Path(os.environ.get("PEERS") or Path.home() / ".cache" / "hearthkeep-tests")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
