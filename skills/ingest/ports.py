"""What an import needs from outside."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from skills.sources import Entry


class ExportReader(Protocol):
    def __call__(
        self, path: Path, account: str | None = None, *, name: str | None = None, scratch: Path | None = None
    ) -> Iterator[Entry]:
        """Everything in a file, folder or archive, in the same order each time. It blocks."""
