"""Runs a blocking generator off the event loop.

A thread that parses holds the interpreter lock so much that buttons wait and database writes crawl, so anything large
gets a process of its own.
"""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from skills.core.errors import Blocked

T = TypeVar("T")
Work = Callable[[], Generator[T, None, None]]

_AHEAD = 2 << 20
# With -P, a folder that the person happens to be in cannot stand in for a module.
_CHILD = ("-P", "-c", f"import sys; sys.path.append(sys.argv[1]); import {__name__} as child; child.serve()")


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
    pipe = asyncio.subprocess.PIPE
    root = Path(__file__).parents[2]
    # In a process group of its own, Ctrl-C does not reach it. If this process dies, its next write ends it.
    child = await asyncio.create_subprocess_exec(
        sys.executable, *_CHILD, root, stdin=pipe, stdout=pipe, limit=_AHEAD, process_group=0
    )
    assert child.stdin
    assert child.stdout
    if stand_back:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, 10)
    try:
        child.stdin.write(pickle.dumps(work))
        child.stdin.close()
        while length := int.from_bytes(await child.stdout.readexactly(8)):
            item = pickle.loads(await child.stdout.readexactly(length))
            if isinstance(item, Exception):
                raise item
            yield item
    except asyncio.IncompleteReadError:
        raise Blocked(
            "reader_died", "The reader was stopped, probably for lack of memory. Free some, then retry."
        ) from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)  # child.kill() could reap it behind asyncio's back.
        await child.stdout.read()
        await child.wait()


def serve() -> None:
    def send(item: Any) -> None:
        data = b"" if item is None else pickle.dumps(item)
        out.write(len(data).to_bytes(8))
        out.write(data)
        out.flush()

    out, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        try:
            for item in pickle.load(sys.stdin.buffer)():
                send(item)
        except Exception as error:
            send(error)
        send(None)
    except BrokenPipeError:
        os._exit(0)
