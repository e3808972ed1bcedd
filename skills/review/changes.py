"""The one way in which memories change, so that history, cards and whatever follows a memory keep in step."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from skills.app import App
from skills.review import cards
from store.database import Own
from store.records import Memory

Follower = Callable[[App, Own, Memory | None, Memory | None], Awaitable[None]]
_FOLLOWERS: list[Follower] = []


def follows_memories(follower: Follower) -> Follower:
    """Be called, in the same transaction, with each memory before and after a change.

    Before is None for a new memory, and after is None for one about to be erased. It runs for every memory of an
    import, so it must return at once when the change is none of its business.
    """
    _FOLLOWERS.append(follower)
    return follower


class Editor:
    def __init__(self, app: App, own: Own, by: str) -> None:
        self.app = app
        self.own = own
        self.by = by
        self.touched: set[int] = set()
        self.next_decision()

    def next_decision(self) -> None:
        """Changes from here on are undone together, and apart from those before."""
        self.batch = secrets.token_hex(8)

    async def add(self, memory: Memory, vector: tuple[str, bytes] | None = None) -> None:
        await self.own.memories.add(memory, by=self.by, batch=self.batch, vector=vector)
        await self._tell(None, memory)

    async def change(self, memory: Memory, action: str, **values: Any) -> bool:
        """False if nothing differs, or if the memory's status is no longer the one that was read."""
        values = {name: value for name, value in values.items() if getattr(memory, name) != value}
        if not values or not await self.own.memories.update(
            memory, values, by=self.by, action=action, batch=self.batch
        ):
            return False
        self.touched.add(memory.id)
        await self._tell(memory, replace(memory, **values))
        return True

    async def erase(self, memory: Memory) -> None:
        """Delete the memory, and take back every message that showed it. Its source is left alone."""
        await self._tell(memory, None)
        await self.own.posts.withdraw(post.id for post in await self.own.posts.showing([memory.id]))
        await self.own.memories.delete([memory.id])

    async def hide(self, memory: Memory) -> None:
        """A merge is about to fold it into its repeat. To whatever follows it, that is as good as erased."""
        await self._tell(memory, None)
        await self.own.posts.withdraw(post.id for post in await self.own.posts.cards([memory.id]))

    async def reveal(self, memory: Memory) -> None:
        """It is back, because the merge was undone."""
        await self._tell(None, memory)

    async def _tell(self, before: Memory | None, after: Memory | None) -> None:
        for follower in _FOLLOWERS:
            await follower(self.app, self.own, before, after)


@asynccontextmanager
async def editing(app: App, own: Own, by: str, *, deal: bool = True) -> AsyncIterator[Editor]:
    """Change memories inside a write transaction. Afterwards cards are redrawn and, with `deal`, refilled."""
    editor = Editor(app, own, by)
    yield editor
    if editor.touched:
        await cards.refresh(app, own, editor.touched)
    if deal:
        await cards.deal(app, own)
