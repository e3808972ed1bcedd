"""Hermes's Holographic store: one person's SQLite file, whose own triggers keep its keyword index in step."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path
from typing import Any, Self

from adapters.exports.fields import moment
from skills.core.errors import Blocked, Unavailable
from skills.core.ports.memory_servers import MARK, Entry, Fact, Page, Target
from store.records import Kind

PAGE = 200
_CATEGORIES = {
    Kind.PREFERENCE: "user_pref",
    Kind.INSTRUCTION: "user_pref",
    Kind.PROJECT: "project",
    Kind.DECISION: "project",
    Kind.ENVIRONMENT: "tool",
}
_OURS = f"fact_id = ? AND instr(tags, '{MARK}')"


class Holographic:
    named = False

    def __init__(self, target: Target) -> None:
        self.path = Path(target.address)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        """Each call has a connection of its own, so Hermes is never kept waiting."""

    async def _run(self, *statements: str, values: tuple[Any, ...]) -> list[Any]:
        """In one transaction. Gives the rows of the last."""

        def run() -> list[Any]:
            # The file is Hermes's to make, under its own user and with its own schema.
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True, timeout=10)) as db, db:
                db.text_factory = lambda raw: raw.decode(errors="replace")
                db.execute("PRAGMA secure_delete = ON")
                return [db.execute(each, values[: each.count("?")]).fetchall() for each in statements][-1]

        try:
            return await asyncio.to_thread(run)
        except sqlite3.Error as error:
            if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                raise Unavailable(f"{self.path} is locked by another program.") from None
            raise Blocked(
                "server_address",
                f"I cannot use {self.path} as a Holographic store ({error.sqlite_errorname}). Run Hermes once with "
                "memory.provider set to holographic, and let this bot's user write the file and its folder.",
            ) from None

    async def prepare(self) -> None:
        """There is nothing to make."""

    async def add(self, fact: Fact) -> str:
        # If Hermes has the very same words, they stay its own: without our tag, we never delete them.
        rows = await self._run(
            "INSERT OR IGNORE INTO facts (content, category, tags) VALUES (?, ?, ?)",
            "SELECT fact_id FROM facts WHERE content = ?",
            values=(fact.text, _CATEGORIES.get(fact.kind, "general"), MARK),
        )
        return str(rows[0][0])

    async def remove(self, remote_id: str) -> None:
        await self._run(
            f"DELETE FROM fact_entities WHERE fact_id IN (SELECT fact_id FROM facts WHERE {_OURS})",
            f"DELETE FROM facts WHERE {_OURS}",
            # Until then, deleted words stay in the index.
            "INSERT INTO facts_fts (facts_fts) VALUES ('optimize')",
            values=(remote_id,),
        )

    async def has(self, remote_id: str) -> bool:
        return bool(await self._run(f"SELECT 1 FROM facts WHERE {_OURS}", values=(remote_id,)))

    async def pages(self) -> AsyncIterator[Page]:
        query = "SELECT fact_id, content, created_at, tags FROM facts WHERE fact_id > ? ORDER BY fact_id LIMIT ?"
        after = 0
        while rows := await self._run(query, values=(after, PAGE)):
            yield Page([Entry(str(key), str(text), moment(at), MARK in str(tags)) for key, text, at, tags in rows])
            after = rows[-1][0]
