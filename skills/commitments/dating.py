"""Giving a person's own task its day and time from their words, and putting a task back as it was."""

import asyncio
import time
from datetime import datetime
from typing import Any

from skills.commitments import clock
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, cmd
from skills.text.strings import shorten
from skills.text.times import When, read_when
from store.records import Task

EXAMPLES = "tomorrow, Sunday at 6, in 20 minutes or 2031-03-31"


def now_for(ctx: Context) -> datetime:
    return datetime.fromtimestamp(time.time(), clock.zone_of(ctx.app, ctx.preferences))


async def when_in(ctx: Context, words: str, *, alone: bool) -> When | None:
    return await asyncio.to_thread(read_when, words, now_for(ctx), alone=alone)


async def must_read(ctx: Context, words: str) -> When:
    if not (when := await when_in(ctx, words, alone=True)):
        raise Refusal(f"I cannot read “{shorten(words, 60)}” as a day or a time. Say it like {EXAMPLES}.")
    now = now_for(ctx)
    if when.at and (when.day, when.at) < (now.date(), now.time()):
        raise Refusal(f"That has passed: it is {now:%H:%M} in your time zone, {now.tzinfo}. Give a later time.")
    return when


def moment(ctx: Context, when: When) -> float:
    return datetime.combine(when.day, when.at or clock.MORNING, now_for(ctx).tzinfo).timestamp()


def dated(ctx: Context, when: When) -> dict[str, Any]:
    """The fields of a task that is due then."""
    return {"due_at": clock.stored(when), "state": {"again": moment(ctx, when)} if when.counted else {}}


def told(ctx: Context, when: When) -> str:
    """The end of a sentence that says when, so that a misreading shows."""
    now = now_for(ctx)
    words = f"{when.day:%A} {when.day.day} {when.day:%B}" + ("" if when.day.year == now.year else f" {when.day.year}")
    if not when.at:
        return f"{words}."
    if clock.PREFERENCE in ctx.preferences:
        return f"{words} at {when.at:%H:%M}."
    return f"{words} at {when.at:%H:%M} ({now.tzinfo}; {cmd('timezone CITY')} changes that)."


def undo_button(task: Task) -> Button:
    """It puts the task back as it is here."""
    was = {"id": task.id, "status": task.status, "due_at": task.due_at, "state": task.state}
    return Button("Undo", "task-restore", was)
