"""Showing a long list a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

from pydantic import Field

from skills.core.commands import Arguments
from skills.core.context import Visit
from skills.core.replies import Button, Reply

PAGE = 10
T = TypeVar("T")
# A paged command declares `page: PageNumber = None`.
PageNumber = Annotated[int | None, Field(ge=1, description="Which page.")]


@dataclass(frozen=True)
class Page:
    asked: int | None
    number: int
    start: int
    end: int
    total: int

    @classmethod
    def of(cls, ctx: Visit, asked: int | None, total: int, size: int = PAGE, *, whole: bool = True) -> "Page":
        """The page that was asked for. With `whole`, the terminal gets the whole list unless it asks for a page.

        A page past the end is the last one, as the list may have shrunk since its button was drawn.
        """
        if whole and ctx.local and asked is None:
            return cls(asked, 1, 0, total, total)
        number = min(asked or 1, max(1, -(-total // size)))
        return cls(asked, number, (number - 1) * size, min(number * size, total), total)

    def cut(self, everything: Sequence[T]) -> Sequence[T]:
        return everything[self.start : self.end]

    def around(self, reply: Reply, command: str, args: Arguments) -> Reply:
        """Add the range to the title, and Back and Next buttons that turn the page in place."""
        turns = []
        if self.start > 0:
            turns.append(("Back", self.number - 1))
        if self.end < self.total:
            turns.append(("Next", self.number + 1))
        buttons = tuple(Button(label, command, args.model_dump() | {"page": to}) for label, to in turns)
        title = f"{reply.title} ({self.start + 1:,} to {self.end:,})" if turns else reply.title
        return replace(reply, title=title, buttons=reply.buttons + buttons, replaces=self.asked is not None)
