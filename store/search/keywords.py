"""Keyword search over one space's messages and memories.

Each space has indexes of its own: in a shared one, one person's rows would change another's scores.
"""

from collections.abc import Sequence
from typing import Protocol

from sqlalchemy import JSON, Table, Text, cast, column, func, literal, select, table, text
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound, Condition, Query
from store.search.words import open_ended
from store.tables.history import messages
from store.tables.memory import memories

INDEXED = (messages, memories)


class KeywordIndex(Protocol):
    """The index of the `text` column of one table. Remove rows from it before their text changes."""

    async def create(self) -> None: ...

    async def drop(self) -> None: ...

    async def add(self, rows: Condition) -> None: ...

    async def remove(self, rows: Condition) -> None: ...

    async def rebuild(self) -> None:
        """Index everything afresh, which also drops every trace of removed words."""

    async def search(self, terms: Sequence[str], limit: int, among: Query | None = None) -> dict[int, float]:
        """The ids of rows that hold any of the terms, best first, each with a positive score.

        `among` selects the only ids that may be found. A term with spaces is a phrase. See also `open_ended`.
        """


def keyword_index(connection: AsyncConnection, space_id: int, source: Table) -> KeywordIndex:
    if connection.dialect.name == "postgresql":
        from store.search.postgres_keywords import TsIndex  # It loads SQLAlchemy's PostgreSQL dialect.

        return TsIndex(connection, space_id, source)
    return Fts5Index(connection, space_id, source)


class Fts5Index(Bound):
    def __init__(self, connection: AsyncConnection, space_id: int, source: Table) -> None:
        super().__init__(connection, space_id)
        self.source = source
        self.name = f"words_{source.name}_{space_id:d}"
        self.table = table(self.name, column(self.name), column("rowid"), column("text"))

    async def create(self) -> None:
        # Contentless, so that the text is stored only once.
        options = "text, content='', tokenize='porter unicode61 remove_diacritics 2'"
        await self.connection.execute(text(f"CREATE VIRTUAL TABLE {self.name} USING fts5({options})"))

    async def drop(self) -> None:
        await self.connection.execute(text(f"DROP TABLE IF EXISTS {self.name}"))

    async def add(self, rows: Condition) -> None:
        chosen = select(self.source.c.id, func.segment(self.source.c.text)).where(self.mine(self.source, rows))
        await self.connection.execute(self.table.insert().from_select(["rowid", "text"], chosen))

    async def remove(self, rows: Condition) -> None:
        chosen = select(literal("delete"), self.source.c.id, func.segment(self.source.c.text))
        statement = self.table.insert().from_select(
            [self.name, "rowid", "text"], chosen.where(self.mine(self.source, rows))
        )
        await self.connection.execute(statement)

    async def rebuild(self) -> None:
        await self.connection.execute(self.table.insert().values({self.name: "delete-all"}))
        await self.add(self.source.c.id > 0)

    async def search(self, terms: Sequence[str], limit: int, among: Query | None = None) -> dict[int, float]:
        if not terms:
            return {}
        expression = " OR ".join(
            '"' + term.replace('"', '""') + '"' + ("*" if open_ended(term) else "") for term in terms
        )
        score = func.bm25(self.table.c[self.name]).label("score")
        query = select(self.table.c.rowid, score).where(self.table.c[self.name].match(expression))
        query = query.order_by(score, self.table.c.rowid)
        if among is not None:
            # The sum keeps the planner from running the whole match once for each id. Only those that pass are scored.
            query = query.where((self.table.c.rowid + 0).in_(among))
        # As one row, since each row that is fetched takes and gives back the interpreter lock.
        best = query.limit(limit).subquery()
        found = await self.connection.scalar(
            select(func.json_group_object(cast(best.c[0], Text), -best.c[1], type_=JSON))
        )
        return {int(row_id): points for row_id, points in (found or {}).items()}
