"""What every skill works with: the database, the options, and the ports to the outside world."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from skills.chat import Platform
from skills.options import Options
from store.database import Database
from store.records import Profile

T = TypeVar("T")


class App:
    def __init__(self, db: Database, options: Options) -> None:
        self.db = db
        self.options = options
        self.platforms: dict[str, Platform] = {}  # Those that this process serves.
        self._makers: dict[str, Callable[[], object]] = {}
        self._ports: dict[str, object] = {}

    def provide(self, protocol: str, make: Callable[[], object]) -> None:
        """Say how to make the port for the Protocol of this name. It is made on first use, to keep start-up short."""
        self._makers[protocol] = make
        self._ports.pop(protocol, None)

    def port(self, protocol: type[T]) -> T:
        name = protocol.__name__
        if name not in self._ports:
            self._ports[name] = self._makers[name]()
        return cast(T, self._ports[name])

    def folder(self, profile: Profile, *parts: str) -> Path:
        """A private folder of this profile's own, made if it is missing."""
        path = self.options.data
        for part in ("profiles", profile.name, *parts):
            path /= part
            path.mkdir(mode=0o700, exist_ok=True)
        return path

    async def close(self) -> None:
        for port in self._ports.values():
            closing = getattr(port, "close", lambda: None)()
            if inspect.isawaitable(closing):
                await closing
        await self.db.close()
