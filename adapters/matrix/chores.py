"""Background tasks, and retrying them while the homeserver is down."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import TypeVar

from adapters.retrying import while_unavailable
from skills.core.chat import Undeliverable

log = logging.getLogger(__name__)
T = TypeVar("T")


async def with_retries(action: Callable[[], Awaitable[T]]) -> T:
    """Try until the homeserver is available."""
    async for attempt in while_unavailable("Matrix", 0.5, 30, as_told=True):
        with attempt:
            result = await action()
    return result


async def logging_errors(action: Callable[[], Awaitable[object]]) -> None:
    """One message that cannot be handled must not stop the rest."""
    try:
        await action()
    except Undeliverable as error:
        log.warning("Matrix: %s", error)
    except Exception as error:
        # An exception's own words may quote a message.
        log.error("Matrix: %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


class Chores:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._last: dict[str, asyncio.Task[None]] = {}

    def start(self, action: Callable[[], Awaitable[object]], lane: str | None = None) -> None:
        """Chores of one lane run in order, one at a time."""
        before = self._last.get(lane) if lane else None

        async def run() -> None:
            try:
                if before:
                    await asyncio.wait([before])
                await logging_errors(action)
            finally:
                if lane and self._last.get(lane) is task:
                    del self._last[lane]

        task = asyncio.create_task(run())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if lane:
            self._last[lane] = task

    async def __aenter__(self) -> "Chores":
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
