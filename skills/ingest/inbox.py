"""Each profile's inbox folder. What is put there is imported once it has stopped changing, and is left as it is."""

import asyncio
import hashlib
import logging
import os
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from skills.core import outbox
from skills.core.app import App
from skills.core.disk import INBOX
from skills.core.errors import Refusal
from skills.core.jobs import enqueue, show, stop
from skills.core.replies import Reply
from skills.ingest.payload import ImportOptions, ImportPayload
from skills.ingest.starting import describe, key_of, title_of
from skills.ingest.uploads import signature
from store.records import Profile, Space

log = logging.getLogger(__name__)

QUIET_SECONDS = 10.0
PATIENT_SECONDS = 600.0  # For a file that looks unfinished, after which it is read and its fault reported.
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".!sync", "~")
_NOTE = "inbox"

# Since when each path has been as it is. Its own time is no guide, as copying tools keep the original's.
_since: dict[Path, tuple[str, float]] = {}


async def look(app: App) -> None:
    async with app.db.read() as tx:
        profiles = await tx.profiles.all()
    for profile in profiles:
        if entries := await asyncio.to_thread(_entries, app.folder(profile, INBOX)):
            await _take(app, profile, entries)


def _entries(folder: Path) -> dict[Path, str]:
    visible = (each for each in sorted(folder.iterdir()) if not each.name.startswith((".", "~")))
    # A link could lead to another profile's files.
    real = (each for each in visible if not each.is_symlink() and not each.name.lower().endswith(_UNFINISHED))
    return {each: signature(each) for each in real}


def _mark(path: Path, state: str) -> str:
    return hashlib.sha256(bytes(path) + state.encode()).hexdigest()[:16]


async def _take(app: App, profile: Profile, entries: dict[Path, str]) -> None:
    async with app.db.read() as tx:
        preferences, spaces = await tx.profiles.preferences(profile.id), await tx.profiles.spaces(profile.id)
    space = next((each for each in spaces if each.id == preferences.get("space")), spaces[0])
    taken = {_mark(*entry) for entry in entries.items()}.intersection(preferences.get(_NOTE, ()))
    for path, state in entries.items():
        if _mark(path, state) not in taken and await asyncio.to_thread(_settled, path, state):
            taken.add(_mark(path, state))
            del _since[path]
            try:
                await _start(app, profile, space, path, sorted(taken))
            except Refusal as refusal:
                await _pass_over(app, profile, space, refusal, sorted(taken))


def _settled(path: Path, state: str) -> bool:
    if _since.get(path, ("", 0))[0] != state:
        _since[path] = state, time.monotonic()
        return False
    quiet = time.monotonic() - _since[path][1]
    if quiet < QUIET_SECONDS or _being_written(path):
        return False
    with suppress(OSError):
        unfinished = not path.stat().st_size or (
            path.suffix.lower() == ".zip" and path.is_file() and not zipfile.is_zipfile(path)
        )
        return not unfinished or quiet > PATIENT_SECONDS
    return False


def _being_written(path: Path) -> bool:
    """Whether a process that this one can see has it open for writing, as a stalled copy would. Linux only."""
    wanted = str(path.resolve())
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for opened in (process / "fd").iterdir():
                with suppress(OSError):
                    target = os.readlink(opened)  # noqa: PTH115
                    if (target == wanted or target.startswith(f"{wanted}/")) and opened.lstat().st_mode & 0o200:
                        return True
    return False


async def _pass_over(app: App, profile: Profile, space: Space, refusal: Refusal, taken: list[str]) -> None:
    """Skip a file whose name cannot be stored, and tell its owner."""
    log.warning("A file in the inbox of profile %d was passed over for its name.", profile.id)
    async with app.db.writing(space.id) as space_tx:
        if place := await outbox.home(space_tx):
            await outbox.post(app, space_tx, place, Reply(f"I passed over a file in your inbox folder. {refusal}"))
        await space_tx.tx.profiles.prefer(profile.id, _NOTE, taken)


async def _start(app: App, profile: Profile, space: Space, path: Path, taken: list[str]) -> None:
    files = [await describe(path, path.name, ours=False)]
    async with app.db.writing(space.id) as space_tx:
        place = await outbox.home(space_tx)
        key, payload = key_of(files, ImportOptions()), ImportPayload(files=files)
        task, started = await enqueue(space_tx, "import", key, title_of(files), payload, place)
        if started:
            await show(
                app, space_tx, task, Reply("I found a file in your inbox folder.", buttons=(stop(task),), private=False)
            )
        await space_tx.tx.profiles.prefer(profile.id, _NOTE, taken)
