"""The one way in which memories change, so that history, cards and whatever follows a memory keep in step."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from skills.core.app import App
from skills.core.hooks import MEMORY_FOLLOWERS
from skills.memory import cards
from store.database import SpaceTransaction
from store.records import Memory


class Editor:
    def __init__(self, app: App, space_tx: SpaceTransaction, by: str) -> None:
        self.app = app
        self.space_tx = space_tx
        self.by = by
        self.touched: set[int] = set()
        self.next_decision()

    def next_decision(self) -> None:
        """Changes from here on are undone together, and apart from those before."""
        self.batch = secrets.token_hex(8)

    async def add(self, memory: Memory, vector: tuple[str, bytes] | None = None) -> None:
        await self.space_tx.memories.add(memory, by=self.by, batch=self.batch, vector=vector)
        await self._tell(None, memory)

    async def change(self, memory: Memory, action: str, **values: Any) -> bool:
        """Change a memory. False if nothing differs, or if its status is no longer the one that was read."""
        values = {name: value for name, value in values.items() if getattr(memory, name) != value}
        if not values or not await self.space_tx.memories.update(
            memory, values, by=self.by, action=action, batch=self.batch
        ):
            return False
        self.touched.add(memory.id)
        await self._tell(memory, replace(memory, **values))
        return True

    async def erase(self, memory: Memory) -> None:
        """Delete the memory, and take back every message that showed it. Its source is left alone."""
        await self._tell(memory, None)
        await self.space_tx.posts.withdraw(post.id for post in await self.space_tx.posts.showing([memory.id]))
        await self.space_tx.memories.delete([memory.id])

    async def hide(self, memory: Memory) -> None:
        """Announce that a merge is about to fold this memory into its repeat. Its followers take it as erased."""
        await self._tell(memory, None)
        await self.space_tx.posts.withdraw(post.id for post in await self.space_tx.posts.cards([memory.id]))

    async def reveal(self, memory: Memory) -> None:
        """Announce that a folded memory is back, because the merge was undone."""
        await self._tell(None, memory)

    async def _tell(self, before: Memory | None, after: Memory | None) -> None:
        for follower in MEMORY_FOLLOWERS:
            await follower(self.app, self.space_tx, before, after)


@asynccontextmanager
async def editing(app: App, space_tx: SpaceTransaction, by: str, *, deal: bool = True) -> AsyncIterator[Editor]:
    """Change memories inside a write transaction. Afterwards cards are redrawn and, with `deal`, refilled."""
    editor = Editor(app, space_tx, by)
    yield editor
    if editor.touched:
        await cards.refresh(app, space_tx, editor.touched)
    if deal:
        await cards.deal(app, space_tx)
