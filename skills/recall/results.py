"""What recall and search give back, and its JSON."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from skills.memory.showing import limits, memory_json
from skills.text.strings import day, squeeze
from store.records import Conversation, Memory, Message

T = TypeVar("T")


@dataclass(frozen=True)
class MemoryHit:
    memory: Memory
    score: float
    shared: bool = False  # It is the household's, so its id means nothing in the asker's space.
    close: bool = True  # False for what is only the nearest there is. Never act on such a hit unseen.

    def json(self) -> dict[str, Any]:
        marks = {"limits": limits(self.memory), "shared": self.shared, "close": self.close}
        return memory_json(self.memory) | marks


@dataclass(frozen=True)
class Superseded:
    """A memory that was found in a passage, and has since given way."""

    memory: Memory
    now: Memory | None  # The last in the line of those that replaced it, if that one still holds.


@dataclass(frozen=True)
class MessageHit:
    conversation: Conversation  # Without its messages.
    message: Message
    span: tuple[int, int]  # The part of the message that fits best.
    score: float
    close: bool = True
    superseded: Superseded | None = None

    @property
    def quote(self) -> str:
        start, end = self.span
        before, after = "…" if start else "", "…" if end < len(self.message.text) else ""
        return before + squeeze(self.message.text[start:end]) + after

    @property
    def said_at(self) -> float | None:
        return self.conversation.started_at if self.message.said_at is None else self.message.said_at

    def json(self) -> dict[str, Any]:
        gone = self.superseded
        return {
            "conversation": self.conversation.key,
            "title": self.conversation.title,
            "date": day(self.said_at),
            "author": self.message.author,
            "text": self.message.text,
            "url": self.conversation.url,
            "source": self.conversation.source,
            "message": self.message.id,
            "quote": self.quote,
            "close": self.close,
            # Agents get this too, so it has none of the memory's words.
            "superseded": gone and {"memory": gone.memory.id, "date": day(gone.memory.ended_at)},
        }


@dataclass(frozen=True)
class Found(Generic[T]):
    hits: list[T] = field(default_factory=list)  # Best first.
    caveat: str = ""  # A sentence for the person, when meaning could not be used on everything.
