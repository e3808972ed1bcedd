"""The SQLite engine, set up for one writer, many readers, and deletions that leave nothing behind."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from store.errors import DiskFull, StoreError, fault_of, lacks_room
from store.search.words import segment

PRAGMAS = (
    "busy_timeout = 60000",
    "journal_mode = WAL",
    # A decision that was acknowledged must survive a power cut.
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "journal_size_limit = 16777216",
)


def open_engine(path: Path) -> AsyncEngine:
    # SQLite gives its WAL the mode of the database, so creating that privately covers both.
    try:
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        if lacks_room(error):
            raise DiskFull from error
        raise StoreError(f"I cannot write {path}: {error.strerror}. Run me as its owner, or chown it.") from error
    # Asked rather than tried: closing any handle on the file would drop this process's SQLite locks on it.
    if not os.access(path, os.R_OK | os.W_OK) or not os.access(path.parent, os.W_OK):
        raise StoreError(f"I may not write {path} or its folder. Run me as their owner, or chown them.")
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        # An overflow connection is opened anew for each use, which costs more than most transactions.
        pool_size=10,
        max_overflow=4,
        pool_timeout=120,
        # Errors reach the log, and parameters are private text.
        hide_parameters=True,
        # Unescaped, so that forgetting can find words inside JSON.
        json_serializer=partial(json.dumps, ensure_ascii=False),
    )
    event.listen(engine.sync_engine, "connect", _prepare)
    event.listen(engine.sync_engine, "begin", _begin)
    return engine


async def copy_file(source: Path, target: Path) -> None:
    """A consistent copy of any SQLite file, even one that is being written."""

    def copy() -> None:
        target.touch(mode=0o600)
        with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)

    try:
        await asyncio.to_thread(copy)
    except sqlite3.Error as error:
        if isinstance(fault := fault_of(error, target.parent), DiskFull):
            raise fault from error
        raise StoreError(f"{source} cannot be copied to {target.parent}: {error}.") from error


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _prepare(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # The driver must leave BEGIN to us.
    connection.create_function("segment", 1, segment, deterministic=True)
    cursor = connection.cursor()
    for pragma in PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _begin(connection: Connection) -> None:
    options = connection.get_execution_options()
    if options.get("migrates"):
        # Altering a table drops and remakes it, which would otherwise delete every row that refers to it.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    # A deferred transaction that later writes fails at once when it meets another writer; an immediate one waits.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")
