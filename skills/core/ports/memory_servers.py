"""What is needed of a memory server. Each call raises Unavailable for trouble that passes, and Blocked for the rest."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from store.records import Kind

Sort = Literal["honcho", "hindsight", "mem0", "supermemory", "openviking", "holographic", "ladybug"]
IN_A_FILE = ("holographic", "ladybug")  # The file is the namespace.
MARK = "hearthkeep"  # On everything that is pushed, wherever a server has a place for it.


@dataclass(frozen=True)
class Target:
    kind: str
    address: str
    namespace: str
    key: str = field(default="", repr=False)


@dataclass(frozen=True)
class Fact:
    name: str  # The same for the same text, for a server that lets the caller choose the id.
    text: str
    kind: Kind
    said_at: float | None


@dataclass(frozen=True)
class Entry:
    id: str  # As `add` returns it, if we pushed it.
    text: str
    said_at: float | None = None
    ours: bool | None = None  # Whether it has our mark or comes of something that has. None where there is no mark.


@dataclass(frozen=True)
class Page:
    entries: list[Entry]
    capped: bool = False  # The server may hold more, and has no way to give it.


class Declined(Exception):
    """The server will not take this one fact. It may take others."""


class MemoryServer(Protocol):
    named: bool  # Whether a fact's name is its id there.

    async def prepare(self) -> None:
        """Make the namespace, if it is missing."""

    async def add(self, fact: Fact) -> str:
        """Store a fact, and return its id on the server. Raises Declined."""

    async def remove(self, remote_id: str) -> None:
        """Delete an entry. One that is gone already is no failure."""

    async def has(self, remote_id: str) -> bool: ...

    def pages(self) -> AsyncIterator[Page]:
        """All that stands in the namespace, which need not exist yet."""


class MemoryServers(Protocol):
    def open(self, target: Target) -> AbstractAsyncContextManager[MemoryServer]: ...
