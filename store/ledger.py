"""What a database knows to be forgotten, read without opening it as a household: it may be old, or damaged."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncEngine

from store.notes import Notes
from store.profiles import ERASED
from store.tables.memory import fingerprints
from store.tables.people import profiles, spaces


@dataclass(frozen=True)
class Ledger:
    key: str
    forgotten: dict[int, set[str]]  # Each space's fingerprints.
    spaces: dict[int, int | None]  # With the space that each was merged into.
    profiles: dict[int, int | None]  # The same.
    # Profiles by their id and when they were made. After a restore, an id can be given to someone else.
    living: set[tuple[int, float]]
    erased: set[tuple[int, float]]

    @classmethod
    async def of(cls, engine: AsyncEngine) -> "Ledger":
        async with engine.connect() as connection:
            forgotten: dict[int, set[str]] = {}
            query = select(*fingerprints.c["space_id", "digest"]).filter_by(reason="forgotten")
            for space_id, digest in await connection.execute(query):
                forgotten.setdefault(space_id, set()).add(digest)
            heirs = [await connection.execute(select(*each.c["id", "merged_into"])) for each in (spaces, profiles)]
            of_spaces, of_profiles = ({row.id: row.merged_into for row in rows} for rows in heirs)
            made = await connection.execute(select(*profiles.c["id", "created_at"]))
            living, notes = {(row.id, row.created_at) for row in made}, Notes(connection)
            erased = {(key, at) for key, at in await notes.get(ERASED) or []}
            return cls(str(await notes.get("key")), forgotten, of_spaces, of_profiles, living, erased)

    def forgotten_in(self, newer: "Ledger") -> dict[int, set[str]]:
        """For each space here, the fingerprints that only the newer database has, through merges made or undone."""
        found: dict[int, set[str]] = {}
        for space_id in self.spaces:
            here = _heir(self.spaces, space_id)
            if new := newer.forgotten.get(_heir(newer.spaces, space_id), set()) - self.forgotten.get(here, set()):
                found.setdefault(here, set()).update(new)
        return found

    def erased_in(self, newer: "Ledger") -> set[int]:
        """The profiles here that the newer database has erased."""
        return {key for key, _ in self.living & newer.erased}

    def heirs(self, profile_ids: set[int]) -> set[int]:
        """The profiles that these are, or were merged into."""
        return {_heir(self.profiles, each) for each in profile_ids}


def _heir(merged: dict[int, int | None], key: int) -> int:
    while heir := merged.get(key):
        key = heir
    return key
