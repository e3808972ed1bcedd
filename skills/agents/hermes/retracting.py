"""Taking back what we wrote in a home: what was forgotten, or all of it."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skills.agents.hermes import links, sync
from skills.agents.hermes.connecting import remove_mcp
from skills.agents.hermes.fitting import digest
from skills.agents.hermes.scanner import objection
from skills.agents.hermes.writing import Changes, Files, clean_backups, remove_skills
from skills.core.app import App
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Erased, Line
from skills.core.ports.hermes import CAPS, DELIMITER, Home, Ids, Ledger
from skills.memory import portrait
from skills.memory.disclosure import leaving
from skills.text.strings import count
from store.agents import Link
from store.records import Memory


@dataclass
class Retraction:
    changes: Changes = field(default_factory=Changes)
    in_own_entries: int = 0
    in_sessions: int | None = 0  # None if they could not be read.


def _retract(
    home: Home, ledger: Ledger, gone: Callable[[int], bool], holds: Callable[[str], bool], left: Mapping[int, Memory]
) -> Changes:
    """An entry that tells something `gone` is written again, no longer than before, from what is `left`."""

    def instead(entry: str, ids: Ids) -> dict[str, Ids]:
        if not any(map(gone, ids)) and not holds(entry):
            return {entry: ids}
        rest = [left[key] for key in ids if key in left]
        retold = portrait.assemble(rest, len(entry + DELIMITER), measure=lambda row: len(row[:-1] + DELIMITER))
        return {each.text: each.ids for each in retold.lines if not objection(each.text)}

    with home.memory_locks():
        files = Files(home, ledger)
        files.keep_declined(lambda key: not gone(key))
        wanted = {
            name: {new: told for entry, ids in files.ours[name].items() for new, told in instead(entry, ids).items()}
            for name in CAPS
        }
        changes = files.write(wanted, create=False)
    remove_skills(home, ledger, [name for name, (key, _) in ledger.skills.items() if gone(key)], changes)
    return changes


async def withdraw(app: App, link: Link) -> Retraction:
    """End the link, and leave the home as if we had never been there."""
    done = Retraction()
    if link.files != "none" and Path(link.path).is_dir():
        async with app.ports.hermes().open(Path(link.path), to_write=True) as home:
            if links.owns(app, link, ledger := await asyncio.to_thread(home.ledger)):
                done.changes = await asyncio.to_thread(_retract, home, ledger, lambda key: True, bool, {})
                await remove_mcp(app, link, home)
                await asyncio.to_thread(home.keep, None)
                done.in_sessions = await _in_sessions(home, done.changes)
            # While the home is still held, or a sync that is waiting for it would write everything back.
            await _drop(app, link)
    else:
        await _drop(app, link)
    return done


async def _drop(app: App, link: Link) -> None:
    async with app.db.writing(link.space_id) as space_tx:
        await space_tx.hermes_links.delete(link.id)


async def _in_sessions(home: Home, changes: Changes) -> int | None:
    try:
        return await asyncio.to_thread(home.sessions_holding, [*changes.removed, *changes.lost])
    except Unavailable:
        return None


async def _forget_in(app: App, link: Link, erased: Erased, *, standing: bool) -> Retraction:
    if not standing and not Path(link.path).is_dir():
        return Retraction()
    async with app.ports.hermes().open(Path(link.path), to_write=True) as home:
        if not links.owns(app, link, ledger := await asyncio.to_thread(home.ledger)):
            return Retraction()
        gone, allowed = await _what_is_left(app, erased, ledger)
        # A backup may still have an entry that Hermes threw out.
        stale = {key for key, ids in ledger.known().items() if not gone.isdisjoint(ids)}
        if standing:
            changes = (await sync.write(app, link, home, ledger)).changes
        else:
            changes = await asyncio.to_thread(_retract, home, ledger, gone.__contains__, erased.holds, allowed)

        def left() -> int:
            with home.memory_locks():
                clean_backups(home, lambda entry: digest(entry) in stale or erased.holds(entry))
                return sum(erased.holds(entry) for theirs in Files(home, ledger).theirs.values() for entry in theirs)

        return Retraction(changes, await asyncio.to_thread(left), await _in_sessions(home, changes))


async def _what_is_left(app: App, erased: Erased, ledger: Ledger) -> tuple[set[int], dict[int, Memory]]:
    """Of the ledger's memories: the ids of those that no longer exist, and those that may still go to an agent.

    Since they were written, a merge may have moved the memories to any of the person's spaces.
    """
    ids = {key for told in ledger.known().values() for key in told} | {key for key, _ in ledger.skills.values()}
    allowed: dict[int, Memory] = {}
    async with app.db.read() as tx:
        for space in await tx.profiles.spaces(erased.profile.id):
            if found := {each.id for each in await tx.space(space.id).memories.some(ids)}:
                ids -= found
                allowed |= {each.id: each for each in (await leaving(tx.space(space.id))).memories if each.id in found}
    return ids, allowed


def lines(done: Retraction) -> list[Line]:
    said = []
    parts = ((len(done.changes.removed), "entry"), (done.changes.skills_removed, "skill"))
    if removed := " and ".join(count(number, noun) for number, noun in parts if number):
        said.append(Line(f"Removed {removed} from Hermes. A session that is open keeps its copy until it ends."))
    if done.in_own_entries:
        text = f"{count(done.in_own_entries, 'entry')} that Hermes wrote itself. Ask Hermes to remove that."
        said.append(Line(text, reached=False))
    if done.in_sessions is None:
        text = "The saved prompts of Hermes's sessions, as I could not read its state.db. Look through them in Hermes."
        said.append(Line(text, reached=False))
    elif done.in_sessions:
        text = f"The saved prompts of {count(done.in_sessions, 'Hermes session')}. Delete those in Hermes."
        said.append(Line(text, reached=False))
    return said


async def forget(app: App, erased: Erased, reached: list[Link]) -> list[Line]:
    async with app.db.reading(erased.space_id) as space_tx:
        standing = [each for each in await links.of(space_tx) if each.files == "standing"]
    said = []
    for link in reached:
        try:
            if erased.everything:
                said += lines(await withdraw(app, link))
            elif link.files != "none":
                said += lines(await _forget_in(app, link, erased, standing=link in standing))
        except (Refusal, Unavailable) as error:
            said.append(Line(f"Hermes's files. {error}", reached=False))
    return said
