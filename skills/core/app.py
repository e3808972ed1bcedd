"""What every skill works with: the database, the options, and the ports to the outside world."""

from pathlib import Path

from skills.core.chat import Platform
from skills.core.options import Options
from skills.core.ports import Ports
from store.database import Database
from store.records import Profile


class App:
    def __init__(self, db: Database, options: Options, ports: Ports) -> None:
        self.db = db
        self.options = options
        self.ports = ports
        self.platforms: dict[str, Platform] = {}  # Those that this process serves.

    def folder(self, profile: Profile, *parts: str) -> Path:
        """A private folder of this profile's own, made if it is missing."""
        path = self.options.data
        for part in ("profiles", profile.name, *parts):
            path /= part
            path.mkdir(mode=0o700, exist_ok=True)
        return path

    async def close(self) -> None:
        await self.ports.close()
        await self.db.close()
