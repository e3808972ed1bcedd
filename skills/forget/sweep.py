"""What is left once the rows are gone: copies, files, indexes and the database's free space.

A sweep is recorded in the same transaction as the erasure, so a process that dies here leaves it for the next.
"""

import asyncio
import html
import logging
import re
import secrets
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from skills.core.app import App
from skills.core.disk import GIVEN, KEYS, PICTURES
from skills.core.errors import Refusal, Unavailable, log_fault
from skills.core.hooks import COPY_REMOVERS, Erased, Line, follows_imports
from skills.core.jobs import Job
from skills.ingest.payload import ImportPayload
from skills.text.fingerprints import FILE_NAMES, Forgotten, digest
from skills.text.spans import FORGOTTEN
from skills.text.strings import count
from store.compaction import compact
from store.database import Transaction
from store.errors import DiskFull
from store.records import Profile

log = logging.getLogger(__name__)
NOTE = "sweeps"
Sweep = dict[str, Any]
Holds = Callable[[str], bool]

_WORDLESS = (KEYS, PICTURES)
_PIECE, _OVERLAP = 1 << 20, 4096
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|</?[a-z][^<>]{0,200}>")


async def schedule(
    tx: Transaction,
    *,
    spaces: Sequence[int] = (),
    memories: Sequence[int] = (),
    files: Sequence[str] | None = (),
    folders: Sequence[str] = (),
) -> Sweep:
    """Record a sweep that is still to be done.

    `files` are the fingerprints of the paths to delete. With None, the sweep looks for them.
    """
    sweep = {"id": secrets.token_hex(8), "spaces": spaces, "memories": memories, "files": files, "folders": folders}
    await tx.notes.put(NOTE, [*(await tx.notes.get(NOTE) or []), sweep])
    return sweep


async def finish(app: App) -> None:
    """Run the sweeps that are pending. With none, this is one small read."""
    async with app.db.read() as tx:
        sweeps: list[Sweep] = await tx.notes.get(NOTE) or []
    if sweeps:
        await run(app, sweeps)


async def run(app: App, sweeps: Sequence[Sweep], holds: Holds | None = None) -> list[Line]:
    """Delete outside copies and files, then clear the database's indexes and free space.

    `holds` knows the forgotten words, while they are still at hand. Without it, the fingerprints are used.
    """
    lines = []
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
    if spaces := {each for sweep in sweeps for each in sweep["spaces"]}:
        await _reindex(app, spaces)
    # A sweep may name an erased profile's folder, so a bare one takes its place before the file is compacted.
    async with app.db.write() as tx:
        await _mark_done(tx, sweeps)
        last = await schedule(tx)
    if not await compact(app.db):
        return False
    async with app.db.write() as tx:
        await _mark_done(tx, [last])
    return True


async def _mark_done(tx: Transaction, done: Sequence[Sweep]) -> None:
    """Take these sweeps off the list of those pending."""
    ids = {sweep["id"] for sweep in done}
    await tx.notes.put(NOTE, [each for each in await tx.notes.get(NOTE) or [] if each["id"] not in ids] or None)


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
            roots = await profile_folders(app, space_tx.tx, profile)
            forgotten = Forgotten(app.db.key, await space_tx.fingerprints.all("forgotten"))
        known = holds or forgotten.holds
        if sweep["files"] is None:
            listed = await asyncio.to_thread(files_holding, roots, known)
        else:
            listed = [path for _, path in files_in(roots) if path_fingerprint(app, path) in sweep["files"]]
        before = {path: _stamp(path) for path in listed}
        lines += await remove_copies(app, Erased(profile, space_id, sweep["memories"], known))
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


async def profile_folders(app: App, tx: Transaction, profile: Profile) -> list[Path]:
    """The profile's own, and those of profiles that were merged into it."""
    return [app.options.data / "profiles" / each.name for each in (profile, *await tx.profiles.former(profile.id))]


def files_in(roots: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """Each file, with the name of its top folder. A link leads to something that is not ours to delete."""
    for root in roots:
        for path in root.rglob("*"):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(root).parts[0], path


def original_files(roots: Iterable[Path]) -> list[Path]:
    return [path for top, path in files_in(roots) if top in GIVEN]


def files_holding(roots: Iterable[Path], holds: Callable[[str], bool]) -> list[Path]:
    """The files that we wrote and that hold the words."""
    return [path for top, path in files_in(roots) if top not in GIVEN + _WORDLESS and _holds(path, holds)]


def _holds(path: Path, holds: Callable[[str], bool]) -> bool:
    try:
        if holds(path.name):
            return True
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return any(map(holds, _texts(file)))
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                with archive.open(name) as file:
                    if holds(name) or any(map(holds, _texts(file))):
                        return True
        return False
    except FileNotFoundError:
        return False
    except (OSError, zipfile.BadZipFile):
        return True  # What cannot be read cannot be cleared.


def _texts(file: IO[bytes]) -> Iterator[str]:
    """Overlapping pieces, each as it is written and as it reads without JSON's and HTML's escapes."""
    tail = b""
    while piece := file.read(_PIECE):
        text = (tail + piece).decode(errors="ignore")
        yield text
        plain = html.unescape(_ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else "\n", text))
        if plain != text:
            yield plain.encode(errors="ignore").decode()
        tail = piece[-_OVERLAP:]


def path_fingerprint(app: App, path: Path) -> str:
    """The fingerprint of a path. Pending sweeps hold only these, as a file's name may itself have the words."""
    return digest(app.db.key, bytes(path.relative_to(app.options.data)).hex())


@follows_imports
async def _scrub_file_names(job: Job) -> None:
    """Blank the file names in an import's task that hold a forgotten word.

    They stay until the files have been read, as a name helps to tell a format and a path leads to the file.
    """
    async with job.app.db.reading(job.space_id) as space_tx:
        forgotten = Forgotten(job.app.db.key, await space_tx.fingerprints.all("forgotten")).within(*FILE_NAMES)
    files = ImportPayload.of(job.task).files
    nameless = [
        each.model_copy(update={"name": FORGOTTEN, "path": each.path if each.ours else FORGOTTEN})
        if forgotten.echoes(each.name)
        else each
        for each in files
    ]
    if nameless == files:
        return
    async with job.step() as space_tx:
        payload = job.task.payload | ImportPayload(files=nameless).stored()
        await space_tx.tasks.update(job.task.id, title=f"Import {FORGOTTEN}", payload=payload)
        await schedule(space_tx.tx)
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
