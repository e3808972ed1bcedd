"""aiosqlite with one trip to its thread for each statement.

Its own cursor makes four: to open, execute, fetch and close. Each trip waits twice for the interpreter lock, which
during an import takes longer than the statement does.
"""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import aiosqlite

T = TypeVar("T")
# A longer result is read on demand, so that a whole table can be streamed.
ROWS_AHEAD = 2000


class Connection(aiosqlite.Connection):
    def __init__(self, path: Path) -> None:
        super().__init__(partial(sqlite3.connect, path, check_same_thread=False, cached_statements=256), ROWS_AHEAD)
        self._thread.daemon = True  # Or a connection that was never closed would keep the process from ending.
        self.begins = False  # Whether the next statement takes a BEGIN along.
        self.inline = False  # Whether this transaction's statements skip the trip. See `Database.write`.

    def cursor(self) -> "Cursor":  # type: ignore[override]
        return Cursor(self)

    async def commit(self) -> None:
        self.begins = self.inline = False
        await super().commit()

    async def rollback(self) -> None:
        self.begins = self.inline = False
        await super().rollback()

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if self.inline:
            return work(self._conn)
        done: T = await self._execute(work, self._conn)  # type: ignore[no-untyped-call]
        return done


class Cursor:
    """As much of a cursor as SQLAlchemy uses."""

    arraysize = 1

    def __init__(self, connection: Connection) -> None:
        self.description: Any = None
        self.rowcount = -1
        self.lastrowid: int | None = None
        self._connection = connection
        self._rows: list[Any] = []
        self._source: sqlite3.Cursor | None = None
        self._open = False  # True also while a statement runs, so that one that is cancelled gets closed.

    async def __aenter__(self) -> Self:
        return self

    async def execute(self, sql: str, parameters: Any = ()) -> None:
        await self._start(lambda connection: connection.execute(sql, parameters))

    async def executemany(self, sql: str, parameters: Any) -> None:
        await self._start(lambda connection: connection.executemany(sql, parameters))

    async def _start(self, statement: Callable[[sqlite3.Connection], sqlite3.Cursor]) -> None:
        begins, self._connection.begins = self._connection.begins, False

        def work(connection: sqlite3.Connection) -> None:
            if begins:
                connection.execute("BEGIN")
            self._rows, self._source = [], statement(connection)
            self._read(ROWS_AHEAD)

        self._open = True
        await self._connection.run(work)
        self._open = self._source is not None

    def _read(self, most: int | None) -> None:
        """Only through `Connection.run`, as two threads must never use one connection at once."""
        if source := self._source:
            self._rows += (rows := source.fetchall() if most is None else source.fetchmany(most))
            self.description, self.rowcount, self.lastrowid = source.description, source.rowcount, source.lastrowid
            if most is None or len(rows) < most:
                self._release()

    def _release(self) -> None:
        if self._source:
            self._source.close()
            self._source = None

    async def _take(self, most: int | None) -> list[Any]:
        if self._open and (most is None or most > len(self._rows)):
            await self._connection.run(lambda _: self._read(most))
            self._open = self._source is not None
        rows = self._rows[:most]
        del self._rows[:most]
        return rows

    async def fetchall(self) -> list[Any]:
        return await self._take(None)

    async def fetchmany(self, size: int | None = None) -> list[Any]:
        return await self._take(size or self.arraysize)

    async def fetchone(self) -> Any:
        return next(iter(await self._take(1)), None)

    async def close(self) -> None:
        if self._open:
            self._open = False
            await self._connection.run(lambda _: self._release())
