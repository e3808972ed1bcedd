"""Keeps within the homeserver's rate limit, sending first what people are waiting for.

Synapse allows a burst of ten events and then one every five seconds, for all of the bot's rooms together.
"""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import IntEnum
from typing import TypeVar

from adapters.matrix.homeserver import RateLimited

T = TypeVar("T")

BURST = 10
SECONDS_PER_EVENT = 5.0
# A longer wait comes from another limit, such as that on new rooms, and is no reason to hold up messages.
_LONGEST_SHARED_WAIT = 30


class Urgency(IntEnum):
    ANSWER = 0
    POST = 1
    EDIT = 2
    TIDY = 3  # Marking a card as decided, when the person's own reaction already shows it.
    EXTRA = 4  # Reactions to tap, and turning strangers away.


# How many events must be in hand before one is spent, so that the next answer need not wait.
_RESERVE = {Urgency.TIDY: 3, Urgency.EXTRA: 5}


class Pacer:
    def __init__(self, seconds_per_event: float = SECONDS_PER_EVENT) -> None:
        self._seconds_per_event = seconds_per_event
        self._tickets = itertools.count()
        self._waiting: set[tuple[Urgency, int]] = set()
        self._changed = asyncio.Event()
        self._busy = False
        self._closed_until = 0.0
        self._empty_at: float | None = None  # When the allowance was last nil. None until a limit has been met.

    async def spend(self, urgency: Urgency, action: Callable[[], Awaitable[T]]) -> T:
        """Run `action` in its turn, and again after each 429. It should check then that it is still wanted."""
        ticket = (urgency, next(self._tickets))
        self._waiting.add(ticket)
        self._wake()
        try:
            while True:
                await self._turn(ticket)
                self._busy = True
                try:
                    return await action()
                except RateLimited as limit:
                    if limit.seconds > _LONGEST_SHARED_WAIT:
                        raise
                    self._closed_until = time.monotonic() + limit.seconds
                    self._empty_at = self._closed_until - self._seconds_per_event
                finally:
                    self._busy = False
                    self._wake()
        finally:
            self._waiting.remove(ticket)
            self._wake()

    def count(self) -> None:
        """Note that an event was really sent."""
        if self._empty_at is not None:
            now = time.monotonic()
            full_since = now - BURST * self._seconds_per_event
            self._empty_at = min(now, max(self._empty_at, full_since) + self._seconds_per_event)

    def delay(self, urgency: Urgency) -> float:
        """The seconds until such an event may be sent. Nil or less is now."""
        ready = self._closed_until
        if self._empty_at is not None and urgency in _RESERVE:
            ready = max(ready, self._empty_at + _RESERVE[urgency] * self._seconds_per_event)
        return ready - time.monotonic()

    async def _turn(self, ticket: tuple[Urgency, int]) -> None:
        while True:
            delay = None if self._busy or ticket != min(self._waiting) else self.delay(ticket[0])
            if delay is not None and delay <= 0:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(delay):
                    await self._changed.wait()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
