"""The database: transactions, and the repositories that live inside one."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from store import schema, sqlite
from store.actions import Actions
from store.conversations import Conversations
from store.errors import DiskFull, StoreError
from store.fingerprints import Fingerprints
from store.memories import Memories
from store.notes import Notes, SpaceNotes
from store.posts import Deliveries, Posts
from store.profiles import Profiles
from store.queue import Queue
from store.tasks import Tasks

FILE_NAME = "hearthkeep.db"


class Transaction:
    """What belongs to no one space. Private rows are reached only through `space`."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection
        self.profiles = Profiles(connection)
        self.notes = Notes(connection)
        self.queue = Queue(connection)
        self.deliveries = Deliveries(connection)

    def space(self, space_id: int) -> "Own":
        return Own(self, space_id)


class Own:
    """One space's rows, inside one transaction."""

    def __init__(self, tx: Transaction, space_id: int) -> None:
        self.tx = tx
        self.space_id = space_id
        self.conversations = Conversations(tx.connection, space_id)
        self.memories = Memories(tx.connection, space_id)
        self.fingerprints = Fingerprints(tx.connection, space_id)
        self.tasks = Tasks(tx.connection, space_id)
        self.posts = Posts(tx.connection, space_id)
        self.actions = Actions(tx.connection, space_id)
        self.notes = SpaceNotes(tx.connection, space_id)


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self.engine = engine
        self.key = b""  # The installation's own key, for fingerprints and tokens.
        self.after_commit: list[Callable[[], None]] = []
        # SQLite's own waiting is a poll, which a busy import would win every time. This lock takes turns.
        self._turn = asyncio.Lock()

    @classmethod
    async def open(cls, folder: Path) -> "Database":
        database = cls(sqlite.open_engine(folder / FILE_NAME))
        try:
            await database._prepare()
        except BaseException as error:
            await database.close()
            if isinstance(error, DBAPIError):
                raise StoreError(
                    f"The database in {folder} cannot be opened: {error.orig}. Restore it from a backup."
                ) from error
            raise
        return database

    async def _prepare(self) -> None:
        async with self.read() as tx:
            found = await tx.connection.run_sync(schema.revision)
        if found != schema.REVISIONS[-1]:
            async with self.write() as tx:
                # Asked again under the write lock, as another process may have been first.
                if await tx.connection.run_sync(schema.revision):
                    await tx.connection.run_sync(schema.upgrade)
                else:
                    await tx.connection.run_sync(schema.create)
                    await tx.notes.put("key", secrets.token_hex(32))
                    await tx.profiles.add_space(None, "household")
        async with self.read() as tx:
            self.key = bytes.fromhex(await tx.notes.get("key"))

    async def close(self) -> None:
        await self.engine.dispose()

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Transaction]:
        async with self.engine.connect() as connection:
            yield Transaction(connection)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Transaction]:
        """Keep it short, with no network call and no second transaction inside: there is one writer at a time."""
        try:
            async with self._turn, self.engine.connect() as connection:
                await connection.execution_options(writes=True)
                async with connection.begin():
                    yield Transaction(connection)
        except DBAPIError as error:
            if getattr(error.orig, "sqlite_errorname", "") == "SQLITE_FULL":
                raise DiskFull from error
            raise
        for listener in self.after_commit:
            listener()

    @asynccontextmanager
    async def reading(self, space_id: int) -> AsyncIterator[Own]:
        async with self.read() as tx:
            yield tx.space(space_id)

    @asynccontextmanager
    async def writing(self, space_id: int) -> AsyncIterator[Own]:
        async with self.write() as tx:
            yield tx.space(space_id)
