"""Which processes on this machine are alive. Each holds a lock on a file, which the system frees however it dies."""

import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Presence:
    def __init__(self, data: Path) -> None:
        self.name = secrets.token_hex(8)
        self._folder = data / "run"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{self.name}.new"
        self._lock = FileLock(draft, mode=0o600, thread_local=False)
        self._lock.acquire()
        # Named only once it is locked, so that nobody takes it for dead in between.
        draft.rename(self._path(self.name))

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.lock"

    def dead(self) -> set[str]:
        names = set()
        for path in self._folder.glob("*.lock"):
            with suppress(Timeout, OSError), FileLock(path, mode=0o600, blocking=False):
                names.add(path.stem)
        return names

    def remove(self, names: set[str]) -> None:
        for name in names:
            self._path(name).unlink(missing_ok=True)

    def close(self) -> None:
        self.remove({self.name})
        self._lock.release()
