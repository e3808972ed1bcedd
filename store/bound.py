"""The base of every private repository: there is no way to make one without a space."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, CursorResult, Executable, Row, Select, Table, and_, bindparam, func, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from store.tables.base import Id

T = TypeVar("T")
Condition = ColumnElement[bool]
Query = Select[*tuple[Any, ...]]
Record = Row[*tuple[Any, ...]]


def chunks(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Lists short enough for an IN clause."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def upsert(engine: str, table: Table) -> Any:
    """An INSERT that takes ON CONFLICT clauses, by the name of the engine's dialect."""
    if engine == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def in_space(table: Table, *conditions: Condition) -> Condition:
    """`Bound.mine` for a statement that is built once, and run with `Bound._run`.

    Building a statement costs more than running it, so those behind each press of a button are constants.
    """
    return and_(table.c.space_id == bindparam("space"), *conditions)


IDS = bindparam("ids", expanding=True, type_=Id)


@cache
def _insertion(table: Table) -> Executable:
    return table.insert().returning(table.c.id)


@cache
def _insertion_if_new(engine: str, table: Table) -> Any:
    return upsert(engine, table).on_conflict_do_nothing()


@cache
def _selection(table: Table, *names: str) -> Query:
    return (
        select(table).where(in_space(table, *(table.c[each] == bindparam(each) for each in names))).order_by(table.c.id)
    )


class Bound:
    def __init__(self, connection: AsyncConnection, space_id: int) -> None:
        self.connection = connection
        self.space_id = space_id

    def mine(self, table: Table, *conditions: Condition) -> Condition:
        return and_(table.c.space_id == self.space_id, *conditions)

    def stamped(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {**values, "space_id": self.space_id, "origin_id": self.space_id}

    async def _run(self, statement: Executable, **values: Any) -> CursorResult[*tuple[Any, ...]]:
        return await self.connection.execute(statement, values | {"space": self.space_id})

    async def _insert(self, table: Table, **values: Any) -> int:
        result = await self.connection.execute(_insertion(table), self.stamped(values))
        return int(result.scalar_one())

    async def _insert_new(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Insert the rows that no unique key already holds."""
        if rows:
            statement = _insertion_if_new(self.connection.dialect.name, table)
            await self.connection.execute(statement, [self.stamped(row) for row in rows])

    async def _select(self, table: Table, *conditions: Condition, **equal: Any) -> CursorResult[*tuple[Any, ...]]:
        """Whole rows, oldest first. `equal` gives columns' values, none of them None, and is the quicker form."""
        query = _selection(table, *equal)
        return await self._run(query.where(*conditions) if conditions else query, **equal)

    async def _count(self, table: Table, *conditions: Condition) -> int:
        query = select(func.count()).select_from(table).where(self.mine(table, *conditions))
        return await self.connection.scalar(query) or 0

    async def _update(self, table: Table, *conditions: Condition, **values: Any) -> int:
        statement = table.update().where(self.mine(table, *conditions)).values(values)
        return (await self.connection.execute(statement)).rowcount

    async def _delete(self, table: Table, *conditions: Condition) -> int:
        return (await self.connection.execute(table.delete().where(self.mine(table, *conditions)))).rowcount
