"""A backup is a tar.gz of the data folder, with the database as an SQLite file whichever engine is in use."""

import asyncio
import os
import shutil
import tarfile
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath

from bot import settings
from bot.forgotten_since import Since
from skills.core import scratch
from skills.core.disk import INBOX, UPLOADS
from skills.core.errors import Refusal
from skills.text.strings import squeeze
from store import sqlite, transfer
from store.database import BACKUPS, FILE_NAME, Database, engine_for, explained
from store.errors import DiskFault, DiskFull, StoreError, lacks_room

# Uploads still hold their secrets, and are no part of anyone's memory yet.
PASSING = (UPLOADS, INBOX)
BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")


class DamagedDatabase(Exception):
    """The database is not sound. The message says how."""


def _kept(data: Path) -> Iterator[Path]:
    for path in sorted([data / settings.FILE_NAME, *(data / "matrix").rglob("*"), *(data / "profiles").rglob("*")]):
        parts = path.relative_to(data).parts
        passing = parts[0] == "profiles" and len(parts) > 3 and parts[2] in PASSING
        if path.is_file() and not path.is_symlink() and not passing and not path.name.endswith(BESIDE_A_DATABASE):
            yield path


async def write(db: Database, data: Path, target: Path) -> int:
    """Returns the number of files in it. The target appears only when it is whole, and one that `restore` takes."""
    with scratch.working_folder(data, target.parent, scratch.BACKUP) as work:
        files = {FILE_NAME: work / FILE_NAME}
        await transfer.snapshot(db.engine, files[FILE_NAME])
        await _checked(work)
        for number, path in enumerate(_kept(data)):
            try:
                copy = work / str(number)
                await (sqlite.copy_file(path, copy) if sqlite.is_database(path) else _copy(path, copy))
            except FileNotFoundError:
                continue  # The running bot has just deleted it.
            files[path.relative_to(data).as_posix()] = copy
        await asyncio.to_thread(_pack, files, work / "archive", data)
        (work / "archive").replace(target)
    return len(files)


async def _copy(source: Path, target: Path) -> None:
    await asyncio.to_thread(shutil.copyfile, source, target)


def _pack(files: dict[str, Path], path: Path, data: Path) -> None:
    """The archive's comment is the data folder, in which a restore looks for what was forgotten since."""
    path.touch(mode=0o600)
    with path.open("wb") as file:
        comment = {"comment": str(data.absolute())}
        with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3, pax_headers=comment) as archive:
            for name, source in files.items():
                archive.add(source, name)
        file.flush()
        os.fsync(file.fileno())


def _unpack(backup: Path, folder: Path) -> None:
    if sqlite.is_database(backup):  # The copy that is made before a migration.
        shutil.copyfile(backup, folder / FILE_NAME)
        return
    with tarfile.open(backup, "r:gz") as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            ours = name.parts[:1] in [(FILE_NAME,), (settings.FILE_NAME,), ("matrix",), ("profiles",)]
            if not ours or ".." in name.parts or not (content := member.isfile() and archive.extractfile(member)):
                raise tarfile.ReadError("it holds something that a backup never does")
            for parent in reversed(name.parents):
                (folder / parent).mkdir(mode=0o700, exist_ok=True)
            (folder / name).touch(mode=0o600)
            with (folder / name).open("wb") as file:
                shutil.copyfileobj(content, file)
        # gzip checks its sum only at the very end.
        while archive.fileobj.read(1 << 20):
            pass
    if not (folder / FILE_NAME).exists():
        raise tarfile.ReadError("it holds no database")


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator[Database]:
    db = await Database.open(folder)
    try:
        yield db
    finally:
        await db.close()


async def _checked(folder: Path) -> int:
    """How many profiles the database there has. Raises DamagedDatabase unless it is sound."""
    try:
        async with opened(folder) as db, db.read() as tx:
            if not (damage := await tx.integrity_problems()):
                return len(await tx.profiles.all())
    except StoreError as error:
        if isinstance(error, DiskFault) or not (cause := getattr(error.__cause__, "orig", None)):
            raise
        damage = [str(cause)]
    raise DamagedDatabase(squeeze(damage[0])[:200])


async def _inhabited(data: Path) -> bool:
    """Any command makes a database, so one without profiles does not count."""
    if not (data / FILE_NAME).exists():
        return False
    try:
        async with opened(data) as db, db.read() as tx:
            return bool(await tx.profiles.all())
    except DiskFault:
        raise
    except StoreError:
        return True  # It may be damaged, and still the only copy of something.


async def restore(backup: Path, data: Path, url: str | None, since: Since | None = None) -> int:
    """Into a folder with no household. Nothing is put in place until all is checked. Counts the profiles.

    What `since` finds to have been forgotten is noted in the database, and goes when that is first opened.
    """
    if any((data / name).exists() for name in ("matrix", "profiles")) or await _inhabited(data):
        raise Refusal(
            f"{data} is not empty, and I overwrite nothing. Move it aside, or point HEARTHKEEP_DATA elsewhere."
        )
    if backup.is_dir() and (latest := max(backup.glob("hearthkeep-*.tar.gz"), default=None)):
        raise Refusal(f"{backup} is a folder. Name one of its backups: the latest is {latest}")
    with scratch.working_folder(data, data, scratch.RESTORE) as folder:
        try:
            await asyncio.to_thread(_unpack, backup, folder)
        except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
            if lacks_room(error):
                raise DiskFull from error
            why = getattr(error, "strerror", None) or error
            raise Refusal(
                f"I cannot restore {backup}: {why}. Use a whole file that `hearthkeep backup` wrote."
            ) from error
        try:
            people = await _checked(folder)
        except DamagedDatabase as damage:
            raise Refusal(f"That backup is damaged: {damage}. Try an earlier one.") from None
        if since:
            async with opened(folder) as db:
                await since.note(db, backup, data, folder)
        if url:
            async with opened(folder) as db:
                await copy_to_postgres(db, data, url)
        if (folder / settings.FILE_NAME).exists() and not (data / settings.FILE_NAME).exists():
            # The old settings may name the old PostgreSQL, which is not where this went.
            settings.save(folder, None, {"database_url": None})
            (folder / settings.FILE_NAME).rename(data / settings.FILE_NAME)
        delete_database(data)
        for name in ("matrix", "profiles", *([] if url else [FILE_NAME])):
            if (folder / name).exists():
                (folder / name).rename(data / name)
    return people


def delete_database(data: Path) -> None:
    """Only the one in use. Another may have been moved aside under a longer name."""
    for ending in ("", *BESIDE_A_DATABASE):
        (data / f"{FILE_NAME}{ending}").unlink(missing_ok=True)


async def copy_to_postgres(db: Database, data: Path, url: str) -> dict[str, int]:
    target = engine_for(data, url)
    try:
        with explained(target):
            return await transfer.copy(db.engine, target)
    finally:
        await target.dispose()


def folder(data: Path) -> Path:
    (data / BACKUPS).mkdir(mode=0o700, exist_ok=True)
    return data / BACKUPS
