"""One space's conversations and their messages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from store.bound import Bound, Condition, Record, chunks
from store.records import COPIED, Author, Conversation, Form, Message
from store.returning import Returning
from store.search.keywords import KeywordIndex, keyword_index
from store.tables.history import conversations, messages, sentence_vectors

VISIBLE = conversations.c.folded_into.is_(None)
WAITING = conversations.c.waiting & conversations.c.claimed & VISIBLE
# What people mean by "my conversations". The other forms are instructions, summaries and notes.
CHATS = (Form.CHAT, Form.SHARE)


@dataclass(frozen=True, slots=True)
class Embedded:
    message_id: int
    model: str
    spans: list[tuple[int, int]]
    vectors: bytes


def _conversation(row: Record) -> Conversation:
    return Conversation(
        source=row.source,
        key=row.key,
        title=row.title,
        started_at=row.started_at,
        url=row.url,
        project=row.project,
        form=Form(row.form),
        claimed=row.claimed,
        distilled_through=row.distilled_through,
        id=row.id,
    )


def _message(row: Record) -> Message:
    return Message(row.key, Author(row.author), row.text, row.said_at, row.hints, row.id)


def _gist(message: Message) -> tuple[Author, str]:
    """An exporter formats a message in its own way."""
    return message.author, "".join(filter(str.isalnum, message.text[:1000]))[:100]


def _spend(left: Counter[tuple[Author, str]], gist: tuple[Author, str]) -> bool:
    left[gist] -= 1
    return left[gist] >= 0


class Conversations(Bound):
    @property
    def index(self) -> KeywordIndex:
        return keyword_index(self.connection, self.space_id, messages)

    async def add(self, batch: Sequence[Conversation], task_id: int | None = None) -> list[int]:
        """Store and index what is new, and set each conversation's id. Returns how many messages each one gained."""
        ids = await self._ids(each.key for each in batch)
        new = await self._new(batch, ids)
        known = set(ids.values())
        stored = {ids[each.source, each.key]: each for each in batch if (each.source, each.key) in ids}
        returned = await Returning(self.connection, self.space_id).refill(stored)
        if fresh := {(each.source, each.key): each for each in batch if (each.source, each.key) not in ids}:
            columns = ("source", "key", "title", "url", "project", "form", "started_at", "claimed")
            rows = [{name: getattr(each, name) for name in columns} | {"task_id": task_id} for each in fresh.values()]
            await self.connection.execute(conversations.insert(), [self.stamped(row) for row in rows])
            ids |= await self._ids(key for _, key in fresh)
        rows, gained = [], []
        for each, positions in zip(batch, new, strict=True):
            each.id = ids[each.source, each.key]
            rows += [self._row(each.id, position, each.messages[position], task_id) for position in positions]
            gained.append(len(positions) + returned.pop(each.id, 0))
        if rows:
            newest = await self.connection.scalar(select(func.max(messages.c.id))) or 0
            await self.connection.execute(messages.insert(), rows)
            await self.index.add(messages.c.id > newest)
        if grown := known & {each.id for each, number in zip(batch, gained, strict=True) if number}:
            await self._update(conversations, conversations.c.id.in_(grown), waiting=True)
        return gained

    async def _new(self, batch: Sequence[Conversation], ids: dict[tuple[str, str], int]) -> list[list[int]]:
        """For each conversation, the positions of the messages that are neither stored nor earlier in the batch."""
        stored: defaultdict[int | None, set[str]] = defaultdict(set)
        for conversation_id, key in await self._message_keys(ids.values()):
            stored[conversation_id].add(key)
        taken: defaultdict[tuple[str, str], dict[str, Message]] = defaultdict(dict)
        new = []
        for each in batch:
            known, earlier = ids.get((each.source, each.key)), taken[each.source, each.key]
            keys = stored[known] | earlier.keys()
            unseen = [(position, message) for position, message in enumerate(each.messages) if message.key not in keys]
            copied = bool(unseen) and unseen[0][1].key.startswith(COPIED)
            if unseen and any(key.startswith(COPIED) != copied for key in keys):
                # A copy and the vendor's export have other keys for the same messages.
                before = [message for old in await self.get([known] if known else []) for message in old.messages]
                mine = {message.key for message in each.messages}
                twins = Counter(_gist(old) for old in [*before, *earlier.values()] if old.key not in mine)
                unseen = [(position, message) for position, message in unseen if not _spend(twins, _gist(message))]
            new.append(
                [position for position, message in unseen if earlier.setdefault(message.key, message) is message]
            )
        return new

    def _row(self, conversation_id: int, position: int, message: Message, task_id: int | None) -> dict[str, Any]:
        return {
            "space_id": self.space_id,
            "origin_id": self.space_id,
            "conversation_id": conversation_id,
            "position": position,
            "key": message.key,
            "author": message.author.value,
            "text": message.text,
            "said_at": message.said_at,
            "hints": message.hints,
            "task_id": task_id,
        }

    async def _ids(self, keys: Iterable[str]) -> dict[tuple[str, str], int]:
        # The folded are left out here rather than in SQL, where the planner would pick the wrong index for it.
        query = select(*conversations.c["source", "key", "id", "folded_into"]).where(
            self.mine(conversations, conversations.c.key.in_(set(keys)))
        )
        return {(row.source, row.key): row.id for row in await self.connection.execute(query) if not row.folded_into}

    async def _message_keys(self, ids: Iterable[int]) -> set[tuple[int, str]]:
        if not (wanted := set(ids)):
            return set()
        query = select(*messages.c["conversation_id", "key"]).where(
            self.mine(messages, messages.c.conversation_id.in_(wanted))
        )
        return {(row.conversation_id, row.key) for row in await self.connection.execute(query)}

    async def _load(
        self, *conditions: Condition, order: Any, brief: bool, limit: int | None = None, offset: int = 0
    ) -> list[Conversation]:
        query = select(conversations).where(self.mine(conversations, *conditions)).order_by(order, conversations.c.id)
        found = {row.id: _conversation(row) for row in await self.connection.execute(query.limit(limit).offset(offset))}
        for ids in [] if brief else chunks(found):
            inside = select(messages).where(self.mine(messages, messages.c.conversation_id.in_(ids)))
            order = messages.c["conversation_id", "position", "id"]
            for row in await self.connection.execute(inside.order_by(*order)):
                found[row.conversation_id].messages.append(_message(row))
        return list(found.values())

    async def get(self, ids: Iterable[int], *, brief: bool = False) -> list[Conversation]:
        found = []
        for some in chunks(ids):
            found += await self._load(conversations.c.id.in_(some), order=conversations.c.id, brief=brief)
        return found

    async def keyed(self, key: str, *, brief: bool = False) -> list[Conversation]:
        """The conversations with this vendor's id: one, unless two vendors gave the same."""
        return await self.get((await self._ids([key])).values(), brief=brief)

    async def newest(
        self, limit: int | None = None, *, offset: int = 0, brief: bool = False, forms: Iterable[Form] = CHATS
    ) -> list[Conversation]:
        order = conversations.c.started_at.desc().nulls_last()
        return await self._load(
            VISIBLE, conversations.c.form.in_(forms), order=order, limit=limit, offset=offset, brief=brief
        )

    async def count(self, forms: Iterable[Form] = CHATS) -> int:
        return await self._count(conversations, VISIBLE, conversations.c.form.in_(forms))

    async def waiting(self, limit: int | None, *, brief: bool = False) -> list[Conversation]:
        """What is still to be distilled, oldest first."""
        return await self._load(WAITING, order=conversations.c.started_at, limit=limit, brief=brief)

    async def openings(self, most: int) -> list[str]:
        """How the person began each of their latest conversations."""
        own = self.mine(messages, messages.c.conversation_id == conversations.c.id, messages.c.author == Author.PERSON)
        first = select(func.substr(messages.c.text, 1, 200)).where(own).order_by(messages.c.id + 0).limit(1)
        latest = select(first.scalar_subquery()).where(self.mine(conversations, VISIBLE))
        found = await self.connection.scalars(latest.order_by(conversations.c.id.desc()).limit(most))
        return list(filter(None, found))

    async def count_waiting(self) -> int:
        return await self._count(conversations, WAITING)

    async def last_said(self) -> float | None:
        """When the history ends. Notes to the bot are no part of it."""
        query = select(func.max(conversations.c.started_at)).where(
            self.mine(conversations, conversations.c.form == Form.CHAT)
        )
        latest: float | None = await self.connection.scalar(query)
        return latest

    async def messages(self, ids: Iterable[int]) -> dict[int, tuple[int, Message]]:
        """Each message that exists, by id, with the id of its conversation."""
        found: dict[int, tuple[int, Message]] = {}
        for some in chunks(ids):
            rows = await self._select(messages, messages.c.id.in_(some))
            found |= {row.id: (row.conversation_id, _message(row)) for row in rows}
        return found

    async def mark_distilled(self, batch: Sequence[Conversation], needs_model: Iterable[int] = ()) -> None:
        """Record that the messages read so far are done. A conversation that has grown since goes on waiting."""
        if not batch:
            return
        ids = [conversation.id for conversation in batch]
        through = max((message.id for each in batch for message in each.messages), default=0)
        # The sum keeps SQLite off the index by id, with which it would scan every later message for each conversation.
        later = select(messages.c.id).where(
            self.mine(messages, messages.c.conversation_id == conversations.c.id, messages.c.id + 0 > through)
        )
        await self._update(
            conversations,
            conversations.c.id.in_(ids),
            distilled_through=through,
            waiting=later.exists(),
            needs_model=conversations.c.id.in_(set(needs_model)),
        )

    async def claim(self, conversation_id: int) -> bool:
        return bool(await self._update(conversations, conversations.c.id == conversation_id, claimed=True))

    async def put_vectors(self, embedded: Sequence[Embedded]) -> None:
        for some in chunks(embedded):
            await self._delete(sentence_vectors, sentence_vectors.c.message_id.in_([e.message_id for e in some]))
            rows = [
                {"message_id": e.message_id, "model": e.model, "spans": e.spans, "vectors": e.vectors} for e in some
            ]
            await self.connection.execute(sentence_vectors.insert(), [self.stamped(row) for row in rows])

    async def delete(self, ids: Iterable[int]) -> None:
        """Delete conversations with their folded copies, messages, vectors, index entries and evidence."""
        for some in chunks(ids):
            chosen = conversations.c.id.in_(some) | conversations.c.folded_into.in_(some)
            inside = select(conversations.c.id).where(self.mine(conversations, chosen))
            await self.index.remove(messages.c.conversation_id.in_(inside))
            await self._delete(conversations, chosen)
