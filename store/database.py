"""The database: transactions, and the repositories that live inside one."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from sqlalchemy import QueuePool
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from store import schema, sqlite
from store.actions import Actions
from store.conversations import Conversations
from store.errors import Damaged, DiskFull, StoreError
from store.fingerprints import Fingerprints
from store.memories import Memories
from store.notes import Notes, SpaceNotes
from store.posts import Deliveries, Posts
from store.profiles import Profiles
from store.queue import Queue
from store.tasks import Tasks

FILE_NAME = "hearthkeep.db"
BACKUPS = "backups"
_FULL = ("SQLITE_FULL", "53100")
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")


def engine_for(folder: Path, url: str | None) -> AsyncEngine:
    if not url:
        return sqlite.open_engine(folder / FILE_NAME)
    from store.postgres import open_engine

    return open_engine(url)


@contextmanager
def explained(engine: AsyncEngine) -> Iterator[None]:
    """Turn a failure to reach a database into a message for the operator."""
    try:
        yield
    except Exception as error:
        # asyncpg's errors while it connects are not wrapped.
        if not isinstance(error, DBAPIError | OSError) and not hasattr(error, "sqlstate"):
            raise
        cause = error.orig if isinstance(error, DBAPIError) else error
        cure = "Restore it from a backup." if engine.dialect.name == "sqlite" else "Check the server and the URL."
        where = engine.url.database if engine.dialect.name == "sqlite" else engine.url.render_as_string()
        raise StoreError(f"The database {where} cannot be opened: {cause}. {cure}") from error


@contextmanager
def _faults_of_the_disk() -> Iterator[None]:
    """These are no bugs, and the operator can mend them."""
    try:
        yield
    except DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
        if code in _FULL:
            raise DiskFull from error
        if code.startswith(_DAMAGED):
            raise Damaged from error
        raise


class Transaction:
    """What belongs to no one space. Private rows are reached only through `space`."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection
        self.profiles = Profiles(connection)
        self.notes = Notes(connection)
        self.queue = Queue(connection)
        self.deliveries = Deliveries(connection)

    def space(self, space_id: int) -> "SpaceTransaction":
        return SpaceTransaction(self, space_id)


class SpaceTransaction:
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
        self.turn = asyncio.Lock()
        # Jobs queue here first, so that a person's write waits behind one of their steps at most.
        self.jobs_turn = asyncio.Lock()

    @classmethod
    async def open(cls, folder: Path, url: str | None = None) -> "Database":
        """SQLite in the folder, or PostgreSQL at the URL. It is made if empty, and backed up and migrated if old."""
        database = cls(engine_for(folder, url))
        try:
            with explained(database.engine):
                await database._prepare(folder)
        except BaseException:
            await database.close()
            raise
        return database

    async def _prepare(self, folder: Path) -> None:
        async with self.read() as tx:
            found = await tx.connection.run_sync(schema.revision)
        if found is None:
            await self._create(folder)
        elif found != schema.REVISIONS[-1]:
            await self._migrate(folder / BACKUPS / f"format-{found}-{time.strftime('%Y%m%d-%H%M%S')}.db")
        async with self.read() as tx:
            self.key = bytes.fromhex(await tx.notes.get("key"))

    async def _create(self, folder: Path) -> None:
        if self.engine.dialect.name != "sqlite" and (folder / FILE_NAME).exists():
            raise StoreError(
                f"The PostgreSQL database is empty, and {folder} holds a household in SQLite. "
                "Run `hearthkeep move-to-postgres`, or take the database URL out of the settings."
            )
        async with self.write() as tx:
            # Asked again under the write lock, as another process may have been first.
            if not await tx.connection.run_sync(schema.revision):
                await tx.connection.run_sync(schema.create)
                await tx.notes.put("key", secrets.token_hex(32))
                await tx.profiles.add_space(None, "household")

    async def _migrate(self, backup: Path) -> None:
        from store.transfer import snapshot

        backup.parent.mkdir(mode=0o700, exist_ok=True)
        await snapshot(self.engine, backup)
        async with self.engine.connect() as connection:
            await connection.execution_options(writes=True, migrates=True)
            try:
                async with connection.begin():
                    await connection.run_sync(schema.upgrade)
            finally:
                await connection.invalidate()  # Its foreign keys are off.

    async def close(self) -> None:
        await self.engine.dispose()

    async def lull(self) -> None:
        """Wait, for a quarter of a second at most, until nobody else is using the database.

        A press is several transactions. Taking turns would put a whole step of a job between each two of them.
        """
        pool = self.engine.pool
        for _ in range(50):
            await asyncio.sleep(0.005)
            if not (isinstance(pool, QueuePool) and pool.checkedout()):
                return

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Transaction]:
        with _faults_of_the_disk():
            async with self.engine.connect() as connection:
                yield Transaction(connection)

    @asynccontextmanager
    async def write(self, *, brief: bool = False) -> AsyncIterator[Transaction]:
        """Keep it short, with no network call and no second transaction inside: there is one writer at a time.

        `brief` promises that each statement touches only a few rows. SQLite then runs them on the event loop, because
        on busy cores a change of threads takes longer than they do, and every other writer would wait for it.
        Waiting for the lock and for the commit stays off the loop.
        """
        with _faults_of_the_disk():
            async with self.turn, self.engine.connect() as connection:
                await connection.execution_options(writes=True, brief=brief)
                async with connection.begin():
                    yield Transaction(connection)
        for listener in self.after_commit:
            listener()

    @asynccontextmanager
    async def reading(self, space_id: int) -> AsyncIterator[SpaceTransaction]:
        async with self.read() as tx:
            yield tx.space(space_id)

    @asynccontextmanager
    async def writing(self, space_id: int, *, brief: bool = False) -> AsyncIterator[SpaceTransaction]:
        async with self.write(brief=brief) as tx:
            yield tx.space(space_id)
