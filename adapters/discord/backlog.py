"""Which messages have been handled. Discord does not replay what was sent while the bot was away.

Ids grow with time across all channels, so one id says how far the bot has got.
"""

import asyncio
from collections.abc import Awaitable, Callable

import discord

from skills.core.chat import Notebook

_NOTE = "backlog"
_HOUR = 3_600_000 << 22  # As a difference between ids.


class Backlog:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self.floor = 0  # No message up to this one is still to be handled.
        self._saved = 0
        self._newest = 0
        self._done: set[int] = set()
        self._in_hand: set[int] = set()
        self._gaps = 0
        self._behind = True
        self._saving = asyncio.Lock()

    async def open(self) -> None:
        if note := await self._notebook.get(_NOTE):
            self.floor, self._saved, self._done = note["floor"], note["floor"], set(note["done"])
        else:
            # With no record of what was handled, old commands must not run again.
            self.floor = discord.utils.time_snowflake(discord.utils.utcnow())
            await self._save()

    def fall_behind(self) -> int:
        """A new session has begun, so there may be a gap before it. Returns the gap's number."""
        self._behind = True
        self._gaps += 1
        return self._gaps

    def caught_up(self, gap: int) -> None:
        if gap == self._gaps:
            self._behind = False

    async def heard(self, message: int) -> None:
        """Any message that arrives live shows how far the gateway has got."""
        self._newest = max(self._newest, message)
        if not self._behind and self._reached() - self._saved > _HOUR:
            await self._save()

    async def once(self, message: int, handle: Callable[[], Awaitable[None]]) -> None:
        """One that a stop interrupts stays in hand, and is handled at the next start."""
        if message in self._done or message in self._in_hand:
            return
        self._in_hand.add(message)
        try:
            await handle()
        except Exception:
            await self._finish(message)
            raise
        await self._finish(message)

    async def _finish(self, message: int) -> None:
        self._in_hand.remove(message)
        self._done.add(message)
        await self._save()

    def _reached(self) -> int:
        return min([self._newest, *(each - 1 for each in self._in_hand)])

    async def _save(self) -> None:
        async with self._saving:
            if not self._behind:
                self.floor = max(self.floor, self._reached())
            self._done = {each for each in self._done if each > self.floor}
            self._saved = self.floor
            await self._notebook.put(_NOTE, {"floor": self.floor, "done": sorted(self._done)})
