"""Forgotten words in Hermes's queue: an addition goes, and any other write is hidden and reported."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from skills.agents.hermes.inbox.notes import noting, part
from skills.agents.hermes.inbox.sorting import Fate, Sorter, new_text
from skills.core.app import App
from skills.core.hooks import Erased, Line
from skills.core.replies import cmd
from skills.text.strings import count
from store.agents import Link


async def forget(app: App, erased: Erased, link: Link) -> list[Line]:
    sorter = await Sorter.of(app, link)
    erased_parts = {key for key, memory in sorter.notes.memories.items() if memory in erased.memory_ids}
    removed, holding, barred = 0, 0, []
    async with app.ports.hermes().open(Path(link.path)) as home:
        for each in (await asyncio.to_thread(sorter.survey, home)).waiting:
            write = each.write
            if write.additions:
                rest = [entry for entry in write.additions if not erased.holds(entry)]
                rest = [entry for entry in rest if part(app.db.key, each.key, entry) not in erased_parts]
                if len(rest) < len(write.additions):
                    await asyncio.to_thread(home.queue.remove, write, but=rest)
                    removed += len(write.additions) - len(rest)
            elif any(map(erased.holds, write.words)):
                holding += 1
                # One that only takes the words out can still be approved.
                if each.fate != Fate.CARD or any(map(erased.holds, new_text(write))):
                    barred.append(each.key)
    if barred:
        async with app.db.writing(link.space_id) as space_tx, noting(space_tx, link) as notes:
            notes.barred += barred
    return list(_lines(removed, holding))


def _lines(removed: int, holding: int) -> Iterator[Line]:
    if removed:
        yield Line(f"Removed {count(removed, 'addition')} from Hermes's approval queue.")
    if holding:
        yield Line(f"{count(holding, 'write')} in Hermes's approval queue. See {cmd('hermes inbox')}.", reached=False)
