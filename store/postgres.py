"""The PostgreSQL engine."""

import json
from functools import partial

from sqlalchemy import Connection, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from store.errors import StoreError

WRITE_LOCK = 0x4865617274686B70


def open_engine(address: str) -> AsyncEngine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise StoreError(
            "Write the database URL like postgresql://user:password@host/name, or leave it out for SQLite."
        )
    # asyncpg knows libpq's sslmode by another name.
    query = {"ssl" if key == "sslmode" else key: value for key, value in url.query.items()}
    try:
        engine = create_async_engine(
            url.set(drivername="postgresql+asyncpg", query=query),
            # With the usual hundred, many statements are prepared again for each use.
            connect_args={"prepared_statement_cache_size": 500},
            pool_pre_ping=True,
            pool_timeout=120,
            isolation_level="REPEATABLE READ",
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False),
        )
    except ModuleNotFoundError:
        raise StoreError("PostgreSQL needs the asyncpg package. Install Hearthkeep with its postgres extra.") from None
    event.listen(engine.sync_engine, "begin", _begin)
    return engine


def _begin(connection: Connection) -> None:
    # Writers take turns, as on SQLite, so the same code is right on both. Their transactions are short: the long work
    # of a task happens between them. Each reads what the one before it committed.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
