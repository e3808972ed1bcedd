"""The reads and the vectors behind recalling memories, for one space."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap

from sqlalchemy import select

from store.bound import Condition, chunks
from store.memories import VISIBLE
from store.records import Status
from store.search.filters import ENDED, Filtering, Filters
from store.search.keywords import keyword_index
from store.tables.memory import memories
from store.tables.recall import cues


@dataclass(frozen=True, slots=True)
class Cue:
    """A memory as ranking sees it, without its text."""

    memory_id: int
    project: str | None
    said_at: float | None
    copy_of: int | None
    vector: bytes | None


class Cues(Filtering):
    def _made_by(self, model: str | None) -> Condition:
        return self.mine(cues, cues.c.memory_id == memories.c.id, cues.c.model == (model or ""))

    async def all(self, model: str | None, filters: Filters, now: float) -> list[Cue]:
        query = (
            select(*memories.c["id", "project", "said_at", "copy_of"], cues.c.vector)
            .outerjoin(cues, self._made_by(model))
            .where(self.mine(memories, *self.of_memories(filters, now)))
        )
        return list(starmap(Cue, (await self.connection.execute(query)).all()))

    async def with_words(self, terms: Sequence[str], limit: int, filters: Filters, now: float) -> dict[int, float]:
        index = keyword_index(self.connection, self.space_id, memories)
        among = select(memories.c.id).where(self.mine(memories, *self.of_memories(filters, now)))
        return await index.search(terms, limit, among)

    async def lacking(self, model: str, limit: int, *, pending: bool) -> list[int]:
        """Memories that could be recalled, or that wait for review, but have no cue by this model."""
        recallable = memories.c.status.in_([Status.ACTIVE, *ENDED] + ([Status.PENDING] if pending else []))
        uncued = ~select(cues.c.id).where(self._made_by(model)).exists()
        query = select(memories.c.id).where(self.mine(memories, VISIBLE, recallable, uncued))
        return list(await self.connection.scalars(query.limit(limit)))

    async def plain_vectors(self, model: str, ids: Sequence[int]) -> dict[int, bytes]:
        """The vectors of these memories' own words."""
        chosen = self.mine(memories, memories.c.id.in_(ids), memories.c.vector_model == model)
        rows = await self.connection.execute(select(*memories.c["id", "vector"]).where(chosen))
        return {row.id: row.vector for row in rows}

    async def put(self, model: str, made: Mapping[int, tuple[bytes, bytes]]) -> None:
        """Store each memory's vector and facets."""
        await self.drop(made)
        rows = [{"memory_id": key, "vector": vector, "facets": facets} for key, (vector, facets) in made.items()]
        await self._insert_new(cues, [row | {"model": model} for row in rows])

    async def facets(self, model: str, memory_ids: Sequence[int]) -> dict[int, bytes]:
        rows = await self._select(cues, cues.c.memory_id.in_(memory_ids), cues.c.model == model)
        return {row.memory_id: row.facets for row in rows}

    async def drop(self, memory_ids: Iterable[int]) -> None:
        for some in chunks(memory_ids):
            await self._delete(cues, cues.c.memory_id.in_(some))

    async def clear(self) -> None:
        """Delete the cues, because quotes or titles have changed. They are made again as they are needed."""
        await self._delete(cues)
