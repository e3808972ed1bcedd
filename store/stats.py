"""What one space's statistics are drawn from."""

from sqlalchemy import func, select

from store.records import Kind
from store.search.filters import Filtering, Filters
from store.tables.history import conversations, messages
from store.tables.memory import evidence, memories


class Stats(Filtering):
    async def standing(self, now: float) -> list[tuple[float | None, Kind, str | None]]:
        """For each memory that holds now: when it was first said, its kind, and the source of its first quote."""
        # The sum keeps SQLite from walking all evidence in the order of its ids, once for each memory.
        first = select(func.min(evidence.c.id + 0)).where(self.mine(evidence, evidence.c.memory_id == memories.c.id))
        query = (
            select(memories.c.said_at, memories.c.kind, conversations.c.source)
            .outerjoin_from(memories, evidence, evidence.c.id == first.correlate(memories).scalar_subquery())
            .outerjoin(messages, messages.c.id == evidence.c.message_id)
            .outerjoin(conversations, conversations.c.id == messages.c.conversation_id)
            .where(self.mine(memories, *self.of_memories(Filters(), now)))
        )
        return [(said_at, Kind(kind), source) for said_at, kind, source in await self.connection.execute(query)]
