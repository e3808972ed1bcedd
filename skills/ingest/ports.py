"""What an import needs from outside."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from skills.chat import Upload
from skills.sources import Entry

# Everything in some named paths, given an account and a scratch folder, in the same order each time. It blocks.
Read = Callable[[Sequence[tuple[Path, str]], str | None, Path | None], Iterator[Entry]]


class Exports(Protocol):
    @property
    def read_all(self) -> Read:
        """A plain function, so that another process can be told to call it."""

    def is_reply(self, text: str, expected: bool = False) -> bool:
        """Whether a message is an assistant's list of memories."""

    def parse(self, text: str) -> list[Entry]:
        """Such a list. A Refusal says why it holds no memories."""

    def claude_code_folder(self) -> Path: ...


class UploadPage(Protocol):
    address: str  # Empty if the operator has given none.
    minutes: float
    trouble: str  # Why it is not listening.

    async def open(self) -> None:
        """Listen, if it does not yet."""

    async def link(self, owner: int, receive: Callable[[Upload], Awaitable[str]]) -> str | None:
        """A link for one file, which ends the owner's earlier one. None if it would lead nowhere."""
