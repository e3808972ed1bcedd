"""Shows replies and progress in the terminal, and reads typed answers."""

import getpass
import signal
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

from adapters.console.drawing import draw
from skills.core.progress import Meter
from skills.core.replies import Reply

if TYPE_CHECKING:
    from adapters.console.progress_bar import ProgressBar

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
        self._bar: ProgressBar | None = None
        self.watched = False

    def progress(self, stage: str, done: float | None, counts: str) -> None:
        self.watched = True
        if sys.stderr.isatty():
            from adapters.console.progress_bar import ProgressBar  # Loads rich.

            self._bar = self._bar or ProgressBar()
            self._bar.show(stage, done, counts)
            return
        line = f"{stage}: {self._meter.read(stage, done, counts)}".replace("\n", "  ")
        if stage != self._stage or time.monotonic() - self._printed > SECONDS_BETWEEN_LINES:
            print(line, file=sys.stderr, flush=True)
            self._stage, self._printed = stage, time.monotonic()

    def tell(self, reply: Reply) -> None:
        self.show(reply, self.out, buttons=False)

    def show(self, reply: Reply, out: TextIO, *, buttons: bool | None = None) -> None:
        self.clear()
        if text := draw(reply, self.prefix, buttons=self.buttons if buttons is None else buttons):
            print(text, file=out, flush=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.close()
        self._bar, self._stage = None, ""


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
