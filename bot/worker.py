"""Claims tasks from the board and runs them, keeping their leases alive."""

import asyncio
import itertools
import logging
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from bot import loops
from bot.presence import Presence
from skills.core import outbox, outcomes
from skills.core.app import App
from skills.core.hooks import JOBS
from skills.core.jobs import Job, Watcher
from skills.core.replies import Reply
from store.errors import DiskFull
from store.records import Task, TaskStatus

log = logging.getLogger(__name__)
LEASE_SECONDS = 60.0


class Worker:
    def __init__(self, app: App, slots: int = 1, lease_seconds: float = LEASE_SECONDS) -> None:
        self.app = app
        self.slots = slots
        self.lease_seconds = lease_seconds
        self.presence = Presence(app.options.data)
        self._numbers = itertools.count()
        self._running: dict[str, asyncio.Task[object]] = {}

    async def close(self) -> None:
        """Put unfinished tasks back at once, to go on from their last step."""
        running = dict(self._running)
        for work in running.values():
            work.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)
        if running:
            # If this cannot be written, the lock file stays, and the next process frees them.
            async with self.app.db.write() as tx:
                await tx.queue.release(running, failed=False)
        self.presence.close()

    async def serve(self) -> None:
        await loops.on_each_commit(self.app.db, "the worker", self._fill)

    async def drain(self, kinds: Collection[str] = JOBS) -> int:
        """Run tasks until none is ready, and say how many ran."""
        ran = 0
        while task := await self._claim(kinds=kinds):
            await self._start(task)
            ran += 1
        return ran

    async def finish(self, space_id: int, task_id: int, watcher: Watcher) -> Reply:
        """Run this one task, or wait for whoever runs it, and return how it ended."""
        while True:
            if claimed := await self._claim(task_id):
                await asyncio.shield(self._start(claimed, watcher))
            async with self.app.db.reading(space_id) as space_tx:
                task = await space_tx.tasks.get(task_id)
                backing_off = task and task.attempts and task.not_before > time.time()
                comments = await space_tx.tasks.comments(task_id) if backing_off else []
            if not task or task.status == TaskStatus.CANCELLED:
                return Reply("The task was stopped. What it had done is kept.", refused=True)
            if task.status not in (TaskStatus.TODO, TaskStatus.RUNNING):
                return outbox.load(task.result or {})
            if claimed and task.lease == claimed.lease:
                # Not even the reason for stopping could be written.
                return Reply(str(DiskFull()), refused=True)
            watcher.progress("Waiting", None, comments[-1].text if comments else "Another task comes first.")
            await asyncio.sleep(0.25)

    async def _fill(self) -> None:
        while len(self._running) < self.slots and (task := await self._claim()):
            self._start(task)

    async def _claim(self, only: int | None = None, kinds: Collection[str] = JOBS) -> Task | None:
        dead = self.presence.dead()
        async with self.app.db.read() as tx:
            lost = [lease for lease, until in (await tx.queue.leases()).items() if self._lost(lease, until, dead)]
            ready = await tx.queue.claimable(kinds, only)
        task = None
        if lost or ready:
            async with self.app.db.write() as tx:
                await tx.queue.release(lost, failed=True)
                task = await tx.queue.claim(
                    kinds, f"{self.presence.name}:{next(self._numbers)}", self.lease_seconds, only
                )
        self.presence.remove(dead)
        return task

    def _lost(self, lease: str, until: float, dead: set[str]) -> bool:
        holder = lease.partition(":")[0]
        if holder == self.presence.name:
            return lease not in self._running
        return holder in dead or until < time.time()

    def _start(self, task: Task, watcher: Watcher | None = None) -> asyncio.Task[object]:
        lease = task.lease or ""
        work = asyncio.create_task(loops.run_logging_faults(f"task {task.id}", partial(self._run, task, watcher)))
        self._running[lease] = work
        work.add_done_callback(lambda _: self._running.pop(lease))
        return work

    async def _run(self, task: Task, watcher: Watcher | None) -> None:
        async with self.app.db.read() as tx:
            profile = await tx.profiles.owner(task.space_id)
        if not profile:
            return
        log.info("task %d (%s) runs", task.id, task.kind)
        heartbeat = asyncio.create_task(self._beat(task.lease or ""))
        try:
            with suppress(DiskFull):
                await outcomes.run(Job(self.app, task, profile, watcher))
        finally:
            heartbeat.cancel()

    async def _beat(self, lease: str) -> None:
        async def extend() -> None:
            async with self.app.db.write() as tx:
                await tx.queue.extend(lease, self.lease_seconds)

        while True:
            await asyncio.sleep(self.lease_seconds / 4)
            await loops.run_logging_faults("a heartbeat", extend)
