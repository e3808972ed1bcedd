"""One space's memories, with their evidence, conflicts and history."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Integer, bindparam, cast, exists, func, or_, select, union_all

from store.bound import IDS, Bound, Condition, Query, Record, chunks, in_space
from store.records import Author, Change, Destination, Durability, Evidence, Kind, Memory, Sensitivity, Status
from store.search.keywords import KeywordIndex, keyword_index
from store.tables.history import conversations, messages
from store.tables.memory import changes, conflicts, evidence, memories

FIELDS = tuple(field.name for field in fields(Memory) if field.name not in ("id", "evidence", "conflicts_with"))
ENUMS = {
    "kind": Kind,
    "destination": Destination,
    "status": Status,
    "durability": Durability,
    "sensitivity": Sensitivity,
}
LIVE = (Status.ACTIVE, Status.PENDING)
VISIBLE = memories.c.folded_into.is_(None)
_NO_VECTOR = {"vector": None, "vector_model": None}
# What a kind is worth to an agent.
WORTH = {
    Kind.INSTRUCTION: 1.0,
    Kind.IDENTITY: 0.95,
    Kind.CAREER: 0.9,
    Kind.TEMPORARY: 0.85,
    Kind.PREFERENCE: 0.8,
    Kind.DECISION: 0.75,
    Kind.ENVIRONMENT: 0.75,
    Kind.PROJECT: 0.7,
    Kind.PROCEDURE: 0.7,
}


def _open_conflicts(here: str, there: str, *, rival_pending: bool = False) -> Query:
    """The conflicts in which both sides are live and one of them waits. Two active sides were both kept."""
    one, other = memories.alias(), memories.alias()
    waits = other.c.status == Status.PENDING
    return (
        select(conflicts.c[here], conflicts.c[there])
        .join_from(conflicts, one, one.c.id == conflicts.c[here])
        .join(other, other.c.id == conflicts.c[there])
        .where(one.c.status.in_(LIVE), other.c.status.in_(LIVE), other.c.folded_into.is_(None))
        .where(waits if rival_pending else waits | (one.c.status == Status.PENDING))
    )


_BARE: Query = select(*memories.c[("id", *FIELDS)]).where(in_space(memories, VISIBLE))
_EVIDENCE = (
    *evidence.c["message_id", "start", "end"],
    func.substr(messages.c.text, cast(evidence.c.start + 1, Integer), cast(evidence.c.end - evidence.c.start, Integer)),
    messages.c.author,
    func.coalesce(messages.c.said_at, conversations.c.started_at),
    *conversations.c["id", "key", "source", "title", "url"],
)
_CONTESTED = or_(
    *(exists().where(in_space(conflicts, side == memories.c.id)) for side in conflicts.c["old_id", "new_id"])
)
# A row for each piece of evidence. Few memories were ever in a conflict, and only those need a second statement.
_WHOLE: Query = (
    select(*memories.c[("id", *FIELDS)], _CONTESTED, *_EVIDENCE)
    .outerjoin_from(memories, evidence, in_space(evidence, evidence.c.memory_id == memories.c.id))
    .outerjoin(messages, messages.c.id == evidence.c.message_id)
    .outerjoin(conversations, conversations.c.id == messages.c.conversation_id)
    .where(in_space(memories))
    .order_by(memories.c.id, evidence.c.id + 0)  # Without the sum, SQLite walks all evidence for each memory.
)
_BY_ID = _WHOLE.where(VISIBLE, memories.c.id.in_(IDS))
_RIVALS = union_all(
    _open_conflicts("old_id", "new_id").where(in_space(conflicts, conflicts.c.old_id.in_(IDS))),
    _open_conflicts("new_id", "old_id").where(in_space(conflicts, conflicts.c.new_id.in_(IDS))),
)
# Two waiting sides of a conflict make one card, which the newer one carries.
_CARRIED = _open_conflicts("old_id", "new_id", rival_pending=True).with_only_columns(conflicts.c.old_id)
_QUEUED = in_space(
    memories, VISIBLE, memories.c.status == Status.PENDING, memories.c.id.not_in(_CARRIED.where(in_space(conflicts)))
)
_QUEUE = select(memories.c.id).where(_QUEUED)
_UPDATE = memories.update().where(
    in_space(memories, memories.c.id == bindparam("memory"), memories.c.status == bindparam("was"))
)


def typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Stored field values as a Memory holds them."""
    return {name: ENUMS[name](value) if name in ENUMS else value for name, value in values.items()}


def _memory(values: Iterable[Any]) -> Memory:
    return Memory(**typed(dict(zip(("id", *FIELDS), values, strict=True))))


def _change(row: Record) -> Change:
    return Change(row.id, row.memory_id, row.batch, row.at, row.by, row.action, row.before, row.after)


class Memories(Bound):
    @property
    def index(self) -> KeywordIndex:
        return keyword_index(self.connection, self.space_id, memories)

    async def add(self, memory: Memory, *, by: str, batch: str, vector: tuple[str, bytes] | None = None) -> None:
        """Store a memory and set its id. `vector` is the embedder's name and the packed vector."""
        model, packed = vector or (None, None)
        values = {name: getattr(memory, name) for name in FIELDS}
        memory.id = await self._insert(memories, **values, vector_model=model, vector=packed)
        await self.index.add(memories.c.id == memory.id)
        await self.log(memory.id, batch, by, "found", {}, {"status": memory.status, "reason": memory.reason})

    async def add_evidence(self, memory_id: int, message_id: int, start: int, end: int) -> None:
        await self._insert_new(
            evidence, [{"memory_id": memory_id, "message_id": message_id, "start": start, "end": end}]
        )

    async def add_conflict(self, old_id: int, new_id: int) -> None:
        await self._insert_new(conflicts, [{"old_id": old_id, "new_id": new_id}])

    async def update(self, memory: Memory, values: Mapping[str, Any], *, by: str, action: str, batch: str) -> bool:
        """Change a memory and log it, unless its status is no longer the one that the caller saw."""
        if reworded := "text" in values:
            await self.index.remove((memories.c.id == memory.id) & (memories.c.status == memory.status))
        stored = {**values, **_NO_VECTOR} if reworded else values
        if not (await self._run(_UPDATE, memory=memory.id, was=memory.status, **stored)).rowcount:
            return False
        if reworded:
            await self.index.add(memories.c.id == memory.id)
        await self.log(memory.id, batch, by, action, {name: getattr(memory, name) for name in values}, dict(values))
        return True

    async def log(self, memory_id: int, batch: str, by: str, action: str, before: Any, after: Any) -> None:
        await self._insert(
            changes, memory_id=memory_id, batch=batch, at=time.time(), by=by, action=action, before=before, after=after
        )

    async def delete(self, ids: Iterable[int]) -> None:
        """Delete memories with their folded repeats, evidence, conflicts, history and index entries."""
        for some in chunks(ids):
            chosen = memories.c.id.in_(some) | memories.c.folded_into.in_(some)
            await self.index.remove(chosen)
            await self._delete(memories, chosen)

    async def _load(self, query: Query, **values: Any) -> dict[int, Memory]:
        found: dict[int, Memory] = {}
        contested, width = [], 1 + len(FIELDS)
        for row in await self._run(query, **values):
            if row[0] not in found:
                found[row[0]] = _memory(row[:width])
                contested += [row[0]] if row[width] else []
            message_id, start, end, quote, author, *source = row[width + 1 :]
            if message_id:
                found[row[0]].evidence.append(Evidence(message_id, start, end, quote, Author(author), *source))
        for memory_id, other in await self.rivalries(contested):
            found[memory_id].conflicts_with.append(other)
        return found

    async def rivalries(self, ids: list[int]) -> list[tuple[int, int]]:
        """Each of these memories, paired with each that it is in an open conflict with."""
        return [(one, other) for some in chunks(ids) for one, other in await self._run(_RIVALS, ids=some)]

    async def get(self, memory_id: int) -> Memory | None:
        return next(iter(await self.some([memory_id])), None)

    async def some(self, ids: Iterable[int]) -> list[Memory]:
        """Those that exist here, in the order asked for."""
        wanted = list(dict.fromkeys(ids))
        found: dict[int, Memory] = {}
        for part in chunks(each for each in wanted if 0 < each < 2**63):
            found |= await self._load(_BY_ID, ids=part)
        return [found[each] for each in wanted if each in found]

    async def all(
        self,
        statuses: Iterable[Status] = LIVE,
        *,
        kind: Kind | None = None,
        task_id: int | None = None,
        limit: int | None = None,
        offset: int = 0,
        bare: bool = False,
    ) -> list[Memory]:
        """Oldest first. `bare` leaves out evidence and conflicts."""
        query = _BARE.where(*self._filter(statuses, kind, task_id)).order_by(memories.c.id).limit(limit).offset(offset)
        if bare:
            return [_memory(row) for row in await self._run(query)]
        return await self.some((await self._run(query.with_only_columns(memories.c.id))).scalars())

    async def with_folded(self) -> list[Memory]:
        """Every one, also the repeats that a merge has put out of sight."""
        return list((await self._load(_WHOLE)).values())

    @staticmethod
    def _filter(statuses: Iterable[Status], kind: Kind | None, task_id: int | None) -> list[Condition]:
        chosen = {"kind": kind, "task_id": task_id}
        same = [memories.c[name] == value for name, value in chosen.items() if value is not None]
        return [memories.c.status.in_(statuses), *same]

    async def count(self, statuses: Iterable[Status], *, kind: Kind | None = None, task_id: int | None = None) -> int:
        return await self._count(memories, VISIBLE, *self._filter(statuses, kind, task_id))

    async def queued(self) -> list[int]:
        """The ids of what waits for review, in no order."""
        return list((await self._run(_QUEUE)).scalars())

    async def count_queue(self, kind: Kind | None = None) -> int:
        query = select(func.count()).select_from(memories).where(_QUEUED, *([memories.c.kind == kind] if kind else []))
        return int((await self._run(query)).scalar_one())

    async def quoted(self, message_ids: Iterable[int]) -> list[tuple[int, int, int]]:
        """The message, start and end of the evidence that lies in these messages."""
        spans = []
        for some in chunks(message_ids):
            rows = await self._select(evidence, evidence.c.message_id.in_(some))
            spans += [(row.message_id, row.start, row.end) for row in rows]
        return spans

    async def vectors(self, model: str | None) -> dict[int, bytes]:
        """The memories' vectors by an embedder. With None, by the one that was used last."""
        known = select(memories.c.vector_model).where(self.mine(memories, memories.c.vector_model.is_not(None)))
        model = model or await self.connection.scalar(known.order_by(memories.c.id.desc()).limit(1)) or ""
        query = select(*memories.c["id", "vector"]).where(self.mine(memories, memories.c.vector_model == model))
        return {row.id: row.vector for row in await self.connection.execute(query)}

    async def put_vectors(self, model: str, vectors: Sequence[tuple[Memory, bytes]]) -> None:
        """Store vectors, except for a memory whose text has changed since it was embedded."""
        if vectors:
            same = self.mine(memories, memories.c.id == bindparam("memory"), memories.c.text == bindparam("words"))
            statement = memories.update().where(same).values(vector_model=model, vector=bindparam("packed"))
            rows = [{"memory": memory.id, "words": memory.text, "packed": packed} for memory, packed in vectors]
            await self.connection.execute(statement, rows)

    async def put_labels(self, labelled: Sequence[tuple[Memory, Memory]]) -> None:
        """Give each memory the subject and topic of its partner, unless its text has changed since it was read."""
        for memory, seen in labelled:
            same = (memories.c.id == memory.id, memories.c.text == memory.text)
            await self._update(memories, *same, subject=seen.subject, topic=seen.topic)

    async def history(self, memory_id: int) -> list[Change]:
        return [_change(row) for row in await self._select(changes, memory_id=memory_id)]

    async def batch(self, batch: str) -> list[Change]:
        return [_change(row) for row in await self._select(changes, batch=batch)]
