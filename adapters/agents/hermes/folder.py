"""Files in a folder that may belong to another system user, who must still be able to use them."""

import os
import shutil
import stat
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import lock_descriptor
from tenacity import AsyncRetrying, Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from skills.core.errors import Refusal, Unavailable

LOCK_SECONDS = 10.0
LARGEST_FILE = 4 << 20
_WHILE_HELD: dict[str, Any] = {"retry": retry_if_exception_type(Unavailable), "wait": wait_fixed(0.02), "reraise": True}


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.about = root.stat()
        # A container's Hermes may own only what it made inside the folder.
        made = [each.lstat() for each in (root / "memories", root / "state.db") if each.exists()]
        self.foreign = any(each.st_uid != os.geteuid() for each in (self.about, *made))

    def path(self, *parts: str) -> Path:
        """Links are followed, as people keep such files among their dotfiles, but not out of another user's folder."""
        path = Path(os.path.realpath(self.root.joinpath(*parts)))
        if self.foreign and not path.is_relative_to(os.path.realpath(self.root)):
            raise Refusal(f"{self.root.joinpath(*parts)} is a link out of Hermes's folder. Put the file itself there.")
        return path

    def read(self, *parts: str) -> str | None:
        path = self.path(*parts)
        if not path.exists():
            return None
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            raise Refusal(f"{path} is not a small file, as Hermes's would be. Move it away.")
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise Refusal(f"{path} is not UTF-8, so Hermes cannot read it either. Save it as UTF-8.") from None

    def _hand_over(self, descriptor: int, mode: int, parent: Path) -> None:
        """Only root can give a file away. Otherwise it is shared with whoever can write in its folder."""
        me, about = os.geteuid(), parent.stat()
        if about.st_uid == me and self.about.st_uid != me:
            about = self.about
        theirs, group, others = about.st_uid != me, mode >> 3, mode >> 6
        if theirs and me == 0:
            os.fchown(descriptor, about.st_uid, about.st_gid)
        elif theirs or about.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            mode |= group | (others if about.st_mode & stat.S_IWOTH else 0)
            try:
                os.fchown(descriptor, -1, about.st_gid)
            except PermissionError:
                mode |= others & ~stat.S_IWOTH if theirs else 0
        os.fchmod(descriptor, mode)

    def _make(self, folder: Path) -> None:
        if folder.is_dir():
            return
        self._make(folder.parent)
        folder.mkdir(exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            self._hand_over(descriptor, 0o700, folder.parent)
        finally:
            os.close(descriptor)

    def write(self, text: str, *parts: str, secret: bool = False) -> None:
        """Readers take no lock, so the file is replaced in one step. Unless `secret`, who could read it still can."""
        path = self.path(*parts)
        if path.is_file() and path.read_bytes() == text.encode():
            return
        self._make(path.parent)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".hearthkeep-", suffix=".tmp")
        try:
            with os.fdopen(descriptor, "wb") as file:
                self._hand_over(descriptor, 0o600, path.parent)
                if path.exists():
                    self._inherit(descriptor, path.stat(), 0o660 if secret else 0o666)
                file.write(text.encode())
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)

    @staticmethod
    def _inherit(descriptor: int, before: os.stat_result, mask: int) -> None:
        with suppress(PermissionError):
            os.fchown(descriptor, before.st_uid, before.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(os.fstat(descriptor).st_mode) | before.st_mode & mask)

    def remove(self, *parts: str) -> None:
        path = self.path(*parts[:-1]) / parts[-1]
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def _open_lock(self, *parts: str) -> int:
        path = self.path(*parts)
        self._make(path.parent)
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            return os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self._hand_over(descriptor, 0o600, path.parent)
        return descriptor

    @contextmanager
    def locked(self, *parts: str) -> Iterator[None]:
        """One of Hermes's own locks."""
        with ExitStack() as afterwards:
            afterwards.callback(os.close, descriptor := self._open_lock(*parts))
            Retrying(stop=stop_after_delay(LOCK_SECONDS), **_WHILE_HELD)(_lock, descriptor)
            if self._shuts_hermes_out(descriptor):
                afterwards.callback(self.remove, *parts)
            yield

    def _shuts_hermes_out(self, lock: int) -> bool:
        """Hermes sets the mode of a lock file before each write, which only the file's owner may do."""
        me, database = os.geteuid(), self.root / "state.db"
        runs_as_me = database.exists() and database.lstat().st_uid == me
        return self.foreign and not runs_as_me and os.fstat(lock).st_uid == me

    @asynccontextmanager
    async def locked_async(self, *parts: str) -> AsyncIterator[None]:
        """Waits longer, and lets the event loop run meanwhile."""
        descriptor = self._open_lock(*parts)
        try:
            async for attempt in AsyncRetrying(stop=stop_after_delay(3 * LOCK_SECONDS), **_WHILE_HELD):
                with attempt:
                    _lock(descriptor)
            yield
        finally:
            os.close(descriptor)


def _lock(descriptor: int) -> None:
    """By descriptor, because a FileLock needs to write to the file, which may be another user's."""
    if not lock_descriptor(descriptor, blocking=False):
        raise Unavailable("Another program is holding Hermes's files. Try again in a moment.")


def make_home(path: Path) -> None:
    """One that root makes among another user's folders is that user's."""
    if not path.is_dir():
        make_home(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() == 0:
            os.chown(path, path.parent.stat().st_uid, path.parent.stat().st_gid, follow_symlinks=False)
