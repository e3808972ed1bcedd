"""Who is asking, as a command's handler sees it."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from skills.core.app import App
from skills.core.chat import Caller, Place
from store.database import SpaceTransaction
from store.records import Profile, Space

LOCAL = "cli"


def local_caller(name: str) -> Caller:
    return Caller(Place(LOCAL, f"{LOCAL}:{name}"), name, admitted=True)


@dataclass(frozen=True)
class Visit:
    """The context of a command that needs no profile."""

    app: App
    caller: Caller

    @property
    def local(self) -> bool:
        """Whether the caller is at this machine's terminal, and so may name its files."""
        return self.caller.place.platform == LOCAL


@dataclass(frozen=True)
class Context(Visit):
    profile: Profile
    space: Space
    preferences: Mapping[str, Any]
    new: bool = False  # Whether this very command made the profile.

    @property
    def by(self) -> str:
        """How histories name the caller."""
        return self.caller.place.peer

    def read(self) -> AbstractAsyncContextManager[SpaceTransaction]:
        return self.app.db.reading(self.space.id)

    def write(self) -> AbstractAsyncContextManager[SpaceTransaction]:
        return self.app.db.writing(self.space.id)

    async def prefer(self, key: str, value: Any) -> None:
        async with self.app.db.write() as tx:
            await tx.profiles.prefer(self.profile.id, key, value)
