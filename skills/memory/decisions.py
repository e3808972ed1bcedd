"""What approving, rejecting, settling a conflict and undoing do. Each is harmless when repeated."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal

from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import cmd
from skills.memory.cards import old_and_new
from skills.memory.changes import Editor, editing
from skills.memory.gate import CONFLICT
from skills.memory.repeats import replace_parts
from skills.memory.rounds import Round
from skills.memory.showing import last_said
from store.bound import chunks
from store.database import SpaceTransaction
from store.memories import LIVE, typed
from store.records import Memory, Status

Decision = Callable[[Editor, Memory], Awaitable[bool]]
Side = Literal["new", "old", "both"]
UNDOABLE = ("approved", "rejected", "superseded", "edited", "limited")
PER_TRANSACTION = 20


async def find(space_tx: SpaceTransaction, ids: Sequence[int]) -> list[Memory]:
    """The memory with this id. Someone else's is refused in the same words as one that does not exist."""
    found = await space_tx.memories.some(ids)
    if missing := set(ids) - {memory.id for memory in found}:
        raise Refusal(f"You have no memory {min(missing)} in this space. Nothing was changed. See {cmd('memories')}.")
    return found


async def decide(
    ctx: Context, ids: Sequence[int], decision: Decision, *, only_pending: bool = False, paging: bool = False
) -> list[int]:
    """Apply a decision to each memory that exists, in short transactions. Returns those that it changed.

    Someone who is `paging` gets no new cards, which would only repeat their next page.
    """
    changed = []
    parts = list(chunks(dict.fromkeys(ids), PER_TRANSACTION))
    for some in parts:
        deals = some is parts[-1] and not paging  # Earlier, it would deal cards that the next part decides.
        async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by, deal=deals) as editor:
            if paging:
                progress = await Round.of(space_tx)
                progress.restart()
                progress.paged = time.time()
                await progress.save(space_tx)
            for memory_id in some:
                editor.next_decision()
                # Read now, because deciding one side of a conflict changes the other.
                memory = await space_tx.memories.get(memory_id)
                if memory and (memory.status == Status.PENDING or not only_pending) and await decision(editor, memory):
                    changed.append(memory_id)
    return changed


async def _activate(editor: Editor, memory: Memory, **limits: Any) -> bool:
    if memory.status == Status.ACTIVE:
        return False
    # A power that nobody has set limits on is used only after asking.
    values = {"reason": "You approved it.", "ask_first": memory.grants_power, "superseded_by": None, "ended_at": None}
    if approved := await editor.change(memory, "approved", status=Status.ACTIVE, **values | limits):
        await replace_parts(editor, memory.id)
    return approved


async def supersede(editor: Editor, loser: Memory, winner: Memory) -> bool:
    ended_at = winner.said_at if winner.said_at and winner.said_at > (last_said(loser) or 0) else time.time()
    values = {"superseded_by": winner.id, "ended_at": ended_at, "reason": f"Memory {winner.id} took its place."}
    return await editor.change(loser, "superseded", status=Status.SUPERSEDED, **values)


async def approve(editor: Editor, memory: Memory, **limits: Any) -> bool:
    """Approving one side of a conflict supersedes the other, also when that one had won before."""
    if not await _activate(editor, memory, **limits):
        return False
    winner = memory.superseded_by if memory.status == Status.SUPERSEDED else None
    for rival in await editor.space_tx.memories.some([*memory.conflicts_with, winner or 0]):
        if rival.status in LIVE:
            await supersede(editor, rival, memory)
    return True


async def reject(editor: Editor, memory: Memory) -> bool:
    if not await editor.change(memory, "rejected", status=Status.REJECTED, reason="You rejected it."):
        return False
    for rival in await editor.space_tx.memories.some(memory.conflicts_with):
        if rival.reason == CONFLICT and not rival.conflicts_with:
            await editor.change(rival, "cleared", reason=f"It disagreed with memory {memory.id}, which you rejected.")
    return True


async def keep(editor: Editor, memory: Memory, which: Side) -> bool:
    rivals = await editor.space_tx.memories.some(memory.conflicts_with)
    if not rivals:
        return False
    old, new = old_and_new(memory, rivals)
    kept, losers = {"both": (old + new, []), "new": (new, old), "old": (old, new)}[which]
    for each in kept:
        # A rival that also disagrees with a third memory has that still to settle.
        if set(each.conflicts_with) <= {memory.id, *memory.conflicts_with}:
            await _activate(editor, each)
    for each in losers:
        await supersede(editor, each, memory if memory in kept else kept[0])
    return True


async def undo(editor: Editor, memory: Memory) -> bool:
    """Take back the last decision about a memory, with all else that the same decision changed."""
    history = [
        each for each in await editor.space_tx.memories.history(memory.id) if each.action in (*UNDOABLE, "undone")
    ]
    if not history or history[-1].action == "undone":
        return False
    undone = False
    for change in reversed(await editor.space_tx.memories.batch(history[-1].batch)):
        now = await editor.space_tx.memories.get(change.memory_id)
        if now and all(getattr(now, name) == value for name, value in change.after.items()):
            undone |= await editor.change(now, "undone", **typed(change.before))
    return undone


def needs_care(memory: Memory) -> bool:
    """Whether it must be approved by itself rather than in bulk."""
    return memory.status in LIVE and bool(memory.conflicts_with or memory.grants_power)
