"""Codes that join two accounts, and the record of merges that can be undone."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.tables.people import link_codes, merges


@dataclass(frozen=True, slots=True)
class LinkCode:
    digest: str
    profile_id: int
    peer: str
    expires_at: float
    entered_by: str | None


@dataclass(frozen=True, slots=True)
class Merge:
    id: int
    profile_id: int
    other_id: int
    at: float
    log: dict[str, Any]


class Links:
    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def issue(self, digest: str, profile_id: int, peer: str, expires_at: float) -> None:
        """Store a new code in place of the profile's last one."""
        stale = (link_codes.c.profile_id == profile_id) | (link_codes.c.expires_at < time.time())
        await self.connection.execute(link_codes.delete().where(stale))
        values = {"digest": digest, "profile_id": profile_id, "peer": peer, "expires_at": expires_at}
        await self.connection.execute(link_codes.insert().values(values))

    async def live(self, digest: str) -> LinkCode | None:
        query = select(link_codes).where(link_codes.c.digest == digest, link_codes.c.expires_at > time.time())
        row = (await self.connection.execute(query)).first()
        return LinkCode(*row) if row else None

    async def enter(self, digest: str, peer: str, expires_at: float) -> None:
        statement = link_codes.update().filter_by(digest=digest).values(entered_by=peer, expires_at=expires_at)
        await self.connection.execute(statement)

    async def spend(self, digest: str) -> None:
        await self.connection.execute(link_codes.delete().filter_by(digest=digest))

    async def record(self, profile_id: int, other_id: int, log: dict[str, Any]) -> None:
        values = {"profile_id": profile_id, "other_id": other_id, "at": time.time(), "log": log}
        await self.connection.execute(merges.insert().values(values))

    async def last_merge(self, profile_id: int) -> Merge | None:
        query = select(merges).filter_by(profile_id=profile_id).order_by(merges.c.id.desc()).limit(1)
        row = (await self.connection.execute(query)).first()
        return Merge(*row) if row else None

    async def drop_merge(self, merge: Merge) -> None:
        await self.connection.execute(merges.delete().filter_by(id=merge.id))
