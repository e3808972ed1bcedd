"""Someone at the terminal: shows them replies and progress, and reads their answers."""

import asyncio
import getpass
import sys
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import TextIO

from adapters.console.drawing import draw
from skills.board.progress import Meter
from skills.replies import Reply

SECONDS_BETWEEN_LINES = 10.0


class Screen:
    """A `skills.board.jobs.Watcher`. Progress goes to standard error, and what a job tells goes to `out`."""

    def __init__(self, prefix: str, out: TextIO, *, buttons: bool) -> None:
        self.prefix = prefix
        self.out = out
        self.buttons = buttons
        self._meter = Meter()
        self._stage = ""
        self._printed = 0.0
        self._live = False
        self.watched = False

    def progress(self, stage: str, done: float | None, counts: str) -> None:
        self.watched = True
        line = f"{stage}: {self._meter.read(stage, done, counts)}".replace("\n", "  ")
        if sys.stderr.isatty():
            # Wrapping is switched off for the line, so that a narrow window can still overwrite it.
            print(f"\r\x1b[?7l{line}\x1b[K\x1b[?7h", end="", file=sys.stderr, flush=True)
            self._live = True
        elif stage != self._stage or time.monotonic() - self._printed > SECONDS_BETWEEN_LINES:
            print(line, file=sys.stderr, flush=True)
            self._stage, self._printed = stage, time.monotonic()

    def tell(self, reply: Reply) -> None:
        self.show(reply, self.out, buttons=False)

    def show(self, reply: Reply, out: TextIO, *, buttons: bool | None = None) -> None:
        self.clear()
        if text := draw(reply, self.prefix, buttons=self.buttons if buttons is None else buttons):
            print(text, file=out, flush=True)

    def clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._live, self._stage = False, ""


def read_answer(question: str, secret: bool = False) -> str:
    """Raises EOFError when there is no more input."""
    if secret and sys.stdin.isatty():
        return getpass.getpass(question)
    print(question, end="", file=sys.stderr, flush=True)
    # Unbuffered: a thread that waits inside the buffer's lock would abort the interpreter at exit.
    if not (line := sys.stdin.buffer.raw.readline()):  # type: ignore[union-attr]
        raise EOFError
    return str(line.decode(sys.stdin.encoding, "replace")).rstrip("\r\n")


async def ask(question: str) -> str:
    answer = Future[str]()

    def read() -> None:
        with suppress(InvalidStateError):
            try:
                answer.set_result(read_answer(question))
            except (EOFError, OSError):
                answer.set_exception(EOFError())

    # A daemon thread, because the loop's own would keep Ctrl-C waiting for Enter.
    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(answer)
