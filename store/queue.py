"""The board as a job queue: claims and leases, across all spaces."""

import time
from collections.abc import Iterable

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Query
from store.records import Task, TaskStatus
from store.tables.work import tasks
from store.tasks import task_of

RUNNING = tasks.c.status == TaskStatus.RUNNING
_OTHER = tasks.alias("other")
# A person may move a task of their own to "running". Only a job, which holds a lease, keeps its space busy.
_BUSY = select(_OTHER.c.space_id).where(_OTHER.c.status == TaskStatus.RUNNING, _OTHER.c.lease.is_not(None))
_READY = (
    select(tasks.c.id)
    .where(
        tasks.c.status == TaskStatus.TODO,
        tasks.c.not_before <= bindparam("now"),
        tasks.c.kind.in_(bindparam("kinds", expanding=True)),
    )
    .limit(1)
)
# One task at a time in each space, so that two never distil the same conversations.
# A task that gave way was put back with the time of that moment, so this order takes turns.
_NEXT = _READY.where(tasks.c.space_id.not_in(_BUSY)).order_by(tasks.c.not_before, tasks.c.id)
_LEASES = select(*tasks.c["lease", "lease_until"]).where(RUNNING, tasks.c.lease.is_not(None))


class Queue:
    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def _first(self, query: Query, kinds: Iterable[str], only: int | None = None) -> int | None:
        query = query.where(tasks.c.id == only) if only else query
        task_id: int | None = await self.connection.scalar(query, {"now": time.time(), "kinds": list(kinds)})
        return task_id

    async def anyone_waiting(self, kinds: Iterable[str]) -> bool:
        return await self._first(_READY, kinds) is not None

    async def claimable(self, kinds: Iterable[str], only: int | None = None) -> bool:
        return await self._first(_NEXT, kinds, only) is not None

    async def claim(self, kinds: Iterable[str], lease: str, seconds: float, only: int | None = None) -> Task | None:
        task_id = await self._first(_NEXT.with_for_update(skip_locked=True), kinds, only)
        if task_id is None:
            return None
        now = time.time()
        statement = tasks.update().where(tasks.c.id == task_id).returning(tasks)
        taken = {"status": TaskStatus.RUNNING, "lease": lease, "lease_until": now + seconds, "updated_at": now}
        return task_of((await self.connection.execute(statement.values(taken))).one())

    async def space_of(self, task_id: int) -> int | None:
        space_id: int | None = await self.connection.scalar(select(tasks.c.space_id).where(tasks.c.id == task_id))
        return space_id

    async def extend(self, lease: str, seconds: float) -> bool:
        statement = tasks.update().where(RUNNING, tasks.c.lease == lease).values(lease_until=time.time() + seconds)
        return bool((await self.connection.execute(statement)).rowcount)

    async def leases(self) -> dict[str, float]:
        """Each lease that is held, and when it runs out."""
        return {row.lease: row.lease_until for row in await self.connection.execute(_LEASES)}

    async def release(self, leases: Iterable[str], *, failed: bool) -> None:
        """Put the tasks under these leases back. A failure counts, so that a task that kills its worker is stopped."""
        freed = {
            "status": TaskStatus.TODO,
            "lease": None,
            "lease_until": None,
            "attempts": tasks.c.attempts + int(failed),
        }
        await self.connection.execute(tasks.update().where(RUNNING, tasks.c.lease.in_(leases)).values(freed))
