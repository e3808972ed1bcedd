"""Making two profiles one, in one transaction, and taking that back."""

import asyncio
from collections import Counter
from typing import Any

from skills import outbox
from skills.app import App
from skills.distil.compare import Comparer, Relation
from skills.distil.gate import CONFLICT
from skills.distil.keeper import confirmed, link_conflicts
from skills.forget.barred import keep_barred_out
from skills.identity import sharing
from skills.review import decisions
from skills.review.cards import is_newest
from skills.review.changes import Editor, editing
from skills.vectors import unpack
from store.database import Own, Transaction
from store.links import Links, Merge
from store.memories import LIVE, typed
from store.merging import Log, SpaceMerge, hand_over, retire
from store.records import Memory, Profile, Status

# The first word of preferences that name one profile's space, account or model, which no other may inherit.
NOT_HANDED_ON = ("space", "home", "card_thread", "model", "spent")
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
            async with editing(app, tx.space(targets[space.name]), by) as editor:
                log["spaces"].append(await _merge_space(editor, theirs, profile, counts))
        else:
            log["whole"].append(space.id)
    log["preferences"] = await _merge_preferences(tx, profile, other)
    await hand_over(tx.connection, log["peers"], log["whole"], profile.id)
    await retire(tx.connection, other.id, profile.id)
    await Links(tx.connection).record(profile.id, other.id, log)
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


async def _unmerge_preferences(tx: Transaction, last: Merge) -> None:
    ours = await tx.profiles.preferences(last.profile_id)
    for key, added in last.log["preferences"].items():
        if isinstance(added, list):
            await tx.profiles.prefer(last.profile_id, key, [each for each in ours.get(key, []) if each not in added])
        elif ours.get(key) == added:
            await tx.profiles.prefer(last.profile_id, key, None)


async def _merge_space(editor: Editor, theirs: Own, owner: Profile, counts: Counter[str]) -> Log:
    own = editor.own
    known, arriving = await own.memories.all(Status), await theirs.memories.all(Status)
    mover = SpaceMerge(own.tx.connection, theirs.space_id, own.space_id)
    log = await mover.move() | {"source": theirs.space_id, "target": own.space_id, "batch": editor.batch}
    packed = await own.memories.vectors(None)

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
            and len(pair := await own.memories.some([heirs.get(relation.same, relation.same), memory.id])) == 2
        ):
            kept, repeat = sorted(pair, key=lambda each: -FIRMNESS[each.status])
            await _fold(editor, owner, kept, repeat)
            await mover.fold_memory(repeat.id, kept.id, log)
            heirs |= {key: kept.id for key, heir in heirs.items() if heir == repeat.id} | {repeat.id: kept.id}
            counts["folded"] += 1
    for memory, relation in relations:
        if relation.conflicts and memory.status in LIVE:
            counts["conflicts"] += await _conflict(editor, memory.id, relation.conflicts)
    before = await own.memories.count(Status)
    await keep_barred_out(editor)
    counts["forgotten"] += before - await own.memories.count(Status)
    return log


async def _fold(editor: Editor, owner: Profile, kept: Memory, repeat: Memory) -> None:
    memories = editor.own.memories
    seen = {(each.conversation, each.quote) for each in kept.evidence}
    for each in repeat.evidence:
        if (each.conversation, each.quote) not in seen:
            await memories.add_evidence(kept.id, each.message_id, each.start, each.end)
    if {each.conversation for each in repeat.evidence} - {conversation for conversation, _ in seen}:
        await editor.change(kept, "confirmed", confidence=confirmed(kept.confidence, repeat.confidence))
    await link_conflicts(editor, kept, await memories.some(set(repeat.conflicts_with) - {kept.id}))
    if await sharing.take_back(editor.own.tx, repeat.id) and kept.status == Status.ACTIVE:
        await sharing.share(editor.own.tx, owner, kept)
    await editor.hide(repeat)


async def _conflict(editor: Editor, memory_id: int, rival_ids: list[int]) -> bool:
    memory = await editor.own.memories.get(memory_id)
    rivals = [each for each in await editor.own.memories.some(rival_ids) if each.status in LIVE]
    if not memory or not rivals:
        return False
    await link_conflicts(editor, memory, rivals)
    for rival in rivals:
        if memory.status == rival.status == Status.ACTIVE:
            newer = memory if is_newest(memory, [rival]) else rival
            await editor.change(newer, "held", status=Status.PENDING, reason=CONFLICT)
    return True


async def unmerge(app: App, tx: Transaction, last: Merge, by: str) -> None:
    log = last.log
    # An account that has been unlinked since belongs to neither.
    peers = set(log["peers"]) & set(await tx.profiles.aliases(last.profile_id))
    await retire(tx.connection, last.other_id, None)
    await hand_over(tx.connection, peers, log["whole"], last.other_id)
    await _unmerge_preferences(tx, last)
    for part in log["spaces"]:
        ours, theirs = tx.space(part["target"]), tx.space(part["source"])
        await SpaceMerge(tx.connection, theirs.space_id, ours.space_id).move_back(part, peers)
        for own, other in ((ours, theirs), (theirs, ours)):
            gone = [memory.id for memory in await other.memories.all(Status, bare=True)]
            async with editing(app, own, by) as editor:
                await own.posts.withdraw(
                    post.id for post in await own.posts.showing(gone) + await own.posts.open_cards()
                )
                await _restore(editor, part)
    await outbox.cut_off(tx, last.profile_id, peers)
    await outbox.cut_off(tx, last.other_id, await tx.profiles.aliases(last.profile_id))
    await Links(tx.connection).drop_merge(last)


async def _restore(editor: Editor, part: Log) -> None:
    """Take back what the other side's memories did to this side's."""
    memories = editor.own.memories
    for memory in await memories.all([Status.SUPERSEDED], bare=True):
        if memory.superseded_by and not await memories.get(memory.superseded_by):
            await decisions.undo(editor, memory)
    for change in reversed(await memories.batch(part["batch"])):
        now = await memories.get(change.memory_id)
        if now and change.action != "rejected" and all(getattr(now, name) == to for name, to in change.after.items()):
            await editor.change(now, "unmerged", **typed(change.before))
    for memory in await memories.some(part["memories"]):
        await editor.reveal(memory)
