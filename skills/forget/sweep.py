"""What is left once the rows are gone: copies, files, indexes and the database's free space.

A sweep is recorded in the same transaction as the erasure, so a process that dies here leaves it for the next.
"""

import asyncio
import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from skills.core import scratch
from skills.core.app import App
from skills.core.errors import Refusal, Unavailable, log_fault
from skills.core.hooks import COPY_REMOVERS, Erased, Line, at_start, follows_imports, follows_undoing
from skills.core.jobs import Job
from skills.forget import files
from skills.ingest.payload import ImportPayload
from skills.memory.erasures import SWEEPS, Sweep, schedule_sweep
from skills.text.fingerprints import FILE_NAMES, Forgotten
from skills.text.spans import FORGOTTEN
from skills.text.strings import count
from store.compaction import compact
from store.database import Transaction
from store.errors import DiskFull

log = logging.getLogger(__name__)
RESTORED = "forgotten since the backup"  # The note that a restore leaves.
Holds = Callable[[str], bool]


@at_start
async def _after_restore(app: App) -> None:
    async with app.db.read() as tx:
        if not await tx.notes.get(RESTORED):
            return
    from skills.forget.by_fingerprints import forget_again  # It loads NumPy.

    await forget_again(app)


@follows_undoing
async def _after_undoing(job: Job) -> None:
    await finish(job.app)


async def finish(app: App) -> None:
    """Run the sweeps that are pending. With none, this is one small read and a look at two folders."""
    scratch.clear_abandoned(app.options.data)
    async with app.db.read() as tx:
        sweeps: list[Sweep] = await tx.notes.get(SWEEPS) or []
    if sweeps:
        await run(app, sweeps)


async def run(app: App, sweeps: Sequence[Sweep], holds: Holds | None = None) -> list[Line]:
    """Delete outside copies and files, then clear the database's indexes and free space.

    `holds` knows the forgotten words, while they are still at hand. Without it, the fingerprints are used.
    """
    lines = []
    deleted, stuck = await asyncio.to_thread(scratch.clear_abandoned, app.options.data)
    if deleted:
        lines.append(Line("Deleted the copy of the database that an interrupted backup had left."))
    if stuck:
        lines.append(Line("A copy of the database that an interrupted backup left. Tell the operator.", reached=False))
    for sweep in sweeps:
        lines += await _remove_outside_copies(app, sweep, holds)
        await _remove_folders(app, sweep["folders"])
    # A full disk must not stop the command that happens to come next, which may be the one that frees it.
    with suppress(DiskFull):
        if await _clear_database(app, sweeps):
            return lines
    why = "the disk is too full, or another process is reading it. I will keep trying"
    return [*lines, Line(f"The database's free space, which may still hold the words: {why}.", reached=False)]


async def _clear_database(app: App, sweeps: Sequence[Sweep]) -> bool:
    if spaces := {each for sweep in sweeps for each in (*sweep["spaces"], *sweep.get("indexes", ()))}:
        await _reindex(app, spaces)
    # A sweep may name an erased profile's folder, so a bare one takes its place before the file is compacted.
    async with app.db.write() as tx:
        await _mark_done(tx, sweeps)
        last = await schedule_sweep(tx)
    if not await compact(app.db):
        return False
    async with app.db.write() as tx:
        await _mark_done(tx, [last])
    return True


async def _mark_done(tx: Transaction, done: Sequence[Sweep]) -> None:
    """Take these sweeps off the list of those pending."""
    ids = {sweep["id"] for sweep in done}
    await tx.notes.put(SWEEPS, [each for each in await tx.notes.get(SWEEPS) or [] if each["id"] not in ids] or None)


async def _reindex(app: App, space_ids: set[int]) -> None:
    async with app.db.read() as tx:
        household = await tx.profiles.household()
    for space_id in space_ids | {household.id}:
        async with app.db.writing(space_id) as space_tx:
            if await space_tx.tx.profiles.space(space_id):
                await space_tx.conversations.index.rebuild()
                await space_tx.memories.index.rebuild()


async def _remove_outside_copies(app: App, sweep: Sweep, holds: Holds | None) -> list[Line]:
    """Delete the copies outside the database: on agents and servers, and in the profile's folders."""
    lines = []
    for space_id in sweep["spaces"]:
        async with app.db.reading(space_id) as space_tx:
            if not (profile := await space_tx.tx.profiles.owner(space_id)):
                continue
            roots = await files.profile_folders(app, space_tx.tx, profile)
            forgotten = Forgotten(app.db.key, await space_tx.fingerprints.all("forgotten"))
        known = holds or forgotten.holds
        paths, doomed = [path for _, path in files.files_in(roots)], set(sweep["files"] or ())
        listed = {path for path, mark in zip(paths, files.fingerprints(app, paths), strict=True) if mark in doomed}
        if sweep.get("search", sweep["files"] is None):  # An earlier release said so with None.
            listed.update(await asyncio.to_thread(files.files_holding, roots, known))
        before = {path: _stamp(path) for path in listed}
        lines += await remove_copies(app, Erased(profile, space_id, sweep["memories"], known))
        # One that its writer has just brought up to date is in use, and reading back will judge it.
        stale = [path for path in listed if _stamp(path) == before[path]]
        for path in stale:
            files.delete(path, roots)
        if deleted := sum(not path.exists() for path in stale):
            lines.append(Line(f"Deleted {count(deleted, 'file')} in your folder."))
        if stuck := len(stale) - deleted:
            lines.append(Line(f"{count(stuck, 'file')} that I may not delete. Ask the operator.", reached=False))
    return lines


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


async def _remove_folders(app: App, names: Sequence[str]) -> None:
    for name in names:
        async with app.db.read() as tx:
            if await tx.profiles.name_taken(name):
                continue  # It is someone's again.
        await asyncio.to_thread(shutil.rmtree, app.options.data / "profiles" / name, ignore_errors=True)


@follows_imports
async def _scrub_file_names(job: Job) -> None:
    """Blank the file names in an import's task that hold a forgotten word.

    They stay until the files have been read, as a name helps to tell a format and a path leads to the file.
    """
    async with job.app.db.reading(job.space_id) as space_tx:
        forgotten = Forgotten(job.app.db.key, await space_tx.fingerprints.all("forgotten")).within(*FILE_NAMES)
    given = ImportPayload.of(job.task).files
    nameless = [
        each.model_copy(update={"name": FORGOTTEN, "path": each.path if each.ours else FORGOTTEN})
        if forgotten.echoes(each.name)
        else each
        for each in given
    ]
    if nameless == given:
        return
    async with job.step() as space_tx:
        payload = job.task.payload | ImportPayload(files=nameless).stored()
        await space_tx.tasks.update(job.task.id, title=f"Import {FORGOTTEN}", payload=payload)
        await schedule_sweep(space_tx.tx)
    await finish(job.app)


async def remove_copies(app: App, erased: Erased) -> list[Line]:
    """Have each feature remove its copies. One that fails stops neither the others nor the forgetting."""
    lines: list[Line] = []
    for remover in COPY_REMOVERS:
        try:
            lines += await remover(app, erased)
        except (Refusal, Unavailable) as error:
            lines.append(Line(str(error), reached=False))
        except Exception as error:
            reference = log_fault(log, "removing copies", error)
            lines.append(Line(f"Some copies outside the store. Tell the operator: fault {reference}.", reached=False))
    return lines
