"""Which processes on this machine are alive. Each holds a lock on a file, which the system frees however it dies."""

import fcntl
import secrets
from pathlib import Path


class Presence:
    def __init__(self, data: Path) -> None:
        self.name = secrets.token_hex(8)
        self._folder = data / "run"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{self.name}.new"
        draft.touch(mode=0o600)
        self._file = draft.open()
        fcntl.flock(self._file, fcntl.LOCK_EX)
        # Named only once it is locked, so that nobody takes it for dead in between.
        draft.rename(self._path(self.name))

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.lock"

    def dead(self) -> set[str]:
        names = set()
        for path in self._folder.glob("*.lock"):
            try:
                with path.open() as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError:
                continue
            names.add(path.stem)
        return names

    def bury(self, names: set[str]) -> None:
        for name in names:
            self._path(name).unlink(missing_ok=True)

    def close(self) -> None:
        self.bury({self.name})
        self._file.close()
