"""Bringing one home into line with one space."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from skills.agents.hermes import links
from skills.agents.hermes.fitting import Fit, fit
from skills.agents.hermes.skill_files import render
from skills.agents.hermes.writing import Changes, Files, SkillFiles, skill_changes, wanted_by, write_skills
from skills.core.app import App
from skills.core.errors import Blocked
from skills.core.ports.hermes import CAPS, Home, Ledger
from skills.core.replies import cmd
from skills.memory.disclosure import Leaving, leaving
from skills.memory.portrait import Rewording, rewordings
from skills.procedures import library
from store.agents import Link


@dataclass(frozen=True)
class Outcome:
    """What a sync did, or would do."""

    leaving: Leaving
    fit: Fit
    skills: SkillFiles
    changes: Changes

    @property
    def troubling(self) -> list[int]:
        """The memories whose absence the person should hear of. 0 stands for all that simply had no room."""
        pinned = [each.id for each in self.fit.no_room if each.pinned]
        return sorted([*pinned, *(each.id for each, _ in self.fit.blocked), *([0] if self.fit.no_room else [])])


async def _gather(app: App, space_id: int) -> tuple[Leaving, SkillFiles, list[Rewording]]:
    async with app.db.reading(space_id) as space_tx:
        going, skills = await leaving(space_tx), await library.skills(space_tx)
        reworded = await rewordings.load(space_tx)
    allowed = {each.id for each in going.memories}
    files = {each.name: (each.memory.id, render(each)) for each in skills if each.memory.id in allowed}
    return going, files, reworded


async def preview(
    app: App, space_id: int, home: Home | None, *, afresh: bool = False, mcp: bool | None = None
) -> Outcome:
    """What a sync would do. With no home, what it would do to an empty one."""
    going, skills, reworded = await _gather(app, space_id)

    def look() -> Outcome:
        if not home:
            return Outcome(going, fit(going.memories, CAPS, {}, reworded=reworded), skills, Changes())
        files = Files(home, home.ledger())
        result = files.fit(going.memories, reworded, afresh=afresh, mcp=mcp)
        stale, gone = skill_changes(home, files.ledger, skills)
        changes = replace(files.changes(wanted_by(result)), skills_written=len(stale), skills_removed=len(gone))
        return Outcome(going, result, skills, changes)

    return await asyncio.to_thread(look)


async def write(
    app: App, link: Link, home: Home, ledger: Ledger, *, afresh: bool = False, mcp: bool | None = None
) -> Outcome:
    """Write the space's memories into the home.

    The memories are read while the home is held, so a slower writer cannot put back what a faster one removed.
    """
    going, skills, reworded = await _gather(app, link.space_id)
    ledger.installation, ledger.profile_id, ledger.space_id = links.mark(app, link)

    def change() -> Outcome:
        with home.memory_locks():
            files = Files(home, ledger)
            result = files.fit(going.memories, reworded, afresh=afresh, mcp=mcp)
            changes = files.write(wanted_by(result))
        write_skills(home, ledger, skills, changes)
        return Outcome(going, result, skills, changes)

    outcome = await asyncio.to_thread(change)
    if link.files == "standing":
        await note_uses(app, link, home, skills)
    return outcome


async def note_uses(app: App, link: Link, home: Home, skills: SkillFiles) -> None:
    if not skills:
        return
    uses = await asyncio.to_thread(home.skill_uses)
    async with app.db.writing(link.space_id) as space_tx:
        await library.watch(space_tx, [memory_id for memory_id, _ in skills.values()])
        for name in skills.keys() & uses.keys():
            await library.used(app, space_tx, skills[name][0], uses[name][1], total=uses[name][0])


async def sync(app: App, link: Link) -> Outcome | None:
    """Bring a linked home up to date. None if the link ended while it waited its turn."""
    async with app.ports.hermes().open(Path(link.path), to_write=True) as home:
        async with app.db.reading(link.space_id) as space_tx:
            if link.id not in {each.id for each in await links.of(space_tx)}:
                return None
        if not links.owns(app, link, ledger := await asyncio.to_thread(home.ledger)):
            raise Blocked(
                "home_taken",
                "That Hermes home now holds someone else's memories, so I wrote nothing. "
                f"Use {cmd('disconnect hermes')}, or ask the operator to connect it again.",
            )
        return await write(app, link, home, ledger)
