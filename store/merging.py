"""Moving rows from one space into another, and back. This is the only code that crosses a wall."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Table, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Condition, Query, chunks
from store.records import Form
from store.search.keywords import INDEXED, keyword_index
from store.tables import metadata
from store.tables.base import PRIVATE
from store.tables.history import conversations, messages
from store.tables.memory import changes, evidence, fingerprints, memories
from store.tables.people import spaces
from store.tables.work import actions, tasks
from store.tasks import Tasks

Log = dict[str, Any]
# What is newer than the merge is told from what is older by its id.
_WATERMARKED = (memories, conversations, tasks, fingerprints, actions)


def _moved_tables() -> list[Table]:
    """The tables whose rows a merge moves, parents before their children."""
    return [table for table in metadata.sorted_tables if table.name in PRIVATE and PRIVATE[table.name].merge != "stay"]


class SpaceMerge:
    def __init__(self, connection: AsyncConnection, source: int, target: int) -> None:
        self.connection = connection
        self.source = source
        self.target = target

    async def _set(self, table: Table, *conditions: Condition, **values: Any) -> None:
        """Change rows that are in the target space."""
        await self.connection.execute(table.update().where(table.c.space_id == self.target, *conditions).values(values))

    def _ids(self, table: Table, space_id: int, *conditions: Condition) -> Query:
        return select(table.c.id).where(table.c.space_id == space_id, *conditions).correlate(None)

    async def _reindex(self) -> None:
        for space_id in (self.source, self.target):
            for table in INDEXED:
                await keyword_index(self.connection, space_id, table).rebuild()

    async def move(self) -> Log:
        """Move everything, and fold the conversations that both have. Returns what `move_back` needs."""
        twins = await self._twins()
        for table in _moved_tables():
            await self.connection.execute(table.update().filter_by(space_id=self.source).values(space_id=self.target))
        await self.connection.execute(spaces.update().filter_by(id=self.source).values(merged_into=self.target))
        await Tasks(self.connection, self.target).interrupt()
        log: Log = {"conversations": [], "messages": [], "memories": []}
        for twin, kept, waiting, claimed in twins:
            await self._fold_conversation(twin, kept, log, distil=waiting, claim=claimed)
        log["newest"] = {t.name: await self.connection.scalar(select(func.max(t.c.id))) or 0 for t in _WATERMARKED}
        await self._reindex()
        return log

    async def _twins(self) -> list[tuple[int, int, bool, bool]]:
        ours, theirs = conversations.alias(), conversations.alias()
        query = (
            select(theirs.c.id, ours.c.id, theirs.c.waiting, theirs.c.claimed)
            .join_from(theirs, ours, (ours.c.key == theirs.c.key) & (ours.c.source == theirs.c.source))
            .where(theirs.c.space_id == self.source, ours.c.space_id == self.target)
            .where(func.coalesce(theirs.c.folded_into, ours.c.folded_into).is_(None))
        )
        return [tuple(row) for row in await self.connection.execute(query)]

    async def _fold_conversation(self, twin: int, kept: int, log: Log, *, distil: bool, claim: bool) -> None:
        inside = select(messages.c.id, messages.c.key).filter_by(space_id=self.target)
        known = {row.key for row in await self.connection.execute(inside.filter_by(conversation_id=kept))}
        rows = await self.connection.execute(inside.filter_by(conversation_id=twin))
        extra = [row.id for row in rows if row.key not in known]
        for some in chunks(extra):
            await self._set(messages, messages.c.id.in_(some), conversation_id=kept)
        if extra and distil:
            await self._set(conversations, conversations.c.id == kept, waiting=True, distilled_through=0)
        if claim:
            await self._set(conversations, conversations.c.id == kept, ~conversations.c.claimed, claimed=True)
        await self._set(conversations, conversations.c.id == twin, folded_into=kept)
        log["conversations"].append(twin)
        log["messages"] += [[twin, extra]] if extra else []

    async def fold_memory(self, repeat: int, kept: int, log: Log) -> None:
        await self._set(memories, memories.c.id == repeat, folded_into=kept)
        log["memories"].append(repeat)

    async def move_back(self, log: Log, peers: Collection[str]) -> None:
        """Return what came from the source, and what `peers` have added since. References across are cut."""
        for twin, extra in log["messages"]:
            if await self.connection.scalar(self._ids(conversations, self.target, conversations.c.id == twin)):
                for some in chunks(extra):
                    await self._set(messages, messages.c.id.in_(some), conversation_id=twin)
        for table in (conversations, memories):
            for some in chunks(log[table.name]):
                await self._set(table, table.c.id.in_(some), folded_into=None)
        await Tasks(self.connection, self.target).interrupt()
        origins = await self._origins(self.source)
        await self._attribute(log["newest"], peers, origins)
        await self._split(origins)
        await self.connection.execute(spaces.update().filter_by(id=self.source).values(merged_into=None))
        await self._reindex()

    async def _origins(self, space_id: int) -> set[int]:
        earlier = list(await self.connection.scalars(select(spaces.c.id).filter_by(merged_into=space_id)))
        return {space_id}.union(*[await self._origins(each) for each in earlier])

    async def _attribute(self, newest: dict[str, int], peers: Collection[str], origins: set[int]) -> None:
        """Mark as the source's what was made since the merge but is plainly theirs."""

        async def theirs(table: Table, condition: Condition) -> None:
            await self._set(table, table.c.id > newest[table.name], condition, origin_id=self.source)

        await theirs(tasks, tasks.c.place["peer"].as_string().in_(peers))
        their_tasks = self._ids(tasks, self.target, tasks.c.origin_id.in_(origins))
        quoted = select(evidence.c.memory_id).join(messages, messages.c.id == evidence.c.message_id)
        told = (
            select(changes.c.memory_id).filter_by(space_id=self.target, action="found").where(changes.c.by.in_(peers))
        )
        notes = quoted.with_only_columns(messages.c.conversation_id).where(evidence.c.memory_id.in_(told))
        is_their_note = (conversations.c.form == Form.NOTE) & conversations.c.id.in_(notes)
        await theirs(conversations, conversations.c.task_id.in_(their_tasks) | is_their_note)
        first = select(func.min(evidence.c.id)).filter_by(space_id=self.target).group_by(evidence.c.memory_id)
        their_chats = self._ids(conversations, self.target, conversations.c.origin_id.in_(origins))
        sourced = quoted.where(evidence.c.id.in_(first.correlate(None)), messages.c.conversation_id.in_(their_chats))
        await theirs(memories, memories.c.id.in_(sourced))
        await theirs(tasks, tasks.c.memory_id.in_(self._ids(memories, self.target, memories.c.origin_id.in_(origins))))
        # Nobody can tell whose words were forgotten meanwhile, so both keep them out.
        since = select(fingerprints.c.digest, fingerprints.c.reason).distinct()
        since = since.where(fingerprints.c.space_id == self.target, fingerprints.c.id > newest["fingerprints"])
        held = set(await self.connection.execute(since))
        own = select(*fingerprints.c["digest", "reason"]).filter_by(space_id=self.target, origin_id=self.source)
        if copies := held - set(await self.connection.execute(own)):
            rows = [{"space_id": self.source, "origin_id": self.source} | row._asdict() for row in copies]
            await self.connection.execute(fingerprints.insert(), rows)
        # A button made meanwhile may carry either person's words.
        await self.connection.execute(
            actions.delete().where(actions.c.space_id == self.target, actions.c.id > newest["actions"])
        )

    async def _split(self, origins: set[int]) -> None:
        for table in _moved_tables():
            rule = PRIVATE[table.name]
            leaving = table.c.origin_id.in_(origins)
            if rule.merge == "follow":
                column, parent = rule.keys[0]
                leaving = table.c[column].in_(self._ids(metadata.tables[parent], self.source))
            await self._set(table, leaving, space_id=self.source)
        for table in _moved_tables():
            for column, parent in PRIVATE[table.name].keys:
                for here, there in ((self.source, self.target), (self.target, self.source)):
                    across = (table.c.space_id == here) & table.c[column].in_(self._ids(metadata.tables[parent], there))
                    cut = table.update().values({column: None}) if table.c[column].nullable else table.delete()
                    await self.connection.execute(cut.where(across))
