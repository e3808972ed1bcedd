"""One space's memories, with their evidence, conflicts and history."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Column, Integer, and_, bindparam, case, cast, func, select, union_all

from store.bound import Bound, Condition, Query, Record, chunks
from store.keywords import KeywordIndex, keyword_index
from store.records import Author, Change, Destination, Durability, Evidence, Kind, Memory, Sensitivity, Status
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
# What a kind is worth to an agent, which orders the review queue.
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
    """A conflict is open while both sides are live and one of them waits. Two active sides were both kept."""
    one, other = memories.alias(), memories.alias()
    waits = other.c.status == Status.PENDING
    return (
        select(conflicts.c[here], conflicts.c[there])
        .join_from(conflicts, one, one.c.id == conflicts.c[here])
        .join(other, other.c.id == conflicts.c[there])
        .where(one.c.status.in_(LIVE), other.c.status.in_(LIVE), other.c.folded_into.is_(None))
        .where(waits if rival_pending else waits | (one.c.status == Status.PENDING))
    )


def _chosen(ids: Column[Any]) -> Condition:
    return (ids.table.c.space_id == bindparam("space")) & ids.in_(bindparam("ids", expanding=True))


# Each press of a button runs these several times, and building them costs more than running them.
_BY_ID: Query = select(*memories.c[("id", *FIELDS)]).where(_chosen(memories.c.id), VISIBLE)
_EVIDENCE: Query = (
    select(
        *evidence.c["memory_id", "message_id", "start", "end"],
        func.substr(
            messages.c.text, cast(evidence.c.start + 1, Integer), cast(evidence.c.end - evidence.c.start, Integer)
        ),
        messages.c.author,
        func.coalesce(messages.c.said_at, conversations.c.started_at),
        *conversations.c["id", "key", "source", "title", "url"],
    )
    .join_from(evidence, messages, messages.c.id == evidence.c.message_id)
    .join(conversations, conversations.c.id == messages.c.conversation_id)
    .where(_chosen(evidence.c.memory_id))
    .order_by(evidence.c.memory_id, evidence.c.id)
)
_RIVALS = union_all(
    _open_conflicts("old_id", "new_id").where(_chosen(conflicts.c.old_id)),
    _open_conflicts("new_id", "old_id").where(_chosen(conflicts.c.new_id)),
)
_CARRIED = _open_conflicts("old_id", "new_id", rival_pending=True).with_only_columns(conflicts.c.old_id)
_VALUE = case({kind.value: worth for kind, worth in WORTH.items()}, value=memories.c.kind) * memories.c.confidence


def typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Stored field values as a Memory holds them."""
    return {name: ENUMS[name](value) if name in ENUMS else value for name, value in values.items()}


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
        this = memories.c.id == memory.id
        unchanged = this & (memories.c.status == memory.status)
        if reworded := "text" in values:
            await self.index.remove(unchanged)
        if not await self._update(memories, unchanged, **values, **_NO_VECTOR if reworded else {}):
            return False
        if reworded:
            await self.index.add(this)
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

    def _query(self, *conditions: Condition) -> Query:
        return select(*memories.c[("id", *FIELDS)]).where(self.mine(memories, VISIBLE, *conditions))

    async def _load(self, query: Query, values: Mapping[str, Any] | None = None, *, bare: bool = False) -> list[Memory]:
        found = {row.id: Memory(**typed(row._asdict())) for row in await self.connection.execute(query, values)}
        for ids in [] if bare else chunks(found):
            these = {"space": self.space_id, "ids": ids}
            for memory_id, *quoted in await self.connection.execute(_EVIDENCE, these):
                quoted[4] = Author(quoted[4])
                found[memory_id].evidence.append(Evidence(*quoted))
            for memory_id, other in await self.connection.execute(_RIVALS, these):
                found[memory_id].conflicts_with.append(other)
        return list(found.values())

    async def get(self, memory_id: int) -> Memory | None:
        return next(iter(await self.some([memory_id])), None)

    async def some(self, ids: Iterable[int]) -> list[Memory]:
        """Those that exist here, in the order asked for."""
        wanted = list(dict.fromkeys(ids))
        found: dict[int, Memory] = {}
        for part in chunks(each for each in wanted if 0 < each < 2**63):
            found |= {memory.id: memory for memory in await self._load(_BY_ID, {"space": self.space_id, "ids": part})}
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
        query = self._query(*self._filter(statuses, kind, task_id)).order_by(memories.c.id)
        return await self._load(query.limit(limit).offset(offset), bare=bare)

    @staticmethod
    def _filter(statuses: Iterable[Status], kind: Kind | None, task_id: int | None) -> list[Condition]:
        chosen = {"kind": kind, "task_id": task_id}
        same = [memories.c[name] == value for name, value in chosen.items() if value is not None]
        return [memories.c.status.in_(statuses), *same]

    async def count(self, statuses: Iterable[Status], *, kind: Kind | None = None, task_id: int | None = None) -> int:
        return await self._count(memories, VISIBLE, *self._filter(statuses, kind, task_id))

    def _queued(self, kind: Kind | None) -> Condition:
        # Two waiting sides of a conflict make one card, which the newer one carries.
        carried = _CARRIED.where(self.mine(conflicts))
        return and_(*self._filter([Status.PENDING], kind, None), memories.c.id.not_in(carried))

    async def queue(
        self, limit: int | None, *, kind: Kind | None = None, offset: int = 0, without: Iterable[int] = ()
    ) -> list[Memory]:
        """What waits for review, most valuable first."""
        query = self._query(self._queued(kind), memories.c.id.not_in(without)).order_by(_VALUE.desc(), memories.c.id)
        return await self._load(query.limit(limit).offset(offset))

    async def count_queue(self, kind: Kind | None = None) -> int:
        return await self._count(memories, VISIBLE, self._queued(kind))

    async def quoted(self, message_ids: Iterable[int]) -> list[tuple[int, int, int]]:
        """The message, start and end of the evidence that lies in these messages."""
        spans = []
        for some in chunks(message_ids):
            rows = await self._select(evidence, evidence.c.message_id.in_(some))
            spans += [(row.message_id, row.start, row.end) for row in rows]
        return spans

    async def vectors(self, model: str | None) -> dict[int, bytes]:
        """With None, those of the embedder that was used last."""
        known = select(memories.c.vector_model).where(self.mine(memories, memories.c.vector_model.is_not(None)))
        model = model or await self.connection.scalar(known.order_by(memories.c.id.desc()).limit(1)) or ""
        query = select(*memories.c["id", "vector"]).where(self.mine(memories, memories.c.vector_model == model))
        return {row.id: row.vector for row in await self.connection.execute(query)}

    async def put_vectors(self, model: str, vectors: Sequence[tuple[Memory, bytes]]) -> None:
        """A memory whose text has changed since it was embedded is left without one."""
        if vectors:
            same = self.mine(memories, memories.c.id == bindparam("memory"), memories.c.text == bindparam("words"))
            statement = memories.update().where(same).values(vector_model=model, vector=bindparam("packed"))
            rows = [{"memory": memory.id, "words": memory.text, "packed": packed} for memory, packed in vectors]
            await self.connection.execute(statement, rows)

    async def history(self, memory_id: int) -> list[Change]:
        return [_change(row) for row in await self._select(changes, changes.c.memory_id == memory_id)]

    async def batch(self, batch: str) -> list[Change]:
        return [_change(row) for row in await self._select(changes, changes.c.batch == batch)]
