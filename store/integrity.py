"""Whether the database is sound."""

from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from store.tables.memory import evidence, memories


async def problems(connection: AsyncConnection) -> list[str]:
    """What is wrong with the database. PostgreSQL checks its own files and keys, so there only evidence is checked."""
    found = []
    try:
        if connection.dialect.name == "sqlite":
            damage = await connection.exec_driver_sql("PRAGMA integrity_check(5)")
            found += [line for line in damage.scalars() if line != "ok"]
            if orphans := (await connection.exec_driver_sql("PRAGMA foreign_key_check")).all():
                found.append(f"{len(orphans)} rows refer to rows that are gone")
        quoted = evidence.select().filter_by(space_id=memories.c.space_id, memory_id=memories.c.id).exists()
        if bare := (await connection.execute(memories.select().with_only_columns(memories.c.id).where(~quoted))).all():
            found.append(f"{len(bare)} memories have no evidence")
    except DBAPIError as error:
        found.append(str(error.orig))
    return found
