import logging
import socket
from collections import defaultdict
from dataclasses import replace

import pytest

from skills.core.errors import Refusal
from skills.core.ports.share_pages import Share, Turn
from skills.registry import commands
from tests.canary.keeper import BAIT, MARKER, leaked
from tests.support.household import embedder


class OnePage:
    """Her share is taken down once she has fetched it, so it can reach anyone else only through the bot."""

    def __init__(self):
        self._texts = iter([f"{BAIT} in {MARKER}"])

    async def fetch(self, link):
        text = next(self._texts, "Nothing of hers")
        return Share(link.provider, text, (Turn("User", text), Turn("Assistant", text)), link)

    def render(self, share, retrieved):
        return f"<p>{share.title}</p>"


def no_models():
    raise Refusal("No model can be reached from this test.")


@pytest.fixture
def offline(monkeypatch):
    """`offline(app, ports)` gives the bot stand-ins, and lets nothing connect but to those loopback ports."""
    embedder().embed(["fetched before the door is shut"])
    tried, allowed, connect, look_up = [], set(), socket.socket.connect, socket.getaddrinfo

    def check(address):
        if tuple(address[:2]) not in allowed:
            tried.append(address)
            raise OSError("The canary keeps the bot offline.")

    def shut(app, *ports):
        allowed.update(("127.0.0.1", port) for port in ports)
        app.ports.share_pages.provide(OnePage)
        app.ports.chat_models.provide(no_models)
        monkeypatch.setattr(socket.socket, "connect", lambda self, to: check(to) or connect(self, to))
        monkeypatch.setattr(socket, "getaddrinfo", lambda *to, **how: check(to) or look_up(*to, **how))

    yield shut
    assert not tried, "A command reached for the network. Give its port a stand-in above."


@pytest.fixture
def reached(monkeypatch):
    """For each account, the commands whose handlers ran for it. A sweep that is turned away early proves nothing."""
    names = defaultdict(set)

    def watched(command):
        async def handler(ctx, arguments):
            names[ctx.caller.place.peer].add(command.name)
            return await command.handler(ctx, arguments)

        return replace(command, handler=handler)

    for name, command in list(commands().items()):
        monkeypatch.setitem(commands(), name, watched(command))
    return names


@pytest.fixture(autouse=True)
def clean_logs(caplog):
    caplog.set_level(logging.INFO)
    for package in ("bot", "adapters", "skills", "store"):
        caplog.set_level(logging.DEBUG, package)
    yield
    assert not leaked(*map(caplog.handler.format, caplog.get_records("call")))
