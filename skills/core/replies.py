"""Neutral replies. Every string in one is plain text, which adapters escape and draw in their own way."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

SHORTCUT = "do-"  # It cannot begin a bound token, which is hexadecimal.
_MENTION = re.compile("\x02([^\x02\x03]*)\x03")


def cmd(words: str) -> str:
    """Mention a command inside a sentence, so that each platform can spell it: /review, !review.

    The marks are control characters, which are removed from all text that comes in.
    """
    return f"\x02{words}\x03"


def spell(text: str, plain: Callable[[str], str], command: Callable[[str], str]) -> str:
    """Draw `text`, passing its prose through `plain` and its command mentions through `command`."""
    return "".join((command if index % 2 else plain)(part) for index, part in enumerate(_MENTION.split(text)))


@dataclass(frozen=True)
class Button:
    """A command with its arguments filled in. The host binds it to its owner and gives it a token."""

    label: str
    command: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    style: Literal["yes", "no", "plain"] = "plain"
    opens_form: bool = False  # Pressed bare it answers with a Prompt; pressed with the form's values it acts.
    token: str = ""  # At most 32 URL-safe characters. It is all that an adapter sends back.
    # In a checklist, where the platform has menus:
    tick: str = ""  # The words of a box that presses this button when it is changed.
    ticked: bool = False
    opens_item: bool = False  # It shows its entry in full.


def shortcut(label: str, command: str) -> Button:
    """A button that runs a command without arguments as whoever presses it, and so needs no profile."""
    return Button(label, command, token=SHORTCUT + command)


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    value: str = ""
    choices: tuple[str, ...] = ()
    required: bool = True
    secret: bool = False  # Not echoed, where the platform can help it.


@dataclass(frozen=True)
class Prompt:
    """A form. Its values go back with the token of the button that opened it; the first input is the main one."""

    title: str
    inputs: tuple[Input, ...]


@dataclass(frozen=True)
class Quote:
    text: str  # Empty where it would only repeat what is shown. Its source is still drawn.
    caption: str = ""  # Its date and conversation.
    url: str | None = None


@dataclass(frozen=True)
class Item:
    """One entry of a list. Adapters number the entries from 1 when any has buttons."""

    text: str
    note: str = ""
    quotes: tuple[Quote, ...] = ()
    buttons: tuple[Button, ...] = ()
    heading: str = ""  # It opens a group: drawn above this entry, and not numbered.
    struck: bool = False  # It has been turned down.


@dataclass(frozen=True)
class Reply:
    """Drawn in this order: title, text, verbatim, quotes, facts, items, link, note, files, buttons."""

    text: str = ""
    title: str = ""
    verbatim: str = ""  # For copying: shown in a code block, or as a file when it is too long.
    quotes: tuple[Quote, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    items: tuple[Item, ...] = ()
    # With these words, which ask for the ticks, the items are a checklist: a line each, and always one message.
    checklist: str = ""
    link: str | None = None
    note: str = ""  # Small print.
    files: tuple[Path, ...] = ()
    buttons: tuple[Button, ...] = ()
    form: Prompt | None = None
    private: bool = True  # Only its owner may read it. False is for counts and help.
    ephemeral: bool = False  # Where the platform can, show it without keeping it, even in a direct message.
    replaces: bool = False  # It takes the place of the message whose button was pressed.
    refused: bool = False
    question: bool = False  # Nothing is done until a button is pressed; the first one means "go on".
    task: int | None = None  # The task that was started, which the command line waits for.
    retells: tuple[str, ...] = ()  # Memories' texts that it shows in other words, so that forgetting still finds it.
    data: Any = None  # The answer as JSON, for the command line.
