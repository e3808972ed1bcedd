"""The writes that wait for approval in a Hermes home. The methods of a Queue block."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Edit:
    """One entry of a memory file, or one whole file of a skill. None is its absence."""

    file: str  # A memory file's name, or a path from the home.
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Write:
    """What Hermes asks to do, and what that would come to in the files as they are now."""

    id: str  # Hermes's own.
    record: tuple[str, ...]  # Its path from the home.
    made_at: float = 0.0
    request: str = ""  # A checksum, which is the same when Hermes asks for the same again.
    words: tuple[str, ...] = ()  # Every text in it.
    summary: str = ""
    skills: tuple[str, ...] = ()  # The names of those that it changes.
    target: str = ""  # Or the memory file that it changes,
    additions: tuple[str, ...] = ()  # the entries, if it only adds,
    entries: tuple[str, ...] = ()  # and all that the file would then hold.
    edits: tuple[Edit, ...] = ()
    fault: str = ""  # Why it cannot be applied. It quotes nothing.


class Queue(Protocol):
    def stamp(self) -> str:
        """A checksum that changes when a write comes or goes, and is empty when none waits. It opens no file."""

    def writes(self) -> list[Write]:
        """Oldest first."""

    def apply(self, write: Write) -> None:
        """Make its edits, and take it out. Read it and apply it under one hold of the memory locks."""

    def remove(self, write: Write, *, but: Sequence[str] = ()) -> None:
        """Take it out, or all of it `but` some of its additions."""
