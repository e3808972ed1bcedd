"""The base of every private repository: there is no way to make one without a space."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, CursorResult, Row, Select, Table, and_, func, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

T = TypeVar("T")
Condition = ColumnElement[bool]
Query = Select[*tuple[Any, ...]]
Record = Row[*tuple[Any, ...]]


def chunks(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Lists short enough for an IN clause."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def upsert(connection: AsyncConnection, table: Table) -> Any:
    """An INSERT that takes ON CONFLICT clauses, on either engine."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


class Bound:
    def __init__(self, connection: AsyncConnection, space_id: int) -> None:
        self.connection = connection
        self.space_id = space_id

    def mine(self, table: Table, *conditions: Condition) -> Condition:
        return and_(table.c.space_id == self.space_id, *conditions)

    def stamped(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {**values, "space_id": self.space_id, "origin_id": self.space_id}

    async def _insert(self, table: Table, **values: Any) -> int:
        result = await self.connection.execute(table.insert().returning(table.c.id), self.stamped(values))
        return int(result.scalar_one())

    async def _insert_new(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Insert the rows that no unique key already holds."""
        if rows:
            statement = upsert(self.connection, table).on_conflict_do_nothing()
            await self.connection.execute(statement, [self.stamped(row) for row in rows])

    async def _select(self, table: Table, *conditions: Condition) -> CursorResult[*tuple[Any, ...]]:
        return await self.connection.execute(select(table).where(self.mine(table, *conditions)).order_by(table.c.id))

    async def _count(self, table: Table, *conditions: Condition) -> int:
        query = select(func.count()).select_from(table).where(self.mine(table, *conditions))
        return await self.connection.scalar(query) or 0

    async def _update(self, table: Table, *conditions: Condition, **values: Any) -> int:
        statement = table.update().where(self.mine(table, *conditions)).values(values)
        return (await self.connection.execute(statement)).rowcount

    async def _delete(self, table: Table, *conditions: Condition) -> int:
        return (await self.connection.execute(table.delete().where(self.mine(table, *conditions)))).rowcount
