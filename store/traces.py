"""Every place in one space where a person's words can be, including rows that a merge has put out of sight."""

import json
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from sqlalchemy import JSON, Executable, Text, cast, func, literal, select, union_all

from store.account import ACCOUNT, KEYS, SEARCHED, Holds, under_key
from store.bound import Bound, Condition, chunks, in_space
from store.memories import Memories
from store.profiles import Profiles
from store.records import Memory
from store.returning import MARK
from store.search.keywords import keyword_index
from store.tables import metadata
from store.tables.history import conversations, messages, sentence_vectors
from store.tables.memory import evidence, memories
from store.tables.people import space_notes
from store.tables.recall import cues
from store.tables.work import comments, post_subjects, posts

BATCH = 100  # Conversations.

_SEARCHED = [
    at for at, holds in ACCOUNT.items() if holds in SEARCHED and at[0] not in KEYS and at != ("messages", "text")
]
_COLUMNS = [metadata.tables[name].c[column] for name, column in _SEARCHED]
_IN_JSON = {number for number, each in enumerate(_COLUMNS) if isinstance(each.type, JSON)}


@cache
def _cells() -> Executable:
    """One statement for all the columns, as a forgetting reads them some ten times."""
    return union_all(
        *(
            select(literal(number), each.table.c.id, cast(each, Text)).where(in_space(each.table, each.is_not(None)))
            for number, each in enumerate(_COLUMNS)
        )
    )


@dataclass(frozen=True, slots=True)
class Cell:
    table: str
    id: int
    column: str
    value: Any
    holds: Holds
    words: Any  # The part of the value that can be someone's words.


@dataclass(frozen=True, slots=True)
class Said:
    id: int
    conversation_id: int
    key: str
    author: str
    said_at: float | None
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

    async def messages(self, conversation_ids: Iterable[int]) -> AsyncIterator[list[list[Said]]]:
        """Some conversations at a time, each with its messages in the order in which they were stored."""
        for some in chunks(sorted(conversation_ids), BATCH):
            query = select(*messages.c[tuple(Said.__slots__)]).where(
                self.mine(messages, messages.c.conversation_id.in_(some))
            )
            found = (Said(*row) for row in await self.connection.execute(query))
            in_order = sorted(found, key=lambda each: (each.conversation_id, each.id))
            yield [list(said) for _, said in groupby(in_order, lambda each: each.conversation_id)]

    async def newest_message(self) -> int:
        return await self.connection.scalar(select(func.max(messages.c.id)).where(self.mine(messages))) or 0

    async def arrivals(self) -> list[tuple[int, str, int | None]]:
        """Of each message: its conversation, its key, and the task that brought it."""
        query = select(*messages.c["conversation_id", "key", "task_id"]).where(self.mine(messages))
        return [tuple(row) for row in await self.connection.execute(query)]

    async def cells(self) -> list[Cell]:
        """All that the account says can hold words, but for the text of messages."""
        found = []
        for number, key, written in await self._run(_cells()):
            name, column = _SEARCHED[number]
            if value := json.loads(written) if number in _IN_JSON else written:
                found.append(Cell(name, key, column, value, ACCOUNT[name, column], value))
        return found + await self._notes()

    async def _notes(self) -> list[Cell]:
        """A note under a key that the account does not know is searched too."""
        rows = await self.connection.execute(select(space_notes).where(await self._with_merged()))
        worded = (row for row in rows if under_key("space_notes", row.key) in (Holds.CACHE, None))
        return [Cell("space_notes", row.id, "value", row.value, Holds.CACHE, row.value) for row in worded]

    async def _with_merged(self) -> Condition:
        """A merge leaves notes behind in the space that it emptied, and they are this person's still."""
        merged = await Profiles(self.connection).merged_spaces(self.space_id)
        return space_notes.c.space_id.in_([self.space_id, *merged])

    async def drop_note(self, note_id: int) -> None:
        await self.connection.execute(
            space_notes.delete().where(await self._with_merged(), space_notes.c.id == note_id)
        )

    async def comments_by(self, author: str) -> set[int]:
        return set(await self.connection.scalars(select(comments.c.id).where(self.mine(comments)).filter_by(by=author)))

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

    async def let_return(self, message_ids: Iterable[int]) -> None:
        """Mark messages, so that the next import that has them fills them again."""
        for some in chunks(message_ids):
            for row in (await self._select(messages, messages.c.id.in_(some))).all():
                await self._update(messages, messages.c.id == row.id, hints=(row.hints or {}) | MARK)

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
