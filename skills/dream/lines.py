"""Applying the lines of a diff, and taking them back. No line touches a conversation."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import cmd
from skills.dream.inputs import basis, cited, restored
from skills.memory import decisions
from skills.memory.changes import Editor
from skills.memory.repeats import merged_into
from skills.text.strings import count
from store.database import SpaceTransaction
from store.dreams import Action, Proposal
from store.memories import typed
from store.records import Destination, Memory, Sensitivity, Status

Part = Literal["cleaning", "promoting"]
PARTS: dict[Part, tuple[Action, ...]] = {
    "cleaning": ("merge", "supersede", "expire", "shorten", "restore"),
    "promoting": ("keep", "widen", "load"),
}
DROPPING = ("merge", "supersede", "expire")
MOST_DROPPED = 0.25


def drops(lines: Iterable[Proposal]) -> int:
    """How many of these lines drop a memory."""
    return sum(each.action in DROPPING for each in lines)


def too_much(dropped: int, active: int) -> str | None:
    if dropped <= active * MOST_DROPPED:
        return None
    return (
        f"This would drop {dropped:,} of your {count(active, 'active memory')}, over a quarter, so I refuse it. "
        f"{cmd('dream --part')} proposes no more than a quarter, and {cmd('reject')} removes memories one by one."
    )


async def memories_of(space_tx: SpaceTransaction, line: Proposal) -> list[Memory]:
    return await space_tx.memories.some(each for each in (line.memory_id, line.other_id) if each)


def holds(key: bytes, line: Proposal, memories: list[Memory]) -> bool:
    """Whether its memories and its evidence are still as the dream saw them."""
    careful = line.action == "keep" and any(map(decisions.needs_care, memories))
    return basis(key, memories) == line.basis and bool(cited(line, memories)) and not careful


async def describe_restored(ctx: Context) -> dict[str, Memory]:
    """Each wording that a line would restore, as the distiller sees it: the addition may be sensitive, or a power."""
    async with ctx.read() as space_tx:
        lines = [each for each in await space_tx.proposals.all("open") if each.action == "restore"]
        texts = {restored(each, await memories_of(space_tx, each)) for each in lines} - {""}
    if not texts:
        return {}
    from skills.distil.describing import Describer

    describer = await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)
    return await asyncio.to_thread(lambda: {text: describer.describe(text, None) for text in texts})


async def apply(editor: Editor, lines: Sequence[Proposal], described: Mapping[str, Memory]) -> int:
    """Returns how many were applied. The rest were out of date."""
    space_tx, key = editor.space_tx, editor.app.db.key
    sound = [(line, memories) for line in lines if holds(key, line, memories := await memories_of(space_tx, line))]
    sound = [(line, found) for line, found in sound if line.action != "restore" or restored(line, found) in described]
    # The store may have shrunk since the dream. What this diff has already dropped counts on both sides.
    dreams = {line.dream for line in lines}
    before = drops(each for each in await space_tx.proposals.all("applied") if each.dream in dreams)
    now = drops(line for line, _ in sound)
    if now and (why := too_much(before + now, before + await space_tx.memories.count([Status.ACTIVE]))):
        raise Refusal(why)
    for line in lines:
        await space_tx.proposals.update(line.id, state="outdated")
    for line, memories in sound:
        editor.next_decision()
        lent = await _copy_evidence(space_tx, *memories) if line.action == "merge" else []
        await _change(editor, line, memories, described)
        await space_tx.proposals.update(line.id, state="applied", batch=editor.batch, lent=lent)
    return len(sound)


async def _copy_evidence(space_tx: SpaceTransaction, repeat: Memory, kept: Memory) -> list[int]:
    """Give the kept memory its repeat's evidence. Returns the ids of the messages that it gained."""
    quoted = {each.message_id for each in (await space_tx.memories.get(kept.id) or kept).evidence}
    new = [each for each in repeat.evidence if each.message_id not in quoted]
    for each in new:
        await space_tx.memories.add_evidence(kept.id, each.message_id, each.start, each.end)
    return [each.message_id for each in new]


async def _change(editor: Editor, line: Proposal, memories: list[Memory], described: Mapping[str, Memory]) -> None:
    memory, other = memories[0], memories[-1]
    if line.action == "supersede":
        await decisions.supersede(editor, memory, other)
    elif line.action == "keep":
        await decisions.approve(editor, memory)
    elif text := restored(line, memories):
        seen = described[text]
        values: dict[str, Any] = {"grants_power": True, "ask_first": True} if seen.grants_power else {}
        if seen.sensitivity != Sensitivity.NONE:
            values["sensitivity"] = seen.sensitivity
        await editor.change(memory, "restored", text=text, **values)
    else:
        why = (
            "Its date has passed." if memory.expires_at else "It was for a while, and you have not mentioned it since."
        )
        ended = memory.expires_at or time.time()
        changes: dict[Action, tuple[str, dict[str, Any]]] = {
            "merge": ("merged", merged_into(memory, other)),
            "expire": ("expired", {"status": Status.EXPIRED, "ended_at": ended, "reason": why}),
            "shorten": ("shortened", {"text": line.text}),
            "widen": ("promoted", {"project": None}),
            "load": ("promoted", {"destination": Destination.AGENT_MEMORY}),
        }
        action, values = changes[line.action]
        await editor.change(memory, action, **values)


async def skip(editor: Editor, lines: Sequence[Proposal]) -> int:
    for line in lines:
        await editor.space_tx.proposals.update(line.id, state="skipped", text=None)
        await editor.space_tx.memories.log(line.memory_id, editor.batch, editor.by, "left as it is", {}, {})
    return len(lines)


async def undo(editor: Editor, lines: Sequence[Proposal]) -> int:
    """Take back applied lines, and return how many. A memory that its owner has changed since is left alone."""
    space_tx, undone = editor.space_tx, 0
    for line in reversed(lines):
        editor.next_decision()
        restored = False
        for change in reversed(await space_tx.memories.batch(line.batch or "")):
            now = await space_tx.memories.get(change.memory_id)
            if now and all(getattr(now, name) == value for name, value in change.after.items()):
                restored |= await editor.change(now, "undone", **typed(change.before))
        if restored:
            await space_tx.proposals.take_back_evidence(line.other_id or 0, line.lent)
            await space_tx.proposals.update(line.id, state="undone", text=None)
            undone += 1
    return undone
