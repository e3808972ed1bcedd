"""The history of all of one space's memories at once."""

from collections.abc import Iterable

from sqlalchemy import func, select

from store.bound import Bound
from store.memories import VISIBLE
from store.records import Change
from store.tables.memory import changes, memories


class Journal(Bound):
    async def newest(self, limit: int | None, *, leaving_out: Iterable[str], memory_id: int | None) -> list[Change]:
        query = (
            select(*changes.c["id", "memory_id", "batch", "at", "by", "action", "before", "after"])
            .join(memories, memories.c.id == changes.c.memory_id)
            .where(self.mine(changes, VISIBLE, changes.c.action.not_in(leaving_out)))
            .where(*([changes.c.memory_id == memory_id] if memory_id else []))
        )
        return [Change(*row) for row in await self.connection.execute(query.order_by(changes.c.id.desc()).limit(limit))]

    async def last(self, *actions: str) -> dict[int, float]:
        """When one of these was last done to each memory."""
        query = select(changes.c.memory_id, func.max(changes.c.at)).where(
            self.mine(changes, changes.c.action.in_(actions))
        )
        return {row[0]: row[1] for row in await self.connection.execute(query.group_by(changes.c.memory_id))}
