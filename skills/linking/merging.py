"""Making two profiles one, in one transaction."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from typing import Any

from skills.core.app import App
from skills.forget.by_fingerprints import Scrubs, keep_barred_out, plan_scrubs
from skills.linking.unmerging import rule_digest
from skills.memory import sharing
from skills.memory.changes import Editor, editing
from skills.memory.compare import Comparer, Fit
from skills.memory.gate import CONFLICT, REJECTED_PART
from skills.memory.intake import RULES
from skills.memory.keeper import confirmed, link_conflicts, with_vectors
from skills.memory.repeats import may_replace, replace_part
from store.database import SpaceTransaction, Transaction
from store.memories import LIVE
from store.merging import Log
from store.records import Memory, Profile, Status

# The first word of preferences that name one profile's space, account or model, which no other may inherit.
NOT_HANDED_ON = ("space", "home", "card_thread", "model", "spent", "link")
# Of two repeats, the one with the firmer decision stays in sight.
FIRMNESS = {Status.PENDING: 0, Status.ACTIVE: 1, Status.EXPIRED: 2, Status.SUPERSEDED: 2, Status.REJECTED: 3}


async def prepare(app: App, profile: Profile, other: Profile) -> dict[str, tuple[Comparer, Scrubs]]:
    """Compare the memories of the spaces that will become one, by name. Call it before the write that merges them."""
    prepared = {}
    async with app.db.read() as tx:
        targets = {space.name: space.id for space in await tx.profiles.spaces(profile.id)}
        sources = [space for space in await tx.profiles.spaces(other.id) if space.name in targets]
    for space in sources:
        async with app.db.read() as tx:
            ours, theirs = tx.space(targets[space.name]).memories, tx.space(space.id).memories
            known = with_vectors(await ours.all(Status), await ours.vectors(None))
            arriving = with_vectors(await theirs.all(Status), await theirs.vectors(None))
            scrubs = await plan_scrubs(app, tx.space(targets[space.name]), tx.space(space.id))
        comparer = await asyncio.to_thread(Comparer, app.ports.networks().english, known)
        await asyncio.to_thread(comparer.prepare, arriving, together=False)
        prepared[space.name] = comparer, scrubs
    return prepared


async def merge(
    app: App,
    tx: Transaction,
    profile: Profile,
    other: Profile,
    by: str,
    prepared: Mapping[str, tuple[Comparer, Scrubs]],
) -> Counter[str]:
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
            comparer, scrubs = prepared.get(space.name) or (Comparer(app.ports.networks().english), {})
            counts["forgotten"] += await keep_barred_out(app, ours, theirs, by, scrubs)
            async with editing(app, ours, by) as editor:
                log["spaces"].append(await _merge_space(editor, theirs, comparer, counts))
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


async def _merge_space(editor: Editor, theirs: SpaceTransaction, comparer: Comparer, counts: Counter[str]) -> Log:
    space_tx = editor.space_tx
    known = {each.id: each.text for each in await space_tx.memories.all(Status, bare=True)}
    arriving = await theirs.memories.all(Status)
    mover = space_tx.tx.space_merge(theirs.space_id, space_tx.space_id)
    log = await mover.move() | {"source": theirs.space_id, "target": space_tx.space_id, "batch": editor.batch}
    log["shared"] = []
    matches = [(m, each) for m in arriving for each in comparer.relate(m) if known.get(each.id) == each.text]
    heirs: dict[int, int] = {}
    settled: set[int] = set()
    for memory, match in matches:
        pair = await space_tx.memories.some([heirs.get(match.id, match.id), memory.id])
        if match.fit == Fit.CONFLICT or memory.id in settled or len(pair) < 2:
            continue
        # What took a memory's place may say more than it did.
        fit = Fit.PART if match.id in heirs and known[match.id] != pair[0].text else match.fit
        if (fit == match.fit or match.fit.adds_nothing) and (folding := await _which_stays(editor, *pair, fit=fit)):
            kept, repeat = folding
            await _fold(editor, kept, repeat, log)
            await mover.fold_memory(repeat.id, kept.id, log)
            heirs |= {key: kept.id for key, heir in heirs.items() if heir == repeat.id} | {repeat.id: kept.id}
            settled |= {memory.id} if fit.adds_nothing else set()
            counts["folded"] += 1
    rivals: dict[int, list[int]] = {}
    for memory, match in matches:
        if match.fit == Fit.CONFLICT and memory.status in LIVE and memory.id not in settled:
            rivals.setdefault(memory.id, []).append(heirs.get(match.id, match.id))
    for memory_id, rival_ids in rivals.items():
        counts["conflicts"] += await _conflict(editor, memory_id, rival_ids)
    return log


async def _which_stays(editor: Editor, known: Memory, arriving: Memory, *, fit: Fit) -> tuple[Memory, Memory] | None:
    """The one that stays and the one that is folded into it. None if both stay in sight."""
    if fit in (Fit.IDENTICAL, Fit.SAME):
        return (arriving, known) if FIRMNESS[arriving.status] > FIRMNESS[known.status] else (known, arriving)
    fuller, part = (arriving, known) if fit == Fit.FULLER else (known, arriving)
    if (fuller.status, part.status) == (Status.ACTIVE, Status.REJECTED):
        await editor.change(fuller, "held", status=Status.PENDING, reason=REJECTED_PART)
    elif (fuller.status, part.status) == (Status.PENDING, Status.ACTIVE):
        await replace_part(editor, fuller, part)
    elif may_replace(fuller, part) and (fuller.status in LIVE or part.status == Status.PENDING):
        return fuller, part
    return None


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
    rivals = [each for each in await editor.space_tx.memories.some(set(rival_ids) - {memory_id}) if each.status in LIVE]
    if not memory or not rivals:
        return False
    await link_conflicts(editor, memory, rivals)
    # Like an import's, the arriving one waits, and what the profile had stays in use.
    if memory.status == Status.ACTIVE and any(each.status == Status.ACTIVE for each in rivals):
        await editor.change(memory, "held", status=Status.PENDING, reason=CONFLICT)
    return True
