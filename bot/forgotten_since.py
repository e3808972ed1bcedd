"""For a restore: finding a newer database of the same household, and what it has forgotten since the backup."""

import asyncio
import os
import shutil
import tarfile
import zlib
from contextlib import suppress
from pathlib import Path

from skills.core import scratch
from skills.core.disk import expanded
from skills.core.errors import Refusal
from skills.forget.sweep import RESTORED
from skills.text.strings import count
from store import sqlite
from store.database import BACKUPS, FILE_NAME, Database, engine_for, explained
from store.errors import DiskFull, StoreError, lacks_room
from store.ledger import Ledger

_UNREADABLE = (StoreError, tarfile.TarError, EOFError, zlib.error, OSError)


class Since:
    """`named` is where the operator says to look. The usual places are tried as well."""

    def __init__(self, named: str | None = None) -> None:
        self.named = named
        self.sources: list[str] = []
        self.unreadable: list[str] = []
        self.due = False
        self.erased = 0
        self.entangled: list[str] = []  # Profiles that are merged here, of which one side was erased since.

    async def note(self, db: Database, backup: Path, data: Path, work: Path) -> None:
        """Leave word in the restored database of what has to go."""
        ours, forgotten, erased = await Ledger.of(db.engine), dict[int, set[str]](), set[int]()
        for newer in await self._ledgers(ours, backup, data, work):
            for space_id, prints in ours.forgotten_in(newer).items():
                forgotten.setdefault(space_id, set()).update(prints)
            erased |= ours.erased_in(newer)
        entangled = ours.heirs(erased) & ours.heirs(ours.profiles.keys() - erased)
        erased = ours.heirs(erased) - entangled
        self.due, self.erased = bool(forgotten or erased), len(erased)
        async with db.write() as tx:
            self.entangled = [each.name for each in await tx.profiles.all() if each.id in entangled]
            earlier = await tx.notes.get(RESTORED) or {"forgotten": [], "erased": []}
            earlier["forgotten"] += [[space_id, sorted(prints)] for space_id, prints in forgotten.items()]
            earlier["erased"] += sorted(erased)
            if self.due:
                await tx.notes.put(RESTORED, earlier)

    async def _ledgers(self, ours: Ledger, backup: Path, data: Path, work: Path) -> list[Ledger]:
        found = []
        if self.named:
            try:
                found.append(await _read(self.named if "://" in self.named else expanded(self.named), work))
            except _UNREADABLE as error:
                raise Refusal(f"I cannot read what --forgotten-from names, so nothing was restored: {error}") from error
            if found[0].key != ours.key:
                raise Refusal("What --forgotten-from names is another household's, so nothing was restored.")
            self.sources.append("the PostgreSQL database" if "://" in self.named else self.named)
        for path in await asyncio.to_thread(_usual_places, backup.resolve(), data.resolve()):
            try:
                if (ledger := await _read(path, work)).key == ours.key:
                    found.append(ledger)
                    self.sources.append(str(path))
            except DiskFull:
                raise
            except _UNREADABLE:
                self.unreadable.append(str(path))
        return found

    def report(self) -> str:
        said = [
            "Whatever was forgotten after this backup is back, as I found nothing newer that says what it was. "
            "If you have the old data folder or a later backup, restore again with --forgotten-from."
        ]
        if self.sources:
            said = [
                f"What {' and '.join(self.sources)} had forgotten stays forgotten; anything forgotten later is back."
            ]
        if self.erased:
            said.append(f"I left out {count(self.erased, 'profile')} that had been erased.")
        said += [
            f"Part of “{name}” was unmerged and erased since. Unmerge and erase it again." for name in self.entangled
        ]
        return " ".join([*said, *(f"I could not read {each}." for each in self.unreadable)])


def _usual_places(backup: Path, data: Path) -> list[Path]:
    """The folder that it was made from or lies in, those moved aside from this one, and the latest backup beside it."""
    folders = {*data.parent.glob(f"{data.name}?*"), *([backup.parents[1]] if backup.parent.name == BACKUPS else [])}
    with suppress(tarfile.TarError), tarfile.open(backup, "r:gz") as archive:
        folders.update(map(Path, filter(None, [archive.pax_headers.get("comment")])))
    paths = {each / FILE_NAME for each in folders - {data}} | {*data.glob(f"{FILE_NAME}.*")}
    beside = [each for each in backup.parent.glob("*.tar.gz") if each.stat().st_mtime > backup.stat().st_mtime]
    paths.update(sorted(beside, key=lambda each: each.stat().st_mtime)[-1:])
    return sorted(each for each in paths - {backup} if os.path.isfile(each))  # noqa: PTH113  It never raises.


async def _read(source: Path | str, work: Path) -> Ledger:
    """A file is read from a copy, since opening a database can change it."""
    with scratch.working_folder(work, work, scratch.RESTORE) as folder:
        if isinstance(source, Path):
            path = source / FILE_NAME if source.is_dir() else source
            if sqlite.is_database(path):
                await sqlite.copy_file(path, folder / FILE_NAME)
            else:
                await asyncio.to_thread(_extract, path, folder / FILE_NAME)
        engine = engine_for(folder, source if isinstance(source, str) else None)
        try:
            with explained(engine):
                return await Ledger.of(engine)
        finally:
            await engine.dispose()


def _extract(backup: Path, target: Path) -> None:
    with tarfile.open(backup, "r:gz") as archive:
        first = archive.next()
        if not first or first.name != FILE_NAME or not (content := archive.extractfile(first)):
            raise tarfile.ReadError("it is no backup.")
        try:
            with target.open("wb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            raise (DiskFull() if lacks_room(error) else error) from None
