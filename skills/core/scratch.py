"""The working folders of backups and restores. Each holds a plain copy of the database, so none may be left behind."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor

from store.database import BACKUPS

BACKUP, RESTORE = ".backup-", ".restore-"


@contextmanager
def lock(folder: Path, *, wait: bool) -> Iterator[bool]:
    """The system frees it however its process dies, which tells a folder in use from one that was left."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield lock_descriptor(handle, blocking=wait)
    finally:
        os.close(handle)


@contextmanager
def working_folder(data: Path, parent: Path, prefix: str) -> Iterator[Path]:
    """One outside the data folder has a link from inside it, by which it is found if this process is killed."""
    clear_abandoned(data, parent)
    folder = parent.absolute() / f"{prefix}{secrets.token_hex(6)}"
    link = data / folder.name
    folder.mkdir(mode=0o700)
    try:
        with lock(folder, wait=True):
            if parent.resolve() not in (data.resolve(), data.resolve() / BACKUPS):
                link.symlink_to(folder)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if link.is_symlink() and not folder.exists():
            link.unlink(missing_ok=True)


def clear_abandoned(data: Path, *others: Path) -> tuple[int, int]:
    """Returns how many were deleted, and how many could not be."""
    deleted = stuck = 0
    # Unlike glob, iterdir gives links that lead nowhere.
    for path in [path for place in {data, data / BACKUPS, *others} if place.is_dir() for path in _listed(place)]:
        folder = path.resolve()
        try:
            # An empty one may be about to be locked.
            if folder.name == path.name and folder.is_dir() and any(folder.iterdir()):
                with lock(folder, wait=False) as abandoned:
                    if abandoned:
                        shutil.rmtree(folder)
                        deleted += 1
            if path.is_symlink() and not folder.exists():
                path.unlink()
        except FileNotFoundError:
            continue  # Its owner, or another process, was first.
        except OSError:
            stuck += 1
    return deleted, stuck


def _listed(place: Path) -> list[Path]:
    with suppress(OSError):
        return [each for each in place.iterdir() if each.name.startswith((BACKUP, RESTORE))]
    return []
