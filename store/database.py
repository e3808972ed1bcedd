"""The database: transactions, and the repositories that live inside one."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from sqlalchemy import QueuePool
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from store import integrity, schema, sqlite
from store.actions import Actions, owned_action
from store.agents import Agents, HermesLinks, Sensitive, Tokens
from store.conversations import Conversations
from store.dreams import Proposals
from store.errors import StoreError, fault_of
from store.exporting import ExportRows
from store.fingerprints import Fingerprints
from store.household import Copies
from store.imports import Imports
from store.links import Links
from store.memories import Memories
from store.memory_history import Journal
from store.merging import SpaceMerge
from store.model_cache import ModelCache
from store.notes import Notes, SpaceNotes
from store.postgres import open_engine
from store.posts import Deliveries, Posts
from store.procedures import Uses
from store.profiles import Profiles
from store.queue import Queue
from store.records import Action
from store.search.cues import Cues
from store.search.history import Finder
from store.servers import Servers
from store.stats import Stats
from store.tasks import Tasks
from store.traces import Traces
from store.transfer import snapshot

if TYPE_CHECKING:
    from store.search.nearest import VectorIndex

R = TypeVar("R")
FILE_NAME = "hearthkeep.db"
BACKUPS = "backups"


def engine_for(folder: Path, url: str | None) -> AsyncEngine:
    if not url:
        return sqlite.open_engine(folder / FILE_NAME)
    return open_engine(url)


def _folder(engine: AsyncEngine) -> Path:
    return Path(engine.url.database or "").parent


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
        if fault := fault_of(cause, _folder(engine)):
            raise fault from error
        cure = "Restore it from a backup." if engine.dialect.name == "sqlite" else "Check the server and the URL."
        where = engine.url.database if engine.dialect.name == "sqlite" else engine.url.render_as_string()
        raise StoreError(f"The database {where} cannot be opened: {cause}. {cure}") from error


@contextmanager
def _faults_of_the_disk(engine: AsyncEngine) -> Iterator[None]:
    """Raise a full disk or a damaged file as such: they are no bugs, and the operator can mend them."""
    try:
        yield
    except DBAPIError as error:
        if fault := fault_of(error.orig, _folder(engine)):
            raise fault from error
        raise


class _Shared(Generic[R]):
    """A repository of a transaction, made when it is asked for: a press uses only a few of them."""

    def __init__(self, make: Callable[[AsyncConnection], R]) -> None:
        self._make = make

    def __get__(self, tx: "Transaction", owner: type) -> R:
        return self._make(tx._connection)


class _Private(Generic[R]):
    """The same for a repository that is bound to a space."""

    def __init__(self, make: Callable[[AsyncConnection, int], R]) -> None:
        self._make = make

    def __get__(self, space_tx: "SpaceTransaction", owner: type) -> R:
        return self._make(space_tx.tx._connection, space_tx.space_id)


def _vector_index(connection: AsyncConnection, space_id: int) -> "VectorIndex":
    from store.search.nearest import vector_index  # It loads NumPy.

    return vector_index(connection, space_id)


class Transaction:
    """What belongs to no one space. Private rows are reached only through `space`."""

    profiles = _Shared(Profiles)
    notes = _Shared(Notes)
    queue = _Shared(Queue)
    deliveries = _Shared(Deliveries)
    links = _Shared(Links)
    agents = _Shared(Agents)

    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection

    def space(self, space_id: int) -> "SpaceTransaction":
        return SpaceTransaction(self, space_id)

    def space_merge(self, source: int, target: int) -> SpaceMerge:
        return SpaceMerge(self._connection, source, target)

    async def owned_action(self, token: str, profile_id: int) -> Action | None:
        return await owned_action(self._connection, token, profile_id)

    async def integrity_problems(self) -> list[str]:
        return await integrity.problems(self._connection)


class SpaceTransaction:
    """One space's rows, inside one transaction."""

    conversations = _Private(Conversations)
    memories = _Private(Memories)
    fingerprints = _Private(Fingerprints)
    tasks = _Private(Tasks)
    posts = _Private(Posts)
    actions = _Private(Actions)
    notes = _Private(SpaceNotes)
    imports = _Private(Imports)
    journal = _Private(Journal)
    proposals = _Private(Proposals)
    traces = _Private(Traces)
    finder = _Private(Finder)
    vectors = _Private(_vector_index)
    cues = _Private(Cues)
    stats = _Private(Stats)
    model_cache = _Private(ModelCache)
    skill_uses = _Private(Uses)
    household_copies = _Private(Copies)
    tokens = _Private(Tokens)
    hermes_links = _Private(HermesLinks)
    sensitive = _Private(Sensitive)
    servers = _Private(Servers)
    export_rows = _Private(ExportRows)

    def __init__(self, tx: Transaction, space_id: int) -> None:
        self.tx = tx
        self.space_id = space_id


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
            found = await tx._connection.run_sync(schema.revision)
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
            if not await tx._connection.run_sync(schema.revision):
                await tx._connection.run_sync(schema.create)
                await tx.notes.put("key", secrets.token_hex(32))
                await tx.profiles.add_space(None, "household")

    async def _migrate(self, backup: Path) -> None:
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

    async def wait_until_idle(self) -> None:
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
        with _faults_of_the_disk(self.engine):
            async with self.engine.connect() as connection:
                yield Transaction(connection)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Transaction]:
        """A write transaction. There is one writer at a time, so keep it short: no network call, none inside."""
        with _faults_of_the_disk(self.engine):
            async with self.turn, self.engine.connect() as connection:
                await connection.execution_options(writes=True)
                async with connection.begin():
                    yield Transaction(connection)
        for listener in self.after_commit:
            listener()

    @asynccontextmanager
    async def reading(self, space_id: int) -> AsyncIterator[SpaceTransaction]:
        async with self.read() as tx:
            yield tx.space(space_id)

    @asynccontextmanager
    async def writing(self, space_id: int) -> AsyncIterator[SpaceTransaction]:
        async with self.write() as tx:
            yield tx.space(space_id)
