"""A space's skills, with their use. One whose use nobody can see never goes stale."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from skills.core.app import App
from skills.core.jobs import BOT
from skills.core.options import Options
from skills.memory.changes import Editor, editing
from skills.procedures.skill import Standing, draft
from store.database import SpaceTransaction
from store.procedures import Use
from store.records import DAY, Destination, Kind, Memory, Status

if TYPE_CHECKING:
    from skills.procedures.skill import Skill

STALE_DAYS: int = Options.model_fields["skill_stale_days"].default


def is_skill(memory: Memory | None) -> bool:
    return bool(memory and memory.status == Status.ACTIVE and memory.destination == Destination.SKILL)


def is_archived(memory: Memory) -> bool:
    return (memory.status, memory.kind, memory.destination) == (Status.ACTIVE, Kind.PROCEDURE, Destination.ARCHIVE)


def idle_days(memory: Memory, use: Use) -> float:
    if memory.pinned or use.watched_at is None:
        return 0
    return (time.time() - max(use.watched_at, use.used_at or 0)) / DAY


async def skills(space_tx: SpaceTransaction, *, archived: bool = False, stale_days: int = STALE_DAYS) -> list["Skill"]:
    active = await space_tx.memories.all([Status.ACTIVE], bare=True)
    wanted = [each.id for each in active if is_skill(each) or (archived and is_archived(each))]
    uses, found = await space_tx.skill_uses.all(), []
    for memory in await space_tx.memories.some(wanted):
        use = uses.get(memory.id, Use())
        standing: Standing = "stale" if idle_days(memory, use) >= stale_days else "active"
        standing = "archived" if is_archived(memory) else standing
        found.append(replace(draft(memory), standing=standing, used_at=use.used_at, uses=use.uses))
    return found


async def watch(space_tx: SpaceTransaction, memory_ids: Iterable[int]) -> None:
    """Record that the use of these skills can be seen from now on."""
    known = await space_tx.skill_uses.all()
    unwatched = [each for each in memory_ids if known.get(each, Use()).watched_at is None]
    for memory in await space_tx.memories.some(unwatched):
        await space_tx.skill_uses.put(memory.id, replace(known.get(memory.id, Use()), watched_at=time.time()))


async def used(
    app: App, space_tx: SpaceTransaction, memory_id: int, at: float | None = None, *, total: int | None = None
) -> None:
    """Count one use, or with `total` take over an agent's own count. A fresh use brings an archived skill back."""
    if not (memory := await space_tx.memories.get(memory_id)):
        return
    use = (await space_tx.skill_uses.all()).get(memory_id, Use())
    # A count that has fallen was started afresh.
    new = 1 if total is None else total - use.reported if total >= use.reported else total
    last = min(at or time.time(), time.time()) if new or at else None
    later = last is not None and last > (use.used_at or 0)
    reported = use.reported if total is None else total
    now = replace(use, used_at=last if later else use.used_at, uses=use.uses + new, reported=reported)
    if now != use:
        await space_tx.skill_uses.put(memory_id, now)
    if later and is_archived(memory) and idle_days(memory, now) < app.options.skill_archive_days:
        async with editing(app, space_tx, BOT, deal=False) as editor:
            await restore(editor, memory)


async def restore(editor: Editor, memory: Memory) -> bool:
    return is_archived(memory) and await editor.change(memory, "restored", destination=Destination.SKILL)


async def start_afresh(space_tx: SpaceTransaction, memory_id: int) -> None:
    if (use := (await space_tx.skill_uses.all()).get(memory_id)) and use.watched_at is not None:
        await space_tx.skill_uses.put(memory_id, replace(use, watched_at=time.time()))


async def unused(app: App, space_tx: SpaceTransaction) -> list[Memory]:
    """The skills that are due for the archive."""
    uses = await space_tx.skill_uses.all()
    found = filter(is_skill, await space_tx.memories.some(uses))
    return [each for each in found if idle_days(each, uses[each.id]) >= app.options.skill_archive_days]
