"""Finding the messages whose sentences lie nearest to a vector, in one space."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import JSON, Engine, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Condition, Record
from store.search.filters import SAID_AT, Filtering, Filters
from store.search.postgres_nearest import PgVectorIndex
from store.tables.history import conversations, messages, sentence_vectors

IDLE_SECONDS = 300.0
MOST_BYTES = 48 << 20  # For all spaces together: about 700,000 sentences.
ROWS_AT_ONCE = 4000


class VectorIndex(Protocol):
    async def nearest(self, model: str, vector: bytes, limit: int, filters: Filters) -> list[int]:
        """Ids of the messages with a sentence nearest to this packed vector, in any order.

        It may be rough, and may return some that the filters rule out: the caller reads and scores each one.
        """


def vector_index(connection: AsyncConnection, space_id: int) -> VectorIndex:
    return (PgVectorIndex if connection.dialect.name == "postgresql" else SignIndex)(connection, space_id)


@dataclass(frozen=True)
class _Signs:
    """The signs of sentence vectors, a row for each sentence."""

    bits: NDArray[np.uint64]  # Whether each dimension is positive: an eighth of the stored size.
    message: NDArray[np.int64]
    conversation: NDArray[np.int64]
    said_at: NDArray[np.float32]  # Right to a couple of minutes.


@dataclass
class _Shelf:
    model: str
    parts: list[_Signs] = field(default_factory=list)
    seen: tuple[int, int, int] = (0, 0, 0)  # The count, sum and greatest of the ids of the rows that were read.
    used: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    timer: asyncio.TimerHandle | None = None

    @property
    def size(self) -> int:
        return sum(array.nbytes for part in self.parts for array in vars(part).values())


_SHELVES: WeakKeyDictionary[Engine, dict[int, _Shelf]] = WeakKeyDictionary()


def shelves(engine: Engine) -> dict[int, _Shelf]:
    """What is held in memory for one database, by space."""
    return _SHELVES.setdefault(engine, {})


def _bits(packed: bytes, width: int) -> NDArray[np.uint64]:
    signs = np.packbits(np.frombuffer(packed, np.int8).reshape(-1, width) > 0, axis=1)
    return np.pad(signs, ((0, 0), (0, -signs.shape[1] % 8))).view(np.uint64)


def _signs(rows: list[Record], width: int) -> _Signs:
    ids, chats, times, packed = zip(*rows, strict=True)
    counts = [len(each) // width for each in packed]
    said_at = np.array(times, np.float32)  # None becomes NaN, which no date filter passes.
    return _Signs(
        _bits(b"".join(packed), width), np.repeat(ids, counts), np.repeat(chats, counts), said_at.repeat(counts)
    )


def _scan(parts: list[_Signs], vector: bytes, limit: int, filters: Filters, chats: list[int] | None) -> list[int]:
    wanted = _bits(vector, len(vector))
    distances, owners, chosen = [], [], np.array(chats or [], np.int64)
    for part in parts:
        allowed = np.ones(len(part.message), bool) if chats is None else np.isin(part.conversation, chosen)
        if filters.since is not None:
            allowed &= part.said_at >= np.float32(filters.since)
        if filters.before is not None:
            allowed &= part.said_at <= np.float32(filters.before)
        distances.append(np.bitwise_count(part.bits ^ wanted).sum(axis=1, dtype=np.uint16)[allowed])
        owners.append(part.message[allowed])
    ranked = np.concatenate(owners)[np.argsort(np.concatenate(distances), kind="stable")[: 8 * limit]]
    return list(dict.fromkeys(ranked.tolist()))[:limit]


class SignIndex(Filtering):
    """Keeps the sign of each dimension in memory, and checks at each use that the table has not changed.

    Ids are never used twice and rows never change in place, so their count and sum show what any process has done.
    """

    async def nearest(self, model: str, vector: bytes, limit: int, filters: Filters) -> list[int]:
        if filters.kind:
            # Few messages are evidence, so all of them are worth scoring.
            return list(await self.connection.scalars(self.passing(filters)))
        chats = None
        if conditions := self.of_conversations(filters):
            chosen = select(func.json_group_array(conversations.c.id, type_=JSON))
            chats = await self.connection.scalar(chosen.where(self.mine(conversations, *conditions)))
        parts = await self._current(model, len(vector))
        return await asyncio.to_thread(_scan, parts, vector, limit, filters, chats) if parts else []

    async def _current(self, model: str, width: int) -> list[_Signs]:
        held = shelves(self.connection.sync_engine)
        shelf = held.setdefault(self.space_id, _Shelf(model))
        async with shelf.lock:
            stored = await self._summary()
            if (shelf.model, shelf.seen) != (model, stored):
                last = shelf.seen[2]
                grown = shelf.model == model and shelf.seen == await self._summary(sentence_vectors.c.id <= last)
                # Searches during an import each add a small part, so now and then it is all read afresh.
                grown &= len(shelf.parts) < 50 + stored[0] // ROWS_AT_ONCE
                fresh = await self._load(model, width, last if grown else 0)
                shelf.model, shelf.seen, shelf.parts = model, stored, (shelf.parts if grown else []) + fresh
            shelf.used = time.monotonic()
            if shelf.timer:
                shelf.timer.cancel()
            shelf.timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, held.pop, self.space_id, None)
            while sum(each.size for each in held.values()) > MOST_BYTES:
                del held[min(held, key=lambda space_id: held[space_id].used)]
            return shelf.parts

    async def _summary(self, *conditions: Condition) -> tuple[int, int, int]:
        key = sentence_vectors.c.id
        query = select(func.count(), func.sum(key), func.max(key)).where(self.mine(sentence_vectors, *conditions))
        number, total, last = (await self.connection.execute(query)).one()
        return number, int(total or 0), last or 0

    async def _load(self, model: str, width: int, after: int) -> list[_Signs]:
        query = (
            select(messages.c.id, messages.c.conversation_id, SAID_AT, sentence_vectors.c.vectors)
            .join_from(sentence_vectors, messages, messages.c.id == sentence_vectors.c.message_id)
            .join(conversations, conversations.c.id == messages.c.conversation_id)
            .where(self.mine(sentence_vectors, sentence_vectors.c.id > after, sentence_vectors.c.model == model))
        )
        async with self.connection.stream(query) as rows:
            return [_signs(list(some), width) async for some in rows.partitions(ROWS_AT_ONCE)]
