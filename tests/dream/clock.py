import time
from datetime import datetime

import pytest


class Clock:
    """Moves the time of day, and lets the bot do what has come due."""

    def __init__(self, home):
        self.home = home
        self.shift = 0.0

    async def passes(self, days):
        self.shift += days * 86_400
        await self.tick()

    async def reads(self, moment):
        self.shift += datetime.fromisoformat(moment).timestamp() - time.time()
        await self.tick()

    async def tick(self):
        await self.home.bot.do_chores()
        await self.home.bot.drain()


@pytest.fixture
def clock(home, monkeypatch):
    moved, real = Clock(home), time.time
    monkeypatch.setattr(time, "time", lambda: real() + moved.shift)
    return moved
