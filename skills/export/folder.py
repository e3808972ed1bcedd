"""Keeping an export's folder up to date without touching anything in it that is not ours.

A list in the folder holds the digest of each file as it was written. Only a file that still has it is ever replaced
or removed.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skills.core.errors import Refusal


@dataclass
class Outcome:
    paths: list[Path] = field(default_factory=list)  # All that now hold the export.
    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    left_alone: list[Path] = field(default_factory=list)


class Draft:
    """An export on its way, in a scratch folder. Adding to a name again makes that file longer."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.names: set[str] = set()

    def add(self, *pieces: tuple[str, str]) -> None:
        for name, text in pieces:
            path = self.root / name
            if name not in self.names:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
                self.names.add(name)
            with path.open("ab") as file:
                file.write(text.encode())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Folder:
    def __init__(self, root: Path, format: str) -> None:
        self.root = root
        self.list = root / f".hearthkeep-{format}.json"
        self.owner: str | None = None
        self.digests: dict[str, str] = {}
        if self.list.exists():
            try:
                listed = json.loads(self.list.read_bytes())
                self.owner, self.digests = str(listed["owner"]), dict(listed["files"].items())
            except (ValueError, KeyError, TypeError, AttributeError):
                raise Refusal(
                    f"{self.list} is damaged, so I cannot tell which files there are mine. Export to a new folder."
                ) from None

    def _inside(self, name: str) -> bool:
        """Whether a path stays in the folder. A link, or a name in a list that someone changed, could lead anywhere."""
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts or "\0" in name:
            return False
        steps = [self.root / each for each in relative.parents[:-1]]
        blocked = any(each.is_symlink() or each.is_file() for each in steps)
        return not (blocked or (self.root / name).is_symlink())

    def _present(self, name: str) -> str | None:
        """The digest of what is there: None if nothing is, and empty if it is no plain file of this folder."""
        path = self.root / name
        if not self._inside(name):
            return ""
        return None if not path.exists() else _digest(path) if path.is_file() else ""

    def taken(self, name: str) -> bool:
        """Whether something is there that we did not write, or that has been changed since."""
        present = self._present(name)
        return present is not None and not (present and present == self.digests.get(name))

    def files(self) -> list[Path]:
        return [path for name in self.digests if self._inside(name) and (path := self.root / name).is_file()]

    def take(self, draft: Draft, owner: str) -> Outcome:
        outcome, digests = Outcome(), {}
        try:
            # Removals come first, as a file may be renamed to what a system that ignores case takes for its old name.
            for name in sorted(self.digests.keys() - draft.names):
                if not self.taken(name):
                    self._remove(self.root / name, outcome)
                    del self.digests[name]
                elif self._present(name):
                    outcome.left_alone.append(self.root / name)
            for name in sorted(draft.names):
                path, new = self.root / name, _digest(draft.root / name)
                if self._present(name) != new:
                    if self.taken(name):
                        outcome.left_alone.append(path)
                        continue
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if path.exists():
                        shutil.copymode(path, draft.root / name)
                    (draft.root / name).replace(path)
                    outcome.written.append(path)
                digests[name] = new
                outcome.paths.append(path)
        finally:
            self._save(draft, owner, self.digests | digests)
        return outcome

    def _remove(self, path: Path, outcome: Outcome) -> None:
        with suppress(FileNotFoundError):
            path.unlink()
            outcome.removed.append(path)
        if path.parent != self.root:
            with suppress(OSError):
                path.parent.rmdir()

    def _save(self, draft: Draft, owner: str, digests: dict[str, str]) -> None:
        text = json.dumps({"owner": owner, "files": dict(sorted(digests.items()))}, indent=1, ensure_ascii=False) + "\n"
        if digests and not (self.list.is_file() and self.list.read_bytes() == text.encode()):
            draft.add((self.list.name, text))
            (draft.root / self.list.name).replace(self.list)
