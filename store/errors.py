"""What can go wrong with a database, in words for the operator."""

import errno
from pathlib import Path
from tempfile import TemporaryFile

_FULL = ("SQLITE_FULL", "53100")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")
_REFUSED = ("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")
_TRIAL_BYTES = 1 << 16


class StoreError(Exception):
    """The database cannot be used. The message names the cause and the cure."""


class DiskFault(StoreError):
    """The disk is at fault, and the database may well be sound."""


class DiskFull(DiskFault):
    def __str__(self) -> str:
        return "The disk is full. Nothing was lost. Free some space, then try again."


class Damaged(StoreError):
    def __str__(self) -> str:
        return "The database is damaged. The operator can run `hearthkeep doctor`, and restore a backup."


def lacks_room(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def fault_of(error: BaseException | None, folder: Path) -> StoreError | None:
    """What a driver's or the system's error says of the disk or of the file. `folder` is where SQLite was writing."""
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
    # SQLite calls a disk full only if a page does not fit. If its index or a new file does not, that is an I/O error.
    if code in _FULL or lacks_room(error) or (code.startswith(_REFUSED) and _is_full(folder)):
        return DiskFull()
    if code.startswith(_REFUSED):
        return DiskFault(f"The disk failed the database: {error}. Check that it has room, and can be written to.")
    return Damaged() if code.startswith(_DAMAGED) else None


def _is_full(folder: Path) -> bool:
    """By trying, as the free space shows neither a quota nor a lack of inodes."""
    try:
        with TemporaryFile(dir=folder) as file:
            file.write(bytes(_TRIAL_BYTES))
    except OSError as error:
        return lacks_room(error)
    return False
