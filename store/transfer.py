"""Copying a whole database into an empty one, on either engine. Backups, restores and moves all use it."""

from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, Table, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from store import schema, sqlite
from store.errors import StoreError
from store.search.keywords import INDEXED, keyword_index

ROWS_AT_ONCE = 500


async def snapshot(source: AsyncEngine, path: Path) -> None:
    """Write the database, as it is at one moment, to a new SQLite file. Others may go on using it."""
    if source.dialect.name == "sqlite":
        await sqlite.copy_file(Path(source.url.database or ""), path)
        return
    target = sqlite.open_engine(path)
    try:
        await copy(source, target)
    finally:
        await target.dispose()


async def copy(source: AsyncEngine, target: AsyncEngine) -> dict[str, int]:
    """Copy every row or none, in the source's format. Returns the number of rows in each table."""
    async with source.connect() as old, target.connect() as new:
        await new.execution_options(writes=True)
        async with new.begin():
            if await new.run_sync(schema.revision):
                raise StoreError("That database already holds a household. Name an empty one.")
            await new.run_sync(schema.create, await old.run_sync(schema.revision))
            # As they are in the databases, since the source may be of an earlier format than the code.
            theirs, ours = await old.run_sync(_tables), await new.run_sync(_tables)
            counts = {name: await _copy_rows(old, theirs[name], new, table) for name, table in ours.items()}
            for space_id in list(await new.scalars(select(ours["spaces"].c.id))):
                for table in INDEXED:
                    await (index := keyword_index(new, space_id, table)).create()
                    await index.rebuild()
    return counts


def _tables(connection: Connection) -> dict[str, Table]:
    found = MetaData()
    found.reflect(connection, only=lambda name, _: schema.declared(name))
    for column in (column for table in found.tables.values() for column in table.c):
        if isinstance(column.type, JSON):
            column.type.none_as_null = True
    return {table.name: table for table in found.sorted_tables}


async def _copy_rows(old: AsyncConnection, theirs: Table, new: AsyncConnection, ours: Table) -> int:
    async with old.stream(select(theirs).order_by(*theirs.primary_key)) as rows:
        async for some in rows.mappings().partitions(ROWS_AT_ONCE):
            await new.execute(ours.insert(), [dict(row) for row in some])
    if "id" in ours.c and (last := await _last_id(old, ours.name)):
        await _continue_from(new, ours.name, last)
    copied = await new.scalar(select(func.count()).select_from(ours))
    if copied != await old.scalar(select(func.count()).select_from(theirs)):
        raise StoreError(f"The copy of {ours.name} is incomplete, so nothing was kept. Try again.")
    return copied or 0


async def _last_id(connection: AsyncConnection, name: str) -> int | None:
    """The highest id ever used, deleted rows included. Using one twice could lead an old button to a new memory."""
    query = "SELECT pg_sequence_last_value(CAST(pg_get_serial_sequence(:name, 'id') AS regclass))"
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    last: int | None = await connection.scalar(text(query), {"name": name})
    return last


async def _continue_from(connection: AsyncConnection, name: str, last: int) -> None:
    query = "SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"
    if connection.dialect.name == "sqlite":
        await connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), {"name": name})
        query = "INSERT INTO sqlite_sequence VALUES (:name, :last)"
    await connection.execute(text(query), {"name": name, "last": last})
