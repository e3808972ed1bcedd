"""One space's tasks. Claiming them, across spaces, is in store.queue."""

import time
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from store.bound import Bound, Condition, Record
from store.records import Comment, Task, TaskStatus
from store.tables.work import comments, tasks

OPEN = (TaskStatus.TODO, TaskStatus.RUNNING, TaskStatus.BLOCKED, TaskStatus.REVIEW)
_FIELDS = [field.name for field in fields(Task)]


def task_of(row: Record) -> Task:
    values = {name: getattr(row, name) for name in _FIELDS}
    values["status"] = TaskStatus(row.status)
    return Task(**values)


class Tasks(Bound):
    async def add(self, title: str, **values: Any) -> Task:
        """`values` are fields of Task, such as kind, key, payload, place, not_before and due_at."""
        now = time.time()
        defaults = {"status": TaskStatus.TODO, "payload": {}, "state": {}, "not_before": now}
        task_id = await self._insert(tasks, **defaults | values, title=title, created_at=now, updated_at=now)
        return (await self._find(id=task_id))[0]

    async def _find(self, *conditions: Condition, **equal: Any) -> list[Task]:
        return [task_of(row) for row in await self._select(tasks, *conditions, **equal)]

    async def get(self, task_id: int) -> Task | None:
        return next(iter(await self._find(id=task_id)), None) if 0 < task_id < 2**63 else None

    async def keyed(self, key: str) -> Task | None:
        return next(iter(await self._find(key=key)), None)

    async def all(self, statuses: Iterable[TaskStatus] = TaskStatus, *, kind: str | None = None) -> list[Task]:
        return await self._find(tasks.c.status.in_(list(statuses)), *([tasks.c.kind == kind] if kind else []))

    async def update(self, task_id: int, *, holding: str | None = None, **values: Any) -> bool:
        """Change a task.

        With `holding`, only while that lease is still the task's. Any status but running ends the lease.
        """
        if values.get("status", TaskStatus.RUNNING) != TaskStatus.RUNNING:
            values = {"lease": None, "lease_until": None, "block_kind": None, "block_reason": None} | values
        held = [tasks.c.lease == holding] if holding else []
        return bool(await self._update(tasks, tasks.c.id == task_id, *held, updated_at=time.time(), **values))

    async def interrupt(self) -> None:
        """Make running jobs resume from their last step, so that none goes on with what it read before."""
        await self._update(tasks, tasks.c.lease.is_not(None), status=TaskStatus.TODO, lease=None, lease_until=None)

    async def delete(self, task_id: int) -> None:
        await self._delete(tasks, tasks.c.id == task_id)

    async def comment(self, task_id: int, by: str, text: str) -> None:
        await self._insert(comments, task_id=task_id, at=time.time(), by=by, text=text)

    async def comments(self, task_id: int) -> list[Comment]:
        return [Comment(row.at, row.by, row.text) for row in await self._select(comments, task_id=task_id)]
