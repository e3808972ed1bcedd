"""Who is who: profiles, the aliases that lead to them, their spaces and their preferences."""

import time
from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import IDS, Query, upsert
from store.notes import Notes
from store.records import Profile, Space
from store.search.keywords import INDEXED, keyword_index
from store.tables.people import aliases, preferences, profiles, spaces

FIRST_SPACE = "personal"
ERASED = "erased profiles"  # The note of their ids and when each was made, by which a restore knows them.

_KEY: Any = bindparam("key")
_PROFILES: Query = select(*profiles.c["id", "name"]).where(profiles.c.merged_into.is_(None)).order_by(profiles.c.id)
_OF_PEER = _PROFILES.join(aliases).where(aliases.c.peer == _KEY)
_OF_SPACE = _PROFILES.join(spaces).where(spaces.c.id == _KEY)
_ALIASES = select(aliases.c.peer).filter_by(profile_id=_KEY).order_by(aliases.c.created_at)
_PREFERENCES = select(*preferences.c["key", "value"]).filter_by(profile_id=_KEY)
_SPACES: Query = select(*spaces.c["id", "profile_id", "name"]).filter_by(merged_into=None).order_by(spaces.c.id)
_SPACES_OF = _SPACES.filter_by(profile_id=_KEY)
_MERGED = select(spaces.c.id).where(spaces.c.merged_into.in_(IDS))


class Profiles:
    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def add(self, name: str, peer: str) -> Profile:
        statement = profiles.insert().values(name=name, created_at=time.time()).returning(profiles.c.id)
        profile = Profile((await self.connection.execute(statement)).scalar_one(), name)
        await self.add_alias(profile.id, peer)
        await self.add_space(profile.id, FIRST_SPACE)
        return profile

    async def _one(self, query: Query, **values: Any) -> Profile | None:
        row = (await self.connection.execute(query, values)).first()
        return Profile(*row) if row else None

    async def all(self) -> list[Profile]:
        return [Profile(*row) for row in await self.connection.execute(_PROFILES)]

    async def get(self, profile_id: int | None) -> Profile | None:
        return await self._one(_PROFILES.filter_by(id=profile_id))

    async def named(self, name: str) -> Profile | None:
        return await self._one(_PROFILES.filter_by(name=name))

    async def name_taken(self, name: str) -> bool:
        """Whether any profile has this name. Merged profiles keep theirs."""
        return await self.connection.scalar(select(profiles.c.id).where(profiles.c.name == name)) is not None

    async def of_peer(self, peer: str) -> Profile | None:
        return await self._one(_OF_PEER, key=peer)

    async def former(self, profile_id: int) -> list[Profile]:
        """The profiles that were merged into this one. Their folders are its own now."""
        query = select(profiles.c.id, profiles.c.name).filter_by(merged_into=profile_id)
        direct = [Profile(*row) for row in await self.connection.execute(query)]
        return direct + [earlier for each in direct for earlier in await self.former(each.id)]

    async def erase(self, profile_id: int) -> None:
        """Delete the profile, those merged into it, and every row of their spaces."""
        owners = [profile_id, *(each.id for each in await self.former(profile_id))]
        for space_id in list(await self.connection.scalars(select(spaces.c.id).where(spaces.c.profile_id.in_(owners)))):
            for source in INDEXED:
                await keyword_index(self.connection, space_id, source).drop()
        notes, query = Notes(self.connection), select(*profiles.c["id", "created_at"]).where(profiles.c.id.in_(owners))
        await notes.put(ERASED, [*(await notes.get(ERASED) or []), *map(list, await self.connection.execute(query))])
        await self.connection.execute(profiles.delete().where(profiles.c.id == profile_id))

    async def aliases(self, profile_id: int) -> list[str]:
        """Oldest first."""
        return list(await self.connection.scalars(_ALIASES, {"key": profile_id}))

    async def add_alias(self, profile_id: int, peer: str) -> None:
        await self.connection.execute(aliases.insert().values(peer=peer, profile_id=profile_id, created_at=time.time()))

    async def remove_alias(self, profile_id: int, peer: str) -> None:
        await self.connection.execute(aliases.delete().filter_by(peer=peer, profile_id=profile_id))

    async def add_space(self, profile_id: int | None, name: str) -> Space:
        statement = spaces.insert().values(profile_id=profile_id, name=name).returning(spaces.c.id)
        space = Space((await self.connection.execute(statement)).scalar_one(), profile_id, name)
        for source in INDEXED:
            await keyword_index(self.connection, space.id, source).create()
        return space

    async def _spaces(self, query: Query, **values: Any) -> list[Space]:
        return [Space(*row) for row in await self.connection.execute(query, values)]

    async def spaces(self, profile_id: int) -> list[Space]:
        return await self._spaces(_SPACES_OF, key=profile_id)

    async def all_spaces(self) -> list[Space]:
        """Everyone's, without the household's."""
        return await self._spaces(_SPACES.where(spaces.c.profile_id.is_not(None)))

    async def space(self, space_id: int) -> Space | None:
        return next(iter(await self._spaces(_SPACES.filter_by(id=space_id))), None)

    async def merged_spaces(self, space_id: int) -> list[int]:
        """The spaces that were merged into this one, directly or not."""
        found, wave = [], [space_id]
        while wave := list(await self.connection.scalars(_MERGED, {"ids": wave})):
            found += wave
        return found

    async def household(self) -> Space:
        return (await self._spaces(_SPACES.filter_by(profile_id=None)))[0]

    async def owner(self, space_id: int) -> Profile | None:
        return await self._one(_OF_SPACE, key=space_id)

    async def preferences(self, profile_id: int) -> dict[str, Any]:
        return {row.key: row.value for row in await self.connection.execute(_PREFERENCES, {"key": profile_id})}

    async def prefer(self, profile_id: int, key: str, value: Any) -> None:
        """Set a preference. None goes back to the default."""
        if value is None:
            await self.connection.execute(preferences.delete().filter_by(profile_id=profile_id, key=key))
            return
        statement = upsert(self.connection.dialect.name, preferences).values(
            profile_id=profile_id, key=key, value=value
        )
        await self.connection.execute(
            statement.on_conflict_do_update(index_elements=["profile_id", "key"], set_={"value": value})
        )

    async def hand_over(self, peers: Iterable[str], space_ids: Iterable[int], to: int) -> None:
        """Give accounts and whole spaces to another profile."""
        await self.connection.execute(aliases.update().where(aliases.c.peer.in_(peers)).values(profile_id=to))
        await self.connection.execute(spaces.update().where(spaces.c.id.in_(space_ids)).values(profile_id=to))

    async def retire(self, profile_id: int, heir: int | None) -> None:
        """Mark a profile as merged into `heir`. None brings it back."""
        await self.connection.execute(profiles.update().filter_by(id=profile_id).values(merged_into=heir))
