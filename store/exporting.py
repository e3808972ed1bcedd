"""Reading all that a space holds for an export, and putting back the parts that only an export has."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from store.bound import Bound
from store.records import Change, Comment
from store.tables.history import conversations, messages
from store.tables.memory import changes, conflicts, evidence
from store.tables.work import comments, tasks


class ExportRows(Bound):
    async def histories(self) -> dict[int, list[Change]]:
        found = defaultdict(list)
        for row in await self._select(changes):
            found[row.memory_id].append(
                Change(row.id, row.memory_id, row.batch, row.at, row.by, row.action, row.before, row.after)
            )
        return found

    async def contradictions(self) -> dict[int, list[int]]:
        """The older memories that each one contradicts, settled or not."""
        found = defaultdict(list)
        for row in await self._select(conflicts):
            found[row.new_id].append(row.old_id)
        return found

    async def quoted_keys(self) -> dict[int, str]:
        """The key of each message that is evidence, by its id."""
        quoted = select(evidence.c.message_id).where(self.mine(evidence))
        query = select(*messages.c["id", "key"]).where(self.mine(messages, messages.c.id.in_(quoted)))
        return {row.id: row.key for row in await self.connection.execute(query)}

    async def needing_model(self) -> set[int]:
        query = select(conversations.c.id).where(self.mine(conversations, conversations.c.needs_model))
        return set(await self.connection.scalars(query))

    async def put_history(self, memory_id: int, history: Sequence[Change]) -> None:
        """Replace a memory's history."""
        await self._delete(changes, changes.c.memory_id == memory_id)
        names = ("batch", "at", "by", "action", "before", "after")
        await self._insert_new(
            changes, [{name: getattr(each, name) for name in names} | {"memory_id": memory_id} for each in history]
        )

    async def put_task(self, task_id: int, said: Sequence[Comment], **values: Any) -> None:
        """Give a task the dates and comments that it had."""
        await self._update(tasks, tasks.c.id == task_id, **values)
        await self._delete(comments, comments.c.task_id == task_id)
        await self._insert_new(comments, [{"task_id": task_id, "at": c.at, "by": c.by, "text": c.text} for c in said])
