"""Someone at the terminal: shows them replies and progress, and reads their answers."""

import getpass
import signal
import sys
import time
from contextlib import suppress
from typing import TextIO

from adapters.console.drawing import draw
from skills.core.progress import Meter
from skills.core.replies import Reply

SECONDS_BETWEEN_LINES = 10.0


class Screen:
    """A `skills.core.jobs.Watcher`. Progress goes to standard error, and what a job tells goes to `out`."""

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


def ask(question: str, secret: bool = False) -> str:
    """Raises EOFError when there is no more input, or when the process is told to stop meanwhile.

    It blocks the event loop, which has nothing else to do while the terminal waits for its one user.
    """
    handlers = {each: signal.signal(each, signal.default_int_handler) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        if sys.stdin.isatty() and secret:
            return getpass.getpass(question)
        if sys.stdin.isatty() and sys.stdout.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401  Gives input() line editing and history.
            return input(question)
        print(question, end="", file=sys.stderr, flush=True)
        return input()
    except KeyboardInterrupt:
        raise EOFError from None
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
