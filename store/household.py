"""The household's copies of memories that members chose to share."""

from sqlalchemy import select

from store.bound import Bound
from store.tables.memory import memories


class Copies(Bound):
    """Bound to the household's space."""

    async def originals(self) -> dict[int, int]:
        """The id of each copy, by the id of the private memory that it copies."""
        query = select(memories.c.copy_of, memories.c.id).where(self.mine(memories, memories.c.copy_of.is_not(None)))
        return {row.copy_of: row.id for row in await self.connection.execute(query)}

    async def mark(self, copy_id: int, original_id: int) -> None:
        await self._update(memories, memories.c.id == copy_id, copy_of=original_id)

    async def name_projects(self) -> bool:
        query = select(memories.c.id).where(self.mine(memories, memories.c.project.is_not(None))).limit(1)
        return (await self.connection.execute(query)).first() is not None

    async def drop_projects(self) -> None:
        await self._update(memories, memories.c.project.is_not(None), project=None)
