"""Small JSON values by key: the installation's, and each space's."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound
from store.tables.people import notes, space_notes


class Notes:
    """The installation's notes, which never hold private text."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def get(self, key: str) -> Any:
        return await self.connection.scalar(select(notes.c.value).where(notes.c.key == key))

    async def put(self, key: str, value: Any) -> None:
        """None deletes the note."""
        await self.connection.execute(notes.delete().where(notes.c.key == key))
        if value is not None:
            await self.connection.execute(notes.insert().values(key=key, value=value))


class SpaceNotes(Bound):
    """One space's notes, which a merge does not hand on."""

    async def get(self, key: str) -> Any:
        row = (await self._select(space_notes, key=key)).first()
        return row.value if row else None

    async def put(self, key: str, value: Any) -> None:
        """None deletes the note."""
        await self._delete(space_notes, space_notes.c.key == key)
        if value is not None:
            await self._insert(space_notes, key=key, value=value)
