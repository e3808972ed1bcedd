"""Tasks in plain words: adding one, and finding the one that is meant."""

import re
from dataclasses import replace
from typing import Any

from skills.commitments import clock, dating
from skills.core.context import Context
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.calling import call
from skills.text.english import GRAMMAR
from skills.text.matching import words
from skills.text.wording import stem
from store.records import Task
from store.tasks import OPEN

MOST_CHOICES = 10
_LABELS = {"task done": "Done", "task cancel": "Cancel task", "snooze": "Move"}


async def add(ctx: Context, title: str, due: str, text: str) -> Reply:
    if due and not await dating.when_in(ctx, due, alone=True):
        title, due = f"{title} {due}", ""  # "When I get home" is still worth reading.
    if re.fullmatch("[a-z]+", title.split()[0]):
        title = title[0].upper() + title[1:]
    reply = await call(ctx, "task add", {"title": title} | ({"due": due} if due else {}))
    said = reply.text
    if not reply.data["due"] and re.search(r"(?i)\bremind", text):
        said += " I heard no day or time, so it waits on your board. For a reminder, say “remind me again tomorrow”."
    elif re.search(r"(?i)\b(every|each|daily|weekly)\b", due):
        said += " Reminders do not repeat, so this is the first one only."
    return replace(reply, text=said, items=(Item(reply.data["title"]),), private=True)


async def change(ctx: Context, command: str, arguments: dict[str, Any]) -> Reply:
    """Run a command on the task that the words name. Where several fit, the person chooses."""
    rest = {name: value for name, value in arguments.items() if name == "until"}
    if "id" in arguments:
        return await call(ctx, command, arguments)
    async with ctx.read() as space_tx:
        own = sorted((each for each in await space_tx.tasks.all(OPEN) if not each.kind), key=lambda t: -t.updated_at)
    if not own:
        return Reply(f"You have no open tasks, so I changed nothing. See {cmd('board')}.", private=False)
    wanted = _stems(arguments["task"])
    shared = {task.id: len(wanted & _stems(task.title)) for task in own}
    best = [task for task in own if shared[task.id] == max(shared.values())]
    # With no words it is the task that was last added or reminded of.
    if not wanted or (len(best) == 1 and 2 * shared[best[0].id] >= len(wanted)):
        reply = await call(ctx, command, {"id": best[0].id} | rest)
        return replace(reply, items=(Item(best[0].title),), private=True)
    items = (_entry(task, Button(_LABELS[command], command, {"id": task.id} | rest)) for task in best[:MOST_CHOICES])
    return Reply("Which task do you mean?", items=tuple(items))


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in GRAMMAR and word not in ("task", "reminder")}


def _entry(task: Task, button: Button) -> Item:
    return Item(task.title, " · ".join(filter(None, (f"#{task.id}", clock.due_text(task.due_at)))), buttons=(button,))
