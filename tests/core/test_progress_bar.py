import io
import sys

from adapters.console.screen import Screen
from skills.core.replies import Reply


class Tty(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_bar_that_is_wiped_before_the_reply(monkeypatch):
    monkeypatch.setattr(sys, "stderr", tty := Tty())
    monkeypatch.setenv("TERM", "xterm")
    screen = Screen("/", tty, buttons=False)
    screen.progress("Waiting", None, "")
    screen.progress("Reading", 0.5, "[red]3 found")
    screen.tell(Reply("Done."))
    drawn, _, after = tty.getvalue().rpartition("\x1b[2K")
    assert all(each in drawn for each in ("Reading", "50%", "[red]3 found"))
    assert after == "Done.\n"
