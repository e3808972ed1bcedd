"""The use of one space's skills."""

from dataclasses import asdict, dataclass

from store.bound import Bound
from store.tables.procedures import skill_uses


@dataclass(frozen=True, slots=True)
class Use:
    watched_at: float | None = None  # Since when its use can be seen. Being restored starts this afresh.
    used_at: float | None = None
    uses: int = 0
    reported: int = 0  # An agent's own running count, as it was last read.


class Uses(Bound):
    async def all(self) -> dict[int, Use]:
        rows = await self._select(skill_uses)
        return {row.memory_id: Use(row.watched_at, row.used_at, row.uses, row.reported) for row in rows}

    async def put(self, memory_id: int, use: Use) -> None:
        if not await self._update(skill_uses, skill_uses.c.memory_id == memory_id, **asdict(use)):
            await self._insert(skill_uses, memory_id=memory_id, **asdict(use))
