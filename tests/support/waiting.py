import asyncio
import inspect
import time


async def until(condition, seconds=120):
    """The first true value of `condition`, which may be a coroutine function."""
    deadline = time.monotonic() + seconds
    while not (value := await result if inspect.isawaitable(result := condition()) else result):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.05)
    return value
