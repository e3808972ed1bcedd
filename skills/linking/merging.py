"""Making two profiles one, in one transaction."""

import asyncio
from collections import Counter
from typing import Any

from skills.core.app import App
from skills.forget.before_merge import keep_barred_out
from skills.linking.unmerging import rule_digest
from skills.memory import sharing
from skills.memory.cards import is_newest
from skills.memory.changes import Editor, editing
from skills.memory.compare import Comparer, Relation
from skills.memory.gate import CONFLICT
from skills.memory.intake import RULES
from skills.memory.keeper import confirmed, link_conflicts
from skills.text.vectors import unpack
from store.database import SpaceTransaction, Transaction
from store.memories import LIVE
from store.merging import Log
from store.records import Memory, Profile, Status

# The first word of preferences that name one profile's space, account or model, which no other may inherit.
NOT_HANDED_ON = ("space", "home", "card_thread", "model", "spent", "link")
# Of two repeats, the one with the firmer decision stays in sight.
FIRMNESS = {Status.PENDING: 0, Status.ACTIVE: 1, Status.EXPIRED: 2, Status.SUPERSEDED: 2, Status.REJECTED: 3}


async def merge(app: App, tx: Transaction, profile: Profile, other: Profile, by: str) -> Counter[str]:
    """Move all of `other` into `profile`. Spaces of the same name become one."""
    counts = Counter[str](conversations=0, memories=0, tasks=0, folded=0, conflicts=0, forgotten=0)
    targets = {space.name: space.id for space in await tx.profiles.spaces(profile.id)}
    log: Log = {"name": other.name, "peers": await tx.profiles.aliases(other.id), "whole": [], "spaces": []}
    for space in await tx.profiles.spaces(other.id):
        theirs = tx.space(space.id)
        counts.update(conversations=await theirs.conversations.count(), memories=await theirs.memories.count(Status))
        counts.update(tasks=len(await theirs.tasks.all()))
        if space.name in targets:
            ours = tx.space(targets[space.name])
            counts["forgotten"] += await keep_barred_out(app, ours, theirs, by)
            async with editing(app, ours, by) as editor:
                log["spaces"].append(await _merge_space(editor, theirs, counts))
        else:
            log["whole"].append(space.id)
    log["preferences"] = await _merge_preferences(tx, profile, other)
    log["rules"] = [rule_digest(app, each) for each in (await tx.profiles.preferences(profile.id)).get(RULES, [])]
    await tx.profiles.hand_over(log["peers"], log["whole"], profile.id)
    await tx.profiles.retire(other.id, profile.id)
    await tx.links.record(profile.id, other.id, log)
    return counts


async def _merge_preferences(tx: Transaction, profile: Profile, other: Profile) -> dict[str, Any]:
    """Gaps are filled and lists, such as `never` rules, are joined. Returns what was added, by key."""
    ours, added = await tx.profiles.preferences(profile.id), {}
    for key, value in (await tx.profiles.preferences(other.id)).items():
        if isinstance(value, list):
            added[key] = [each for each in value if each not in ours.get(key, [])]
            await tx.profiles.prefer(profile.id, key, ours.get(key, []) + added[key])
        elif key not in ours and key.split()[0] not in NOT_HANDED_ON:
            added[key] = value
            await tx.profiles.prefer(profile.id, key, value)
    return added


async def _merge_space(editor: Editor, theirs: SpaceTransaction, counts: Counter[str]) -> Log:
    space_tx = editor.space_tx
    known, arriving = await space_tx.memories.all(Status), await theirs.memories.all(Status)
    mover = space_tx.tx.space_merge(theirs.space_id, space_tx.space_id)
    log = await mover.move() | {"source": theirs.space_id, "target": space_tx.space_id, "batch": editor.batch}
    log["shared"] = []
    packed = await space_tx.memories.vectors(None)

    def relate() -> list[Relation]:
        comparer = Comparer()
        vectors = {key: unpack(value) for key, value in packed.items()}
        for memory in known:
            comparer.add(memory, vectors.get(memory.id))
        return [comparer.relate(memory, vectors.get(memory.id)) for memory in arriving]

    relations = list(zip(arriving, await asyncio.to_thread(relate), strict=True))
    heirs: dict[int, int] = {}
    for memory, relation in relations:
        if (
            relation.same
            and len(pair := await space_tx.memories.some([heirs.get(relation.same, relation.same), memory.id])) == 2
        ):
            kept, repeat = sorted(pair, key=lambda each: -FIRMNESS[each.status])
            await _fold(editor, kept, repeat, log)
            await mover.fold_memory(repeat.id, kept.id, log)
            heirs |= {key: kept.id for key, heir in heirs.items() if heir == repeat.id} | {repeat.id: kept.id}
            counts["folded"] += 1
    for memory, relation in relations:
        if relation.conflicts and memory.status in LIVE:
            counts["conflicts"] += await _conflict(editor, memory.id, relation.conflicts)
    return log


async def _fold(editor: Editor, kept: Memory, repeat: Memory, log: Log) -> None:
    memories = editor.space_tx.memories
    seen = {(each.conversation, each.quote) for each in kept.evidence}
    for each in repeat.evidence:
        if (each.conversation, each.quote) not in seen:
            await memories.add_evidence(kept.id, each.message_id, each.start, each.end)
    if {each.conversation for each in repeat.evidence} - {conversation for conversation, _ in seen}:
        await editor.change(kept, "confirmed", confidence=confirmed(kept.confidence, repeat.confidence))
    await link_conflicts(editor, kept, await memories.some(set(repeat.conflicts_with) - {kept.id}))
    # The household's copy keeps its own wording, since the memory that stays may say more than was shared.
    if kept.status == Status.ACTIVE and (copy_id := await sharing.hand_on(editor.space_tx.tx, repeat.id, kept.id)):
        log["shared"].append([copy_id, repeat.id])
    await editor.hide(repeat)


async def _conflict(editor: Editor, memory_id: int, rival_ids: list[int]) -> bool:
    memory = await editor.space_tx.memories.get(memory_id)
    rivals = [each for each in await editor.space_tx.memories.some(rival_ids) if each.status in LIVE]
    if not memory or not rivals:
        return False
    await link_conflicts(editor, memory, rivals)
    for rival in rivals:
        if memory.status == rival.status == Status.ACTIVE:
            newer = memory if is_newest(memory, [rival]) else rival
            await editor.change(newer, "held", status=Status.PENDING, reason=CONFLICT)
    return True
