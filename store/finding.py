"""The reads behind recall and search, for one space."""

from collections.abc import Sequence

from sqlalchemy import select

from store.filters import Filtering, Filters
from store.keywords import keyword_index
from store.tables.history import conversations, messages
from store.tables.memory import memories


class Finder(Filtering):
    async def messages_with(self, terms: Sequence[str], limit: int, filters: Filters) -> list[tuple[int, float]]:
        visible = conversations.c.folded_into.is_(None)
        inside = select(conversations.c.id).where(
            conversations.c.id == messages.c.conversation_id, visible, *self.of_messages(filters)
        )
        return await keyword_index(self.connection, self.space_id, messages).search(terms, limit, inside.exists())

    async def memories_with(
        self, terms: Sequence[str], limit: int, filters: Filters, now: float
    ) -> list[tuple[int, float]]:
        return await keyword_index(self.connection, self.space_id, memories).search(
            terms, limit, *self.of_memories(filters, now)
        )
