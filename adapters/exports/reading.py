"""What the readers share while they go through one export."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Protocol, TypeVar, cast

from adapters.exports.files import File
from skills.core.ports.exports import Entry


class Gatherer(Protocol):
    """Collects what is spread over many records or files, such as custom instructions."""

    def finish(self) -> Iterable[Entry]: ...


G = TypeVar("G", bound=Gatherer)


@dataclass(slots=True)
class Reading:
    files: list[File] = field(default_factory=list)
    vaults: set[PurePosixPath] = field(default_factory=set)
    account: str | None = None  # The one member to take from a Team export.
    wanted: str | None = None  # The account as the person named it.
    scratch: Path | None = None
    file: File | None = None  # The one whose records are being read.
    gatherers: dict[object, Gatherer] = field(default_factory=dict)

    def gatherer(self, make: Callable[[], G]) -> G:
        """The one gatherer of this sort. It is finished after the last file."""
        if make not in self.gatherers:
            self.gatherers[make] = make()
        return cast(G, self.gatherers[make])

    def in_vault(self, file: File) -> bool:
        return any(folder in self.vaults for folder in file.name.parents)
