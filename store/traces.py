"""Every place in one space where a person's words can be, including rows that a merge has put out of sight."""

from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import JSON, select

from store.bound import Bound, chunks
from store.memories import Memories
from store.records import Memory
from store.search.keywords import keyword_index
from store.tables import metadata
from store.tables.base import PRIVATE
from store.tables.history import conversations, messages, sentence_vectors
from store.tables.memory import evidence, memories
from store.tables.recall import cues
from store.tables.work import comments, post_subjects, posts

BATCH = 2000
# Text columns that hold prose. Every JSON column may hold some too, except those that say where a message goes.
_PROSE = ("text", "title", "project", "reason", "block_reason")
_ADDRESSES = ("place", "fallback")
_WORDLESS = ("fingerprints", "sentence_vectors")


@dataclass(frozen=True, slots=True)
class Cell:
    table: str
    id: int
    column: str
    value: Any


@dataclass(frozen=True, slots=True)
class Said:
    id: int
    conversation_id: int
    task_id: int | None
    author: str
    text: str


@dataclass(frozen=True, slots=True)
class Heading:
    id: int
    source: str
    key: str
    title: str
    form: str
    url: str | None
    task_id: int | None
    folded_into: int | None


def _prose(name: str) -> list[str]:
    columns = metadata.tables[name].c
    found = [c.name for c in columns if c.name in _PROSE or (isinstance(c.type, JSON) and c.name not in _ADDRESSES)]
    return [] if name in _WORDLESS else [each for each in found if (name, each) != ("messages", "text")]


class Traces(Bound):
    async def memories(self) -> list[Memory]:
        return await Memories(self.connection, self.space_id).with_folded()

    async def folded_memories(self) -> dict[int, int]:
        """The memory that each repeat was folded into."""
        query = select(*memories.c["id", "folded_into"]).where(self.mine(memories, memories.c.folded_into.is_not(None)))
        return {row.id: row.folded_into for row in await self.connection.execute(query)}

    async def headings(self) -> dict[int, Heading]:
        query = select(*conversations.c[tuple(Heading.__slots__)]).where(self.mine(conversations))
        return {row.id: Heading(*row) for row in await self.connection.execute(query)}

    async def messages(self) -> AsyncIterator[list[Said]]:
        query = select(*messages.c[tuple(Said.__slots__)]).where(self.mine(messages)).order_by(messages.c.id)
        after = 0
        while rows := (await self.connection.execute(query.where(messages.c.id > after).limit(BATCH))).all():
            after = rows[-1].id
            yield [Said(*row) for row in rows]

    async def cells(self) -> list[Cell]:
        """All prose but the text of messages. A table that is added later is covered without being named here."""
        found = []
        for name in PRIVATE:
            table = metadata.tables[name]
            for column in _prose(name):
                query = select(*table.c["id", column]).where(self.mine(table, table.c[column].is_not(None)))
                found += [
                    Cell(name, key, column, value) for key, value in await self.connection.execute(query) if value
                ]
        return found

    async def comments(self, *, but_by: str) -> dict[int, str]:
        return {row.id: row.text for row in await self._select(comments, comments.c.by != but_by)}

    async def drop_cues(self, memory_ids: Iterable[int]) -> None:
        """Delete recall's cues. It makes them again, from the quotes and titles as they are then."""
        for some in chunks(memory_ids):
            await self._delete(cues, cues.c.memory_id.in_(some))

    async def value(self, name: str, row_id: int, column: str) -> Any:
        table = metadata.tables[name]
        return await self.connection.scalar(select(table.c[column]).where(self.mine(table, table.c.id == row_id)))

    async def put(self, name: str, row_id: int, **values: Any) -> None:
        table = metadata.tables[name]
        await self._update(table, table.c.id == row_id, **values)

    async def drop(self, name: str, ids: Iterable[int]) -> None:
        table = metadata.tables[name]
        for some in chunks(ids):
            await self._delete(table, table.c.id.in_(some))

    async def rewrite_messages(self, texts: Mapping[int, str]) -> None:
        """Replace the text of messages, and delete their vectors and hints, which were made from the old words."""
        index = keyword_index(self.connection, self.space_id, messages)
        for some in chunks(texts):
            await index.remove(messages.c.id.in_(some))
            for message_id in some:
                await self._update(messages, messages.c.id == message_id, text=texts[message_id], hints=None)
            await index.add(messages.c.id.in_(some))
            await self._delete(sentence_vectors, sentence_vectors.c.message_id.in_(some))

    async def move_evidence(self, message_id: int, spans: Iterable[tuple[int, int, int]]) -> None:
        """Replace all the evidence in a message by these: a memory's id, a start and an end."""
        rows = (await self._select(evidence, evidence.c.message_id == message_id)).all()
        await self._delete(evidence, evidence.c.message_id == message_id)
        # Under their old ids, as a memory's first evidence is the one that its card shows.
        free = [(row.memory_id, row.id, row.origin_id) for row in rows]
        for memory_id, start, end in {(each[0], each[1]): each for each in spans}.values():
            if old := next((each for each in free if each[0] == memory_id), None):
                free.remove(old)
                row = {"id": old[1], "space_id": self.space_id, "origin_id": old[2], "memory_id": memory_id}
                await self.connection.execute(
                    evidence.insert().values(**row, message_id=message_id, start=start, end=end)
                )

    async def posts_of_task(self, task_id: int) -> list[int]:
        keyed = posts.c.key.like(f"task:{task_id:d}:%") | (posts.c.key == f"trouble:{task_id:d}")
        return [row.id for row in await self._select(posts, keyed)]

    async def move_withdrawn_posts(self, heir_id: int) -> int:
        """Move withdrawn posts to another space, so that they still leave the chat once this one is erased."""
        await self._delete(post_subjects)
        blank = {"key": None, "card": None, "fallback": None}
        return await self._update(posts, posts.c.withdrawn, space_id=heir_id, origin_id=heir_id, **blank)
