"""Clearing the database's files of what deleted rows leave behind."""

import sqlite3

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

from store.database import Database

READERS_MAY_TAKE_MS = 10_000  # Nobody can write while the log waits for them.
_TABLES = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()"


async def compact(db: Database) -> bool:
    """False if it could not be finished now: the disk is full, or another process is in the middle of a read."""
    try:
        return await (_sqlite if db.engine.dialect.name == "sqlite" else _postgresql)(db)
    except DBAPIError:
        return False


async def _sqlite(db: Database) -> bool:
    # secure_delete zeroes freed pages, but not the stale copies that moving rows between pages leaves in live ones.
    async with db.turn, db.engine.connect() as connection:
        return await connection.run_sync(_vacuum)


def _vacuum(connection: Connection) -> bool:
    # On the driver's own cursor, because SQLAlchemy would begin a transaction first.
    cursor = connection.connection.cursor()
    cursor.execute("PRAGMA busy_timeout")
    patience = cursor.fetchall()[0][0]
    try:
        cursor.execute("VACUUM")
        cursor.execute(f"PRAGMA busy_timeout = {READERS_MAY_TAKE_MS}")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return not cursor.fetchall()[0][0]
    except sqlite3.OperationalError:
        return False
    finally:
        cursor.execute(f"PRAGMA busy_timeout = {patience:d}")
        cursor.close()


async def _postgresql(db: Database) -> bool:
    # The server's own log of writes is the operator's to expire.
    async with db.engine.connect() as connection:
        await connection.execution_options(isolation_level="AUTOCOMMIT")
        ours = await connection.scalars(text(_TABLES))
        await connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(ours)}")
        # The planner's statistics hold samples of each column. No other catalog has anyone's words.
        await connection.exec_driver_sql("VACUUM FULL pg_catalog.pg_statistic")
    return True
