"""Keyed digests of what must not come back."""

from collections.abc import Iterable
from typing import Literal

from sqlalchemy import select

from store.bound import Bound
from store.tables.memory import fingerprints

# What is forgotten is kept out of the history too. What is rejected only never becomes a memory.
Reason = Literal["forgotten", "rejected"]


class Fingerprints(Bound):
    async def add(self, digests: Iterable[str], reason: Reason) -> None:
        await self._insert_new(fingerprints, [{"digest": digest, "reason": reason} for digest in set(digests)])

    async def all(self, *reasons: Reason) -> set[str]:
        query = select(fingerprints.c.digest).where(self.mine(fingerprints, fingerprints.c.reason.in_(reasons)))
        return set(await self.connection.scalars(query))
