"""Reminders. Nothing is set in advance: what is due is worked out from the board, so a restart loses none."""

import secrets
import time
from datetime import datetime, tzinfo

from skills.commitments import clock
from skills.commitments.tasks import is_commitment
from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place
from skills.core.jobs import BOT
from skills.core.replies import Button, Reply
from skills.memory.changes import editing
from skills.memory.showing import veiled
from skills.text.strings import day
from store.database import SpaceTransaction
from store.memories import LIVE
from store.records import DAY, Memory, Status, Task, TaskStatus
from store.tasks import OPEN

TOO_LATE = 7 * DAY  # After a longer outage, old reminders would only be a flood.


async def zone(app: App, space_tx: SpaceTransaction) -> tzinfo:
    profile = await space_tx.tx.profiles.owner(space_tx.space_id)
    return clock.zone_of(app, await space_tx.tx.profiles.preferences(profile.id) if profile else {})


def next_reminder(task: Task, where: tzinfo) -> float | None:
    if task.kind or task.status not in OPEN:
        return None
    if again := task.state.get("again"):
        return float(again)
    if task.due_at and task.state.get("reminded") != day(task.due_at):
        return clock.remind_at(task.due_at, task.title, where)
    return None


async def due(app: App, space_tx: SpaceTransaction) -> list[Task]:
    tasks = [each for each in await space_tx.tasks.all(OPEN) if not each.kind]
    if not tasks or not await outbox.home(space_tx):
        return []
    where, now = await zone(app, space_tx), time.time()
    return [each for each in tasks if (at := next_reminder(each, where)) and now - TOO_LATE < at <= now]


async def send(app: App, space_tx: SpaceTransaction) -> None:
    """Queue the reminders that are due, in the transaction that marks them as sent."""
    if not (place := await outbox.home(space_tx)):
        return
    today = datetime.fromtimestamp(time.time(), await zone(app, space_tx)).date()
    for task in await due(app, space_tx):
        memories = await space_tx.memories.some([task.memory_id or 0])
        passed = task.due_at and clock.due_day(task.due_at) <= today
        when = "Reminder"
        if task.due_at:
            when += ": due today" if clock.due_day(task.due_at) == today else f": due {day(task.due_at)}"
        if task.due_at and (at := clock.due_time(task.due_at)):
            when += f" at {at:%H:%M}"
        key = f"task:{task.id}:reminder-{secrets.token_hex(4)}"
        reply = _reminder(task, memories, place, when)
        await outbox.post(app, space_tx, place, reply, key=key, about=[each.id for each in memories])
        # One that was asked for ahead of the day does not stand in for the day's own.
        early = task.state.get("again") and not passed
        reminded = task.state.get("reminded") if early else day(task.due_at)
        await space_tx.tasks.update(task.id, state=task.state | {"reminded": reminded, "again": None})


def _reminder(task: Task, memories: list[Memory], place: Place, title: str) -> Reply:
    buttons = [Button("Done", "task done", {"id": task.id}, "yes"), Button("Tomorrow", "snooze", {"id": task.id})]
    if veiled(place, memories):
        return Reply(task.title, title, buttons=(Button("Show", "show", {"id": task.memory_id}), *buttons))
    return Reply(memories[0].text if memories else task.title, title, buttons=tuple(buttons))


async def ended(app: App, space_tx: SpaceTransaction) -> list[Memory]:
    """The memories whose last day is over where their owner lives, and the undated commitments that are done."""
    now, live = time.time(), await space_tx.memories.all(LIVE, bare=True)
    past = [each for each in live if each.expires_at and each.expires_at < now]
    where = await zone(app, space_tx) if past else None
    undated = [each for each in live if is_commitment(each) and not each.expires_at and not each.pinned]
    done = {each.memory_id for each in await space_tx.tasks.all([TaskStatus.DONE])} if undated else set()
    over = [each for each in past if where and clock.over(each.expires_at or 0, where, now)]
    return over + [each for each in undated if each.id in done]


async def expire(app: App, space_tx: SpaceTransaction) -> None:
    async with editing(app, space_tx, BOT) as editor:
        for memory in await ended(app, space_tx):
            editor.next_decision()
            reason = "Its date has passed." if memory.expires_at else "Its task is done."
            values = {"status": Status.EXPIRED, "ended_at": memory.expires_at or time.time(), "reason": reason}
            await editor.change(memory, "expired", **values)
