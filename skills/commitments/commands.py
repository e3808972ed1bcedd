"""A person's time zone, and the chores that remind them and end what is over."""

import time
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import Field

from skills.commitments import clock, dating, reminders, tasks
from skills.core import outbox
from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore, follows_memories
from skills.core.replies import Button, Item, Reply, cmd
from skills.text.times import When
from store.database import SpaceTransaction
from store.records import Destination, Memory, TaskStatus
from store.tasks import OPEN


class TimeZone(Arguments):
    zone: Annotated[str, POSITIONAL] = Field("", max_length=60, description="Such as Europe/Berlin, Tokyo or UTC+2.")


class Snooze(Arguments):
    id: Annotated[Id, POSITIONAL] = Field(description="The task's number.")
    days: int = Field(1, ge=1, le=3650, description="In how many days.")
    until: str | None = Field(None, max_length=100, description=f"Move it to this time, such as {dating.EXAMPLES}.")


class Restore(Arguments):
    id: Id
    status: TaskStatus
    due_at: float | None = None
    state: dict[str, Any] = Field(default_factory=dict)


@command("timezone", "Show or set the time zone of your reminders.", topic="You")
async def timezone(ctx: Context, args: TimeZone) -> Reply:
    name = clock.canonical_zone(args.zone) if args.zone else str(clock.zone_of(ctx.app, ctx.preferences))
    if args.zone:
        await ctx.prefer(clock.PREFERENCE, name)
    now = datetime.fromtimestamp(time.time(), clock.zone_named(name))
    text = f"Your time zone is {name}, where it is {now:%H:%M}. "
    text += f"Reminders come at {clock.MORNING:%H:%M} on the day, unless you name a time."
    if not args.zone:
        return Reply(f"{text} {cmd('timezone CITY')} changes it.", data={"time_zone": name})
    undo = Button("Undo", "timezone", {"zone": str(clock.zone_of(ctx.app, ctx.preferences))})
    return Reply(text, buttons=(undo,), data={"time_zone": name})


@command("snooze", "Be reminded of a task of your own later.", topic="Board")
async def snooze(ctx: Context, args: Snooze) -> Reply:
    when = When(dating.now_for(ctx).date() + timedelta(args.days))
    if args.until:
        when = await dating.must_read(ctx, args.until)
    async with ctx.write() as space_tx:
        if not (task := await space_tx.tasks.get(args.id)) or task.kind or task.status not in OPEN:
            raise Refusal(f"Task {args.id} is not an open task of your own. See {cmd('board')}.")
        # A commitment's day is its memory's, so only its reminder moves.
        if args.until and not task.memory_id:
            await space_tx.tasks.update(task.id, **dating.dated(ctx, when))
        else:
            await space_tx.tasks.update(task.id, state=task.state | {"again": dating.moment(ctx, when)})
        reachable = await outbox.home(space_tx)
    text = f"I will remind you of task {task.id} on {dating.told(ctx, when)}"
    if not reachable:
        text += f" That needs a Discord or Matrix account here by then. See {cmd('whoami')}."
    return Reply(text, buttons=(dating.undo_button(task),), private=False, data={"remind": when.day.isoformat()})


@command("task-restore", "Put a task of your own back as it was.", topic="Board", where="buttons")
async def restore(ctx: Context, args: Restore) -> Reply:
    async with ctx.write() as space_tx:
        if not (task := await space_tx.tasks.get(args.id)) or task.kind:
            raise Refusal(f"Task {args.id} is not a task of your own. See {cmd('board')}.")
        due_at = task.due_at if task.memory_id else args.due_at
        if (task.status, task.due_at, task.state) == (args.status, due_at, args.state):
            return Reply("That has been taken back already.", private=False)
        await space_tx.tasks.update(task.id, status=args.status, due_at=due_at, state=args.state)
        await space_tx.tasks.comment(task.id, ctx.by, "Took the last change back.")
    note = " · ".join(filter(None, (f"#{task.id}", args.status, clock.due_text(due_at))))
    return Reply("Taken back.", items=(Item(task.title, note),), replaces=True, data={"restored": 1})


@follows_memories
async def _keep_task_in_step(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if memory := next(
        (each for each in (before, after) if each and each.destination == Destination.SCHEDULED_TASK), None
    ):
        await tasks.follow(space_tx, memory.id, after)


async def _where_due(
    app: App,
    due: Callable[[App, SpaceTransaction], Awaitable[object]],
    act: Callable[[App, SpaceTransaction], Awaitable[None]],
) -> None:
    """Call `act` for each space in which something is `due`. Reading first saves a write for each of the rest."""
    async with app.db.read() as tx:
        spaces = [each.id for each in await tx.profiles.all_spaces() if await due(app, tx.space(each.id))]
    for space_id in spaces:
        async with app.db.writing(space_id) as space_tx:
            await act(app, space_tx)


@chore(30)
async def remind(app: App) -> None:
    await _where_due(app, reminders.due, reminders.send)


@chore(900)
async def expire(app: App) -> None:
    await _where_due(app, reminders.ended, reminders.expire)
