"""Ladybug: one person's graph database in a file, through its own library, which is an optional extra."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, Self, TypeVar

from skills.core.errors import Blocked, Unavailable
from skills.core.ports.memory_servers import MARK, Entry, Fact, Page, Target

T = TypeVar("T")
PAGE = 200
# Ids start again in a file that is made anew, so an id alone does not make a memory ours.
_OURS = f"MATCH (m:Memory) WHERE m.id = $id AND CAST(m.metadata AS STRING) CONTAINS '{MARK}'"
_AFTER = "MATCH (m:Memory) WHERE m.id > $after RETURN m.id, m.content, m.created_at, m.metadata ORDER BY m.id"


class Ladybug:
    named = False

    def __init__(self, target: Target) -> None:
        self.path = target.address

    async def _run(self, work: Callable[[], T]) -> T:
        """The library's errors quote their query, and so are not passed on."""
        try:
            return await asyncio.to_thread(work)
        except ImportError:
            raise Blocked(
                "server_library", "Ladybug needs its library. Install Hearthkeep again with the extra “ladybug”."
            ) from None
        except (RuntimeError, ValueError, OSError) as error:
            if "lock" in str(error).partition(":")[2][:60].lower():
                raise Unavailable(f"{self.path} is open in another program, and Ladybug allows only one.") from None
            raise Blocked(
                "server_address",
                f"I cannot use {self.path} as a Ladybug store. Check the path, and that the library can download "
                "its extensions and its embedding model, which it does at first use.",
            ) from None

    async def __aenter__(self) -> Self:
        def open_store() -> Any:
            from lbmemory import LadybugMemory

            return LadybugMemory(self.path, enable_entity_extraction=False)

        self.store = await self._run(open_store)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._run(self.store.conn.close)
        await self._run(self.store.db.close)

    async def _query(self, cypher: str, **parameters: Any) -> list[Any]:
        return await self._run(lambda: list(self.store.conn.execute(cypher, parameters)))

    async def prepare(self) -> None:
        """Opening it has made its tables."""

    async def add(self, fact: Fact) -> str:
        entry = await self._run(lambda: self.store.store(fact.text, fact.kind.value, metadata={MARK: fact.kind.value}))
        return str(entry.id)

    async def remove(self, remote_id: str) -> None:
        # The library's own `delete` fails on a memory that an agent has linked to another.
        await self._query(f"{_OURS} DETACH DELETE m", id=int(remote_id))

    async def has(self, remote_id: str) -> bool:
        return bool(await self._query(f"{_OURS} RETURN m.id", id=int(remote_id)))

    async def pages(self) -> AsyncIterator[Page]:
        after = -1
        while rows := await self._query(f"{_AFTER} LIMIT {PAGE}", after=after):
            yield Page(
                [Entry(str(key), text or "", at and at.timestamp(), MARK in str(more)) for key, text, at, more in rows]
            )
            after = rows[-1][0]
