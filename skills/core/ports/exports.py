"""The port to the readers of exports, and what they hand to the import."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal, Protocol

from skills.core.errors import Refusal
from skills.core.ports.saved import Saved
from store.records import Conversation

_MOST_NAMES = 20


class Outcome(StrEnum):
    """Every conversation that is found ends in exactly one of these."""

    IMPORTED = "imported"
    UNCHANGED = "unchanged"
    EMPTY = "empty"
    OPTED_OUT = "opted_out"
    FAILED = "failed"


@dataclass(slots=True)
class Found:
    """A conversation with clean text, and how many characters of harness and tool text were left out of it."""

    conversation: Conversation
    noise: int = 0
    unplaced: int = 0  # Messages whose words stand under an unknown role or type, and were left out too.


@dataclass(slots=True)
class Skipped:
    outcome: Outcome
    source: str
    key: str
    reason: str  # Never holds the conversation's own words.


@dataclass(slots=True)
class Remark:
    """Something to tell the person in private, such as which zips to fetch."""

    text: str


@dataclass(slots=True)
class Unread:
    """The files of a folder or archive that might hold chats, and that no reader took."""

    names: list[str]

    def __str__(self) -> str:
        shown, more = self.names[:_MOST_NAMES], len(self.names) - _MOST_NAMES
        listed = ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")
        return f"I did not read {listed}. If one holds chats or notes, import it on its own."


@dataclass(slots=True)
class Progress:
    done: float  # From 0 to 1, by bytes read.


Entry = Found | Skipped | Remark | Unread | Progress | Saved
# "notes" can be imported, but may as well be a file that one person means for another.
Likeness = Literal["export", "notes", "other"]


@dataclass(frozen=True, slots=True)
class Account:
    key: str
    name: str  # As the export names its member, else the key.
    conversations: int


class WhichAccount(Refusal):
    """A Team export or a shared Hermes holds several people's chats. Read it again with the key of one of `choices`."""

    def __init__(self, choices: list[Account]) -> None:
        super().__init__(choices)
        self.choices = choices

    def __str__(self) -> str:
        listed = "; ".join(each.key if each.name == each.key else f"{each.name}: {each.key}" for each in self.choices)
        return (
            "This holds several people's chats, and I only take your own. "
            f"Import it again with --account and one of these. {listed}"
        )


@dataclass(frozen=True, slots=True)
class Source:
    """What `guide` and the manual say of something that can be imported."""

    name: str
    title: str
    how: str  # To get the export.
    taken: str
    left_out: str
    met: str = "No"  # Which real files the reader is tested on.
    also: tuple[str, ...] = ()  # What else people call it, such as its maker.


def source_named(text: str, sources: Sequence[Source]) -> str:
    """The first of the sources that a text names, however that is spaced. "Claude Code" does not name Claude."""
    names = {_bare(name): each.name for each in sources for name in (each.name, each.title, *each.also)}
    spellings = "|".join("[ -]?".join(name) for name in sorted(names, key=len, reverse=True))
    named = {names[_bare(each)] for each in re.findall(rf"\b(?:{spellings})\b", text.lower())}
    return next((each.name for each in sources if each.name in named), "")


def _bare(name: str) -> str:
    return re.sub(r"\W", "", name.lower())


# Everything in some named paths, given an account and a scratch folder, in the same order each time. It blocks.
Read = Callable[[Sequence[tuple[Path, str]], str | None, Path | None], Iterator[Entry]]


class Exports(Protocol):
    @property
    def SOURCES(self) -> Sequence[Source]: ...

    @property
    def read_all(self) -> Read:
        """A plain function, so that another process can be told to call it."""

    def likeness(self, path: Path, name: str) -> Likeness:
        """What a file is, by its content. It blocks."""

    def named_like_export(self, name: str) -> bool:
        """Whether a vendor gives its exports such a name."""

    def is_reply(self, text: str, expected: bool = False) -> bool:
        """Whether a message is an assistant's list of memories."""

    def parse(self, text: str) -> list[Entry]:
        """Such a list. A Refusal says why it holds no memories."""

    def claude_code_folder(self) -> Path: ...
