"""What is left once the rows are gone: copies, files, indexes and the database's free space.

The debt is written in the same transaction as the erasure, so a process that dies here leaves it for the next.
"""

import asyncio
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from skills.app import App
from skills.forget import copies
from skills.forget.copies import Erased, Line
from skills.text import count
from store.database import Transaction
from store.errors import DiskFull

NOTE = "sweeps"
Debt = dict[str, Any]
Holds = Callable[[str], bool]


async def owe(
    tx: Transaction,
    *,
    spaces: Sequence[int] = (),
    memories: Sequence[int] = (),
    files: Sequence[str] | None = (),
    folders: Sequence[str] = (),
) -> Debt:
    """`files` are the fingerprints of the paths to delete. With None, the sweep looks for them."""
    debt = {"id": secrets.token_hex(8), "spaces": spaces, "memories": memories, "files": files, "folders": folders}
    await tx.notes.put(NOTE, [*(await tx.notes.get(NOTE) or []), debt])
    return debt


async def finish(app: App) -> None:
    """Pay whatever is owed. With nothing owed, this is one small read."""
    async with app.db.read() as tx:
        debts: list[Debt] = await tx.notes.get(NOTE) or []
    if debts:
        await pay(app, debts)


async def pay(app: App, debts: Sequence[Debt], holds: Holds | None = None) -> list[Line]:
    """`holds` knows the forgotten words, while they are still at hand. Without it, the fingerprints are used."""
    lines = []
    for debt in debts:
        lines += await _outside(app, debt, holds)
        await _remove_folders(app, debt["folders"])
    # A full disk must not stop the command that happens to come next, which may be the one that frees it.
    with suppress(DiskFull):
        if await _clear_database(app, debts):
            return lines
    why = "the disk is too full, or another process is reading it. I will keep trying"
    return [*lines, Line(f"The database's free space, which may still hold the words: {why}.", reached=False)]


async def _clear_database(app: App, debts: Sequence[Debt]) -> bool:
    from store.compaction import compact

    if spaces := {each for debt in debts for each in debt["spaces"]}:
        await _reindex(app, spaces)
    # A debt may name an erased profile's folder, so a bare one takes its place before the file is compacted.
    async with app.db.write() as tx:
        await _strike(tx, debts)
        last = await owe(tx)
    if not await compact(app.db):
        return False
    async with app.db.write() as tx:
        await _strike(tx, [last])
    return True


async def _strike(tx: Transaction, paid: Sequence[Debt]) -> None:
    ids = {debt["id"] for debt in paid}
    await tx.notes.put(NOTE, [each for each in await tx.notes.get(NOTE) or [] if each["id"] not in ids] or None)


async def _reindex(app: App, space_ids: set[int]) -> None:
    async with app.db.read() as tx:
        household = await tx.profiles.household()
    for space_id in space_ids | {household.id}:
        async with app.db.writing(space_id) as own:
            if await own.tx.profiles.space(space_id):
                await own.conversations.index.rebuild()
                await own.memories.index.rebuild()


async def _outside(app: App, debt: Debt, holds: Holds | None) -> list[Line]:
    from skills.forget import files
    from skills.forget.fingerprints import Forgotten

    lines = []
    for space_id in debt["spaces"]:
        async with app.db.reading(space_id) as own:
            if not (profile := await own.tx.profiles.owner(space_id)):
                continue
            roots = await files.folders(app, own.tx, profile)
            forgotten = Forgotten(app.db.key, await own.fingerprints.all("forgotten"))
        known = holds or forgotten.holds
        if debt["files"] is None:
            listed = await asyncio.to_thread(files.holding, roots, known)
        else:
            listed = [path for _, path in files.inside(roots) if files.path_print(app, path) in debt["files"]]
        before = {path: _stamp(path) for path in listed}
        lines += await copies.remove(app, Erased(profile, space_id, debt["memories"], known))
        # One that its writer has just brought up to date is in use, and reading back will judge it.
        stale = [path for path in listed if _stamp(path) == before[path]]
        for path in stale:
            with suppress(OSError):
                path.unlink()
        if deleted := sum(not path.exists() for path in stale):
            lines.append(Line(f"Deleted {count(deleted, 'file')} in your folder."))
    return lines


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


async def _remove_folders(app: App, names: Sequence[str]) -> None:
    for name in names:
        async with app.db.read() as tx:
            if await tx.profiles.name_taken(name):
                continue  # It is someone's again.
        await asyncio.to_thread(shutil.rmtree, app.options.data / "profiles" / name, ignore_errors=True)
