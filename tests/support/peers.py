"""Where tests/run installs the real programs that tests talk to."""

import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import pytest

PEERS = Path(os.environ.get("PEERS") or Path.home() / ".cache" / "hearthkeep-tests")


def missing(what):
    """Skip the test that needs this peer. In CI, where every peer is installed, fail it."""
    reason = f"{what} is not installed. tests/run installs it, or says what it needs."
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def installed(name, folder=PEERS):
    """The `bin` folder of a peer that a script in tests/peers has finished installing."""
    if not (folder / name / "installed.txt").exists():
        missing(f"The peer {name}")
    return folder / name / "bin"


def free_port():
    """From below the range that the system hands out, where another test could be given it before it is used."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := 10_000 + secrets.randbelow(22_000)))
            return port
