"""A person's time zone, and the chores that remind them and end what is over."""

import time
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field

from skills.commitments import clock, reminders, tasks
from skills.core import outbox
from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore, follows_memories
from skills.core.replies import Reply, cmd
from store.database import SpaceTransaction
from store.records import Destination, Memory
from store.tasks import OPEN


class TimeZone(Arguments):
    zone: Annotated[str, POSITIONAL] = Field("", max_length=60, description="Such as Europe/Berlin, Tokyo or UTC+2.")


class Snooze(Arguments):
    id: Annotated[Id, POSITIONAL] = Field(description="The task's number.")
    days: int = Field(1, ge=1, le=3650, description="In how many days.")


@command("timezone", "Show or set the time zone of your reminders.", topic="You")
async def timezone(ctx: Context, args: TimeZone) -> Reply:
    name = clock.canonical_zone(args.zone) if args.zone else str(clock.zone_of(ctx.app, ctx.preferences))
    if args.zone:
        await ctx.prefer(clock.PREFERENCE, name)
    now = datetime.fromtimestamp(time.time(), clock.zone_named(name))
    text = f"Your time zone is {name}, where it is {now:%H:%M}. Reminders come at {clock.MORNING:%H:%M} on the day."
    return Reply(text + ("" if args.zone else f" {cmd('timezone CITY')} changes it."), data={"time_zone": name})


@command("snooze", "Be reminded of a task of your own on a later morning.", topic="Board")
async def snooze(ctx: Context, args: Snooze) -> Reply:
    zone = clock.zone_of(ctx.app, ctx.preferences)
    day = datetime.fromtimestamp(time.time(), zone).date() + timedelta(args.days)
    async with ctx.write() as space_tx:
        if not (task := await space_tx.tasks.get(args.id)) or task.kind or task.status not in OPEN:
            raise Refusal(f"Task {args.id} is not an open task of your own. See {cmd('board')}.")
        await space_tx.tasks.update(task.id, state=task.state | {"again": clock.morning(day, zone)})
        reachable = await outbox.home(space_tx)
    text = f"I will remind you of task {task.id} on {day}"
    text += "." if reachable else f", if you have a Discord or Matrix account here by then. See {cmd('whoami')}."
    return Reply(text, private=False, data={"remind": day.isoformat()})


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
