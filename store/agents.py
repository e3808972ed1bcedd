"""A space's tokens and Hermes homes."""

import time
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound, in_space
from store.records import Sensitivity
from store.tables.agents import agent_tokens, hermes_links
from store.tables.history import messages
from store.tables.memory import evidence, memories


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    space_id: int
    profile_id: int
    peer: str  # The account that was shown it.
    title: str
    link_id: int | None
    created_at: float
    used_at: float | None


@dataclass(frozen=True, slots=True)
class Link:
    """What one space has to do with one Hermes home."""

    id: int
    space_id: int
    profile_id: int
    path: str
    files: Literal["none", "once", "standing"]
    recall: bool  # Its plugin may recall from this space for the space's owner.
    terminal: bool  # Whoever is at that Hermes's terminal counts as the owner.
    learns_since: float | None
    learnt_at: float | None
    told: list[int] | None  # The memories whose absence has been reported.


_TOKENS = select(*agent_tokens.c[tuple(each.name for each in fields(Token))]).order_by(agent_tokens.c.id)
_LINKS = select(*hermes_links.c[tuple(each.name for each in fields(Link))]).order_by(hermes_links.c.id)
_OWN_LINKS = _LINKS.where(in_space(hermes_links))


class Agents:
    """The look-ups across all spaces that tell whose an agent is."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def token_with(self, digest: str) -> Token | None:
        row = (await self.connection.execute(_TOKENS.where(agent_tokens.c.digest == digest))).first()
        return Token(*row) if row else None

    async def every_link(self) -> list[Link]:
        return [Link(*row) for row in await self.connection.execute(_LINKS)]


class Tokens(Bound):
    async def add(self, profile_id: int, peer: str, title: str, digest: str, link_id: int | None) -> int:
        values = {"profile_id": profile_id, "peer": peer, "title": title, "digest": digest, "link_id": link_id}
        return await self._insert(agent_tokens, **values, created_at=time.time())

    async def all(self) -> list[Token]:
        return [Token(*row) for row in await self.connection.execute(_TOKENS.where(self.mine(agent_tokens)))]

    async def mark_used(self, token_id: int) -> None:
        await self._update(agent_tokens, agent_tokens.c.id == token_id, used_at=time.time())

    async def delete(self, token_id: int) -> None:
        await self._delete(agent_tokens, agent_tokens.c.id == token_id)

    async def delete_for(self, link_id: int) -> None:
        await self._delete(agent_tokens, agent_tokens.c.link_id == link_id)


class HermesLinks(Bound):
    async def all(self) -> list[Link]:
        return [Link(*row) for row in await self._run(_OWN_LINKS)]

    async def put(self, profile_id: int, path: str, **values: Any) -> Link:
        """Make or change the link to this home. One that another profile left behind passes nothing on."""
        here = hermes_links.c.path == path
        await self._delete(hermes_links, here, hermes_links.c.profile_id != profile_id)
        if not await self._update(hermes_links, here, profile_id=profile_id, **values):
            await self._insert(hermes_links, **{"files": "none"} | values, profile_id=profile_id, path=path)
        return next(each for each in await self.all() if each.path == path)

    async def update(self, link_id: int, **values: Any) -> None:
        await self._update(hermes_links, hermes_links.c.id == link_id, **values)

    async def delete(self, link_id: int) -> None:
        await self._delete(hermes_links, hermes_links.c.id == link_id)


class Sensitive(Bound):
    async def conversations(self, among: Collection[int] | None = None) -> set[int]:
        """Those in which a memory about health or money was found, whatever became of it, or one `among` these."""
        query = (
            select(messages.c.conversation_id)
            .join_from(evidence, messages, messages.c.id == evidence.c.message_id)
            .join(memories, memories.c.id == evidence.c.memory_id)
            .where(self.mine(evidence), memories.c.sensitivity != Sensitivity.NONE)
        )
        if among is not None:
            query = query.where(memories.c.id.in_(among) | memories.c.folded_into.in_(among))
        return set(await self.connection.scalars(query))
