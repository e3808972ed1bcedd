"""The bot's own copies of uploads. Their secrets are not blanked, so they are kept as briefly as can be."""

import errno
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skills.core.app import App
from skills.core.chat import Upload
from skills.core.context import Context
from skills.core.disk import ORIGINALS, UPLOADS
from skills.core.errors import Refusal
from skills.core.replies import cmd
from skills.core.scratch import lock
from skills.text.strings import count, day, size
from store.records import Profile, TaskStatus

KEPT_HOURS = 24
_ARRIVING = "arriving-"
_SPARE = 50 << 20  # Left free for the database, so that an upload cannot stop everything else.
_NO_ROOM = (
    "The bot's disk has no room for that file. Nothing was lost. Ask the operator to free space, then send it again."
)


def folder_of(app: App, profile: Profile, space_id: int, key: str) -> Path:
    """Where the import with this key keeps its uploads and whatever it unpacks."""
    return app.folder(profile, UPLOADS, _name(space_id, key))


def _name(space_id: int, key: str) -> str:
    return f"{space_id}-{key.rpartition(':')[2][:24]}"


def content_digest(path: Path) -> str:
    """A folder, or a file that the reader will report as unreadable, is known by its path."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return hashlib.sha256(bytes(path)).hexdigest()


def signature(path: Path) -> str:
    """Changes whenever the file, or any file in the folder, does."""
    files = [path, *(Path(folder, name) for folder, _, names in os.walk(path) for name in names)]
    mark = hashlib.sha256()
    for file in sorted(files):
        with suppress(OSError):
            about = file.lstat()
            mark.update(repr((file.name, about.st_size, about.st_mtime_ns)).encode())
    return mark.hexdigest()[:16]


async def count_uploads(ctx: Context, number: int) -> None:
    most, now = ctx.app.options.uploads_per_hour, time.time()
    async with ctx.app.db.write() as tx:
        recent = [at for at in (await tx.profiles.preferences(ctx.profile.id)).get("uploads", []) if at > now - 3600]
        if len(recent) + number > most:
            minutes = int((min(recent, default=now) + 3600 - now) // 60) + 1
            raise Refusal(f"I take {most} files an hour from one person. Send it again in {count(minutes, 'minute')}.")
        await tx.profiles.prefer(ctx.profile.id, "uploads", recent + [now] * number)


@contextmanager
def arriving(app: App, profile: Profile | None) -> Iterator[Path]:
    """A folder for files on their way in, which may be nobody's yet. What is still in it afterwards is deleted."""
    folder = None
    try:
        parent = app.folder(profile, UPLOADS) if profile else app.options.data
        folder = Path(tempfile.mkdtemp(prefix=_ARRIVING, dir=parent))
        with lock(folder, wait=True):
            yield folder
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Refusal(_NO_ROOM) from error
        raise
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)


async def receive(app: App, upload: Upload, path: Path) -> None:
    most = app.options.largest_upload_mb << 20
    if (upload.size or 0) > most:
        raise Refusal(f"That file is over {size(most)}, the limit. Unpack it and send the conversations alone.")
    if (upload.size or 0) + _SPARE > shutil.disk_usage(path.parent).free:
        raise Refusal(_NO_ROOM)
    await upload.save(path, most)


def gone() -> Refusal:
    return Refusal(
        f"I no longer have that file: I delete what I cannot read, and any upload after {KEPT_HOURS} hours. "
        f"Send it again, or use {cmd('upload')}."
    )


def keep_original(app: App, profile: Profile, task_id: int, path: Path, name: str) -> None:
    plain = re.sub(r"[^\w.-]+", "_", name, flags=re.ASCII)[-80:]
    with suppress(FileNotFoundError):
        path.replace(app.folder(profile, ORIGINALS) / f"{day(time.time())}-task-{task_id}-{path.name}-{plain}")


def kept_originals(root: Path, task_id: int) -> list[Path]:
    """Of one import, in a profile's folder."""
    return list((root / ORIGINALS).glob(f"????-??-??-task-{task_id:d}-*"))


async def sweep(app: App) -> None:
    """Delete the copies that stopped, blocked and unanswered imports have left, and at once those of a crash."""
    async with app.db.read() as tx:
        busy = {
            _name(space.id, task.key or "")
            for space in await tx.profiles.all_spaces()
            for task in await tx.space(space.id).tasks.all([TaskStatus.TODO, TaskStatus.RUNNING], kind="import")
        }
    data = app.options.data
    for folder in (*data.glob(f"profiles/*/{UPLOADS}/*"), *data.glob(f"{_ARRIVING}*")):
        with suppress(OSError):
            if folder.name.startswith(_ARRIVING) and any(folder.iterdir()):
                with lock(folder, wait=False) as abandoned:
                    if abandoned:
                        shutil.rmtree(folder)
                continue
            touched = max(each.lstat().st_mtime for each in (folder, *folder.iterdir()))
            if folder.name not in busy and touched < time.time() - KEPT_HOURS * 3600:
                shutil.rmtree(folder)
