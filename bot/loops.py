"""Background loops that run after each commit or on a timer, and go on after a fault."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from skills.core.errors import log_fault
from store.database import Database

log = logging.getLogger(__name__)
# Other processes write to the database too, and their commits wake nobody here.
POLL_SECONDS = 1.0
PAUSE_AFTER_FAULT = 5.0


async def on_each_commit(db: Database, name: str, turn: Callable[[], Awaitable[object]]) -> None:
    """Call `turn` after commits, and every so often, until cancelled."""
    committed = asyncio.Event()
    db.after_commit.append(committed.set)
    try:
        while True:
            committed.clear()
            if not await run_logging_faults(name, turn):
                await asyncio.sleep(PAUSE_AFTER_FAULT)
            # A busy import commits all the time, and looking after each one would only slow it.
            await asyncio.sleep(0.05)
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await committed.wait()
    finally:
        db.after_commit.remove(committed.set)


async def every(seconds: float, name: str, turn: Callable[[], Awaitable[object]]) -> None:
    while True:
        await run_logging_faults(name, turn)
        await asyncio.sleep(seconds)


async def run_logging_faults(name: str, turn: Callable[[], Awaitable[object]]) -> bool:
    """Whether it ran without a fault."""
    try:
        await turn()
    except Exception as error:
        log_fault(log, name, error)
        return False
    return True
