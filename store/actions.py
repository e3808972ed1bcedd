"""What each button does. A platform holds only the token."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound, in_space
from store.records import Action
from store.tables.people import spaces
from store.tables.work import actions

_STORED = select(func.count()).where(in_space(actions, actions.c.token.in_(bindparam("tokens", expanding=True))))
_OWNED = (
    select(*actions.c["token", "space_id", "command", "arguments"])
    .join(spaces, spaces.c.id == actions.c.space_id)
    .where(actions.c.token == bindparam("token"), spaces.c.profile_id == bindparam("profile"))
)


class Actions(Bound):
    async def add(self, new: Sequence[Action]) -> None:
        now = time.time()
        rows = [{"token": a.token, "command": a.command, "arguments": a.arguments, "created_at": now} for a in new]
        await self._insert_new(actions, rows)

    async def has(self, tokens: Collection[str]) -> bool:
        return bool((await self._run(_STORED, tokens=list(tokens))).scalar() == len(tokens))


async def owned_action(connection: AsyncConnection, token: str, profile_id: int) -> Action | None:
    """The action behind a token, if it lies in one of this profile's spaces."""
    row = (await connection.execute(_OWNED, {"token": token, "profile": profile_id})).first()
    return Action(*row) if row else None
