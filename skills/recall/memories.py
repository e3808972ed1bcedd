"""Recalling memories."""

import time

from skills.app import App
from skills.recall.results import Found, MemoryHit
from store.filters import Filters
from store.finding import Finder
from store.words import terms


async def recall_memories(
    app: App,
    space_id: int,
    query: str,
    filters: Filters | None = None,
    *,
    limit: int = 5,
    shared: bool = True,
    today: float | None = None,
) -> Found[MemoryHit]:
    async with app.db.reading(space_id) as own:
        scores = dict(
            await Finder(own.tx.connection, space_id).memories_with(
                terms(query), limit, filters or Filters(), time.time()
            )
        )
        return Found([MemoryHit(each, scores[each.id]) for each in await own.memories.some(scores)])
