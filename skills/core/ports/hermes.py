"""A Hermes home, as the skills need it. The methods of a Home block."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Protocol

from pydantic import BeforeValidator

from skills.core.ports.hermes_queue import Queue

USER, MEMORY = "USER.md", "MEMORY.md"
CAPS = {USER: 1375, MEMORY: 2200}
DELIMITER = "\n§\n"
NAME = "hearthkeep"  # Of the MCP server, the plugin and the folder of skills.
# The memories that an entry tells. An older ledger has a bare id, as its entries told one each.
Ids = Annotated[tuple[int, ...], BeforeValidator(lambda ids: [ids] if isinstance(ids, int) else ids)]


@dataclass
class Ledger:
    """What we wrote in a home. It lies there too, so it stays true when the folder is copied or we are restored.

    Hermes's entries have no ids, so ours are known by the digest of their exact text.
    """

    installation: str = ""
    profile_id: int = 0
    space_id: int = 0
    entries: dict[str, dict[str, Ids]] = field(default_factory=dict)  # By file, then digest.
    arriving: dict[str, Ids] = field(default_factory=dict)  # About to be written. After a crash, maybe not there.
    declined: dict[str, Ids] = field(default_factory=dict)  # Hermes removed or reworded these.
    worded: dict[int, str] = field(default_factory=dict)  # By memory: a digest of its text when it was written.
    skills: dict[str, tuple[int, str]] = field(default_factory=dict)  # By name: the memory's id and a digest.

    def known(self) -> dict[str, Ids]:
        """Every entry that is ours or was, by digest."""
        return self.declined | {key: ids for each in self.entries.values() for key, ids in each.items()} | self.arriving


class Home(Protocol):
    path: Path

    @property
    def foreign(self) -> bool:
        """Whether Hermes runs as another system user, going by who owns the folder."""

    @property
    def queue(self) -> Queue: ...

    def ledger(self) -> Ledger: ...

    def keep(self, ledger: Ledger | None) -> None: ...

    def caps(self) -> dict[str, int]: ...

    def memory_locks(self) -> AbstractContextManager[None]:
        """Hermes's own locks on both files."""

    def entries(self, name: str) -> list[str] | None:
        """None if there is no such file."""

    def write(self, name: str, entries: Sequence[str]) -> None: ...

    def backups(self) -> list[str]:
        """The names of the copies that Hermes has made of the two files."""

    def has_skill(self, name: str) -> bool: ...

    def write_skill(self, name: str, text: str) -> None: ...

    def remove_skill(self, name: str) -> None: ...

    def skill_uses(self) -> dict[str, tuple[int, float]]:
        """By name: how often Hermes has used it, and when last."""

    def setting(self, *keys: str) -> Any: ...

    def configure(self, keys: Sequence[str], value: Any) -> None:
        """Set one value in config.yaml, keeping the rest and its comments. None removes it."""

    def install_plugin(self, settings: Mapping[str, Any]) -> Path: ...

    def remove_plugin(self) -> None: ...

    def sessions_holding(self, texts: Collection[str]) -> int: ...

    def copy_sessions(self, to: Path, is_own: Callable[[Mapping[str, Any]], bool], since: float, after: float) -> int:
        """Write a state.db of the chosen sessions that were active `after`, without what was said before `since`."""


class Hermes(Protocol):
    def usual_home(self) -> Path: ...

    def open(self, path: Path, *, to_write: bool = False, create: bool = False) -> AbstractAsyncContextManager[Home]:
        """Open a home, one writer at a time. Trouble with files inside the block becomes a Refusal."""
