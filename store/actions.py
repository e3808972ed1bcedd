"""What each button does. A platform holds only the token."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound
from store.records import Action
from store.tables.people import spaces
from store.tables.work import actions


class Actions(Bound):
    async def add(self, new: Sequence[Action]) -> None:
        now = time.time()
        rows = [{"token": a.token, "command": a.command, "arguments": a.arguments, "created_at": now} for a in new]
        await self._insert_new(actions, rows)

    async def has(self, tokens: Collection[str]) -> bool:
        return await self._count(actions, actions.c.token.in_(tokens)) == len(tokens)


async def owned_action(connection: AsyncConnection, token: str, profile_id: int) -> Action | None:
    """The action behind a token, if it lies in one of this profile's spaces."""
    query = (
        select(actions.c.token, actions.c.space_id, actions.c.command, actions.c.arguments)
        .join(spaces, spaces.c.id == actions.c.space_id)
        .where(actions.c.token == token, spaces.c.profile_id == profile_id)
    )
    row = (await connection.execute(query)).first()
    return Action(*row) if row else None
