"""What a bare `undo` takes back: the last Undo button that was offered, a later decision, or a later import."""

import time
from dataclasses import replace
from typing import NamedTuple

from skills.core.context import Context
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.calling import LAST_UNDO, UNDO, bound, call
from skills.memory.decisions import UNDOABLE
from skills.memory.joining import enter
from skills.memory.showing import note, veiled
from store.records import Action, Memory

FRESH = 15 * 60  # Seconds. An older change may not be the one that is in mind, so it is shown first.
LOOKED_BACK = 50
MOST_SHOWN = 5
NOTHING = f"There is nothing of yours to take back. {cmd('history')} lists earlier decisions."


class Last(NamedTuple):
    at: float
    action: Action | None


def unremember_button(memory: Memory) -> Button:
    """For a memory that has just been told to the bot."""
    said = max((each.conversation_id for each in memory.evidence if each.source == "hearthkeep"), default=0)
    return Button(UNDO, "unremember", {"id": memory.id, "note": said})


async def undo_last(ctx: Context) -> Reply:
    at, action = await _last(ctx)
    if not action:
        return Reply(NOTHING, private=False, data={"restored": 0})
    there = await enter(ctx.app, ctx.caller, space=action.space_id)
    if action.command == "undo-import":  # It asks by itself.
        return await call(there, action.command, action.arguments)
    if time.time() - at > FRESH:
        go_on = Button("Take it back", action.command, action.arguments, "yes")
        asked = Reply("Your last change was a while ago. Take it back?", question=True)
        asked = replace(asked, buttons=(go_on, Button("Cancel", "dismiss", style="no")))
        return await bound(there, await _with_subjects(there, action, asked))
    reply = await call(there, action.command, action.arguments)
    async with ctx.write() as space_tx:
        await space_tx.notes.put(LAST_UNDO, {"token": "", "at": time.time()})
    # Without an Undo of its own, or saying it twice would do the thing again.
    reply = replace(reply, replaces=False, buttons=tuple(each for each in reply.buttons if each.label != UNDO))
    if action.command == "undo" and not reply.title and not reply.items:
        reply = await _with_subjects(there, action, reply)
    return await bound(there, reply)


async def _last(ctx: Context) -> Last:
    async with ctx.read() as space_tx:
        accounts = {ctx.by, *await space_tx.tx.profiles.aliases(ctx.profile.id)}
        found = [Last(0, None)]
        if offered := await space_tx.notes.get(LAST_UNDO):
            found.append(Last(offered["at"], await space_tx.tx.owned_action(offered["token"], ctx.profile.id)))
        changes = await space_tx.journal.newest(LOOKED_BACK, leaving_out=("found", "confirmed"), memory_id=None)
        if change := next((c for c in changes if c.by in accounts and c.action in (*UNDOABLE, "undone")), None):
            undo = Action("", ctx.space.id, "undo", {"ids": [change.memory_id]})
            found.append(Last(change.at, None if change.action == "undone" else undo))
        for task in await space_tx.tasks.all(kind="import"):
            found.append(Last(task.created_at, Action("", ctx.space.id, "undo-import", {"task": task.id})))
    return max(found, key=lambda each: each.at)


async def _with_subjects(ctx: Context, action: Action, reply: Reply) -> Reply:
    """Show the memories or the task that the change was about."""
    ids = action.arguments.get("ids") or [action.arguments.get("id", 0)]
    async with ctx.read() as space_tx:
        task = await space_tx.tasks.get(ids[0]) if action.command == "task-restore" else None
        memories = await space_tx.memories.some(ids[:MOST_SHOWN]) if action.command != "task-restore" else []
    items = [Item(task.title, f"Task {task.id}")] if task else [Item(each.text, note(each)) for each in memories]
    return replace(reply, items=tuple(items), private=True, ephemeral=veiled(ctx.caller.place, memories))
