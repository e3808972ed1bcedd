"""What becomes of two memories that say the same, or of which one says more."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from skills.memory import sharing
from skills.memory.changes import Editor
from store.database import SpaceTransaction
from store.memories import LIVE
from store.records import Memory, Status

if TYPE_CHECKING:  # It would load NumPy at every start.
    from skills.memory.compare import Fit, Match


def merged_into(repeat: Memory, kept: Memory) -> dict[str, object]:
    """A repeat ends where it began, so that no look at the past shows the fact twice."""
    ending = {"ended_at": repeat.said_at or 0, "reason": f"It repeats memory {kept.id}."}
    return {"status": Status.SUPERSEDED, "superseded_by": kept.id, **ending}


def was_merged(memory: Memory) -> bool:
    return memory.status == Status.SUPERSEDED and memory.ended_at == (memory.said_at or 0)


async def matched(space_tx: SpaceTransaction, matches: Iterable["Match"]) -> list[tuple[Memory, "Fit"]]:
    """The memories as they are now, less any that were reworded since they were judged.

    One that was merged into another is answered for by that other, which may say more.
    """
    from skills.memory.compare import Fit

    found = []
    for match in matches:
        memory, fit, seen = await space_tx.memories.get(match.id), match.fit, set[int]()
        if not memory or memory.text != match.text:
            continue
        while was_merged(memory) and memory.id not in seen:
            seen.add(memory.id)
            memory = await space_tx.memories.get(memory.superseded_by or 0) or memory
        if memory.id == match.id:
            found.append((memory, fit))
        elif fit != Fit.FULLER:
            found.append((memory, fit if fit == Fit.CONFLICT else Fit.PART))
    return found


def may_replace(fuller: Memory, part: Memory) -> bool:
    """Not across limits, and never a pinned one. What was inferred takes nothing's place until it is approved."""
    limits = {(each.project, each.expires_at, each.grants_power, each.ask_first) for each in (fuller, part)}
    if len(limits) > 1 or part.pinned or part.status not in LIVE:
        return False
    return fuller.status == Status.ACTIVE or part.status == Status.ACTIVE or not fuller.inferred


async def replace_part(editor: Editor, fuller: Memory, part: Memory) -> bool:
    """Whether the fuller one took its place. If that one waits for review, an active part stays in use until then."""
    if fuller.status not in LIVE or not may_replace(fuller, part):
        return False
    if (fuller.status, part.status) == (Status.PENDING, Status.ACTIVE):
        await editor.change(part, "extended", superseded_by=fuller.id)
        return False
    for each in part.evidence:
        await editor.space_tx.memories.add_evidence(fuller.id, each.message_id, each.start, each.end)
    if fuller.status == Status.ACTIVE:
        await sharing.hand_on(editor.space_tx.tx, part.id, fuller.id)
    if part.said_at and part.said_at < (fuller.said_at or 0):
        await editor.change(fuller, "confirmed", said_at=part.said_at)
    return await editor.change(part, "merged", **merged_into(part, fuller))


async def replace_parts(editor: Editor, memory_id: int) -> None:
    """A memory has been approved, so those that stayed in use while it waited give way, unless an edit lost some."""
    space_tx = editor.space_tx
    for part in await space_tx.memories.some(await space_tx.imports.superseded_by(memory_id)):
        if part.status == Status.ACTIVE and (fuller := await space_tx.memories.get(memory_id)):
            from skills.memory.compare.guards import loses

            if not loses(part, fuller):
                # Apart, so that the merge's own entry in the history holds all that taking it back needs.
                await editor.change(part, "extended", superseded_by=None)
                await replace_part(editor, fuller, replace(part, superseded_by=None))
