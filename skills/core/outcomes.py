"""How a job's run ends. Code, never a model, closes or blocks a task."""

import logging
import time
from dataclasses import replace
from typing import Any

from skills.core import outbox
from skills.core.errors import Blocked, FinalRefusal, Refusal, Unavailable, log_fault
from skills.core.hooks import JOBS
from skills.core.jobs import BOT, Ask, GiveWay, Job, LeaseLost, private_place, show
from skills.core.replies import Button, Reply, cmd
from store.database import SpaceTransaction
from store.errors import Damaged, DiskFault, DiskFull, lacks_room
from store.records import TaskStatus

log = logging.getLogger(__name__)
MOST_ATTEMPTS = 8
LONGEST_WAIT = 900.0


async def run(job: Job) -> None:
    task = job.task
    try:
        if task.attempts >= MOST_ATTEMPTS:
            raise Blocked("crashed", "The bot stopped each time it tried this. Ask the operator to look at its log.")
        report = await JOBS[task.kind or ""](job)
        await _end(job, TaskStatus.DONE, report, "Done.")
    except LeaseLost:
        log.info("task %d was taken from this worker", task.id)
    except GiveWay:
        await _later(job, 0.0, attempts=0)
    except Ask as ask:
        await _end(job, TaskStatus.REVIEW, replace(ask.reply, question=True), "Waiting for an answer.")
    except Unavailable as error:
        async with job.app.db.reading(job.space_id) as space_tx:
            attempts = (await space_tx.tasks.get(task.id) or task).attempts + 1
        if attempts < MOST_ATTEMPTS:
            await _later(job, min(error.retry_after or 2.0**attempts, LONGEST_WAIT), attempts, str(error))
        else:
            await _block(job, "unavailable", str(error))
    except Blocked as blocked:
        await _block(job, blocked.kind, str(blocked))
    except Refusal as refusal:
        await _block(job, "refused", str(refusal), retry=not isinstance(refusal, FinalRefusal))
    except Damaged as error:
        await _block(job, "damaged", str(error))
    except Exception as error:
        if isinstance(error, DiskFull) or lacks_room(error):
            await _block(job, "disk_full", str(DiskFull()))
        elif isinstance(error, DiskFault):
            await _block(job, "disk", str(error))
        else:
            reference = log_fault(log, f"task {task.id}", error)
            await _block(job, "fault", f"Something went wrong in the bot. Tell the operator: fault {reference}.")


async def _later(job: Job, seconds: float, attempts: int, why: str = "") -> None:
    again: dict[str, Any] = {"status": TaskStatus.TODO, "not_before": time.time() + seconds, "attempts": attempts}
    async with job.app.db.writing(job.space_id) as space_tx:
        if await space_tx.tasks.update(job.task.id, holding=job.task.lease, **again) and why:
            await space_tx.tasks.comment(job.task.id, BOT, f"{why} Trying again in {seconds:.0f} s.")


async def _block(job: Job, kind: str, reason: str, *, retry: bool = True) -> None:
    log.warning("task %d is blocked: %s", job.task.id, kind)
    buttons = (Button("Retry", "task retry", {"id": job.task.id}),) if retry else ()
    reply = Reply(reason, f"Task {job.task.id} is blocked", buttons=buttons, refused=True)
    await _end(job, TaskStatus.BLOCKED, reply, f"Blocked: {reason}", block_kind=kind, block_reason=reason)


async def _end(job: Job, status: TaskStatus, reply: Reply, comment: str, **values: Any) -> None:
    task = job.task
    async with job.app.db.writing(job.space_id) as space_tx:
        reply = await outbox.bind(job.app, space_tx, reply)
        if not await space_tx.tasks.update(
            task.id, holding=task.lease, status=status, result=outbox.dump(reply), **values
        ):
            return
        await space_tx.tasks.comment(task.id, BOT, comment)
        if replace(reply, data=None) != Reply():
            await _announce(job, space_tx, status, reply)


async def _announce(job: Job, space_tx: SpaceTransaction, status: TaskStatus, reply: Reply) -> None:
    if job.place:
        word = {TaskStatus.DONE: "is done", TaskStatus.BLOCKED: "is blocked"}.get(status, "needs your answer")
        public = f"Task {job.task.id} {word}. I sent you the details in private; {cmd('board')} has them too."
        await show(job.app, space_tx, job.task, reply, public=public)
    elif status != TaskStatus.DONE and not job.watcher and (place := await private_place(space_tx, None)):
        # Nobody asked for this run, so only trouble is worth a message, and one message however often it recurs.
        await outbox.post(job.app, space_tx, place, reply, key=f"trouble:{job.task.id}")
