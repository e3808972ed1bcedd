"""Runs a blocking generator off the event loop.

A thread that parses holds the interpreter lock so much that buttons wait and database writes crawl, so anything large
gets a process of its own.
"""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tblib import Traceback

from skills.core.errors import Blocked

T = TypeVar("T")
Work = Callable[[], Generator[T, None, None]]

# multiprocessing.Process would load the whole command line again in the child, and hand it the terminal's Ctrl-C.
# With -P, a folder that the person happens to be in cannot stand in for a module.
_CHILD = ("-P", "-c", f"import sys; sys.path.append(sys.argv[1]); import {__name__} as child; child.serve()")


class _Failure(NamedTuple):
    error: Exception
    traceback: Traceback


async def in_thread(work: Work[T]) -> AsyncGenerator[T, None]:
    items = work()
    try:
        while (item := await asyncio.to_thread(next, items, None)) is not None:
            yield item
    finally:
        with suppress(ValueError):  # After a cancellation the thread may still be inside it.
            items.close()


async def in_process(work: Work[T], *, stand_back: bool = False) -> AsyncGenerator[T, None]:
    """`work`, what it yields and what it raises must all pickle. With `stand_back`, buttons get the cores first."""
    root, loop = Path(__file__).parents[2], asyncio.get_running_loop()
    ours, theirs = Pipe()
    with theirs:
        # In a process group of its own, Ctrl-C does not reach it. If this process dies, its next write ends it.
        child = await asyncio.create_subprocess_exec(
            sys.executable, *_CHILD, root, stdin=theirs.fileno(), stdout=asyncio.subprocess.DEVNULL, process_group=0
        )
    if stand_back:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, 10)
    thread = ThreadPoolExecutor(1)

    async def over_pipe(call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return await loop.run_in_executor(thread, call, *arguments)
        except (EOFError, OSError):
            raise Blocked(
                "reader_died", "The reader was stopped, probably for lack of memory. Free some, then retry."
            ) from None

    try:
        await over_pipe(ours.send, work)
        while (item := await over_pipe(ours.recv)) is not None:
            if isinstance(item, _Failure):
                raise item.error.with_traceback(item.traceback.as_traceback())
            yield item
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)  # child.kill() could reap it behind asyncio's back.
        thread.submit(ours.close)  # After a cancellation the thread may still be reading from it.
        thread.shutdown(wait=False)
        await child.wait()


def serve() -> None:
    """The child's side. It prints no error, because an error's message may quote someone."""
    parent = Connection(sys.stdin.fileno())
    gc.set_threshold(100_000)  # Parsed JSON has no cycles to collect.
    sys.setswitchinterval(0.001)  # The thread that reads ahead needs the interpreter often, and briefly.
    with suppress(EOFError, ConnectionError):
        try:
            for item in parent.recv()():
                parent.send(item)
            parent.send(None)
        except Exception as error:
            traceback = Traceback(error.__traceback__)
            try:
                parent.send(_Failure(error, traceback))
            except Exception:  # Not every library's error pickles.
                parent.send(_Failure(RuntimeError(type(error).__name__), traceback))
