"""The web page that takes files too large for chat."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from skills.core.chat import Upload


class UploadPage(Protocol):
    address: str  # Empty if the operator has given none.
    minutes: float
    trouble: str  # Why it is not listening.

    async def open(self) -> None:
        """Listen, if it does not yet."""

    async def link(self, owner: int, receive: Callable[[Upload], Awaitable[str]]) -> str | None:
        """A link for one file, which ends the owner's earlier one. None if it would lead nowhere."""
