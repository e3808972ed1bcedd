import asyncio
import threading

import pytest
from sqlalchemy import text
from sqlalchemy.exc import StatementError

from store.compaction import compact
from store.database import Database

COUNTING = text("WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT :rows) SELECT i FROM n")
# Reads a table, so it holds a snapshot for as long as it has rows left.
PAUSING = text(f"SELECT pause() FROM notes, ({COUNTING})")


@pytest.fixture
def accounted_keys():
    """These tests make up the keys of their notes."""


@pytest.fixture
async def db(tmp_path):
    yield (opened := await Database.open(tmp_path))
    await opened.close()


@pytest.mark.both_engines
async def test_a_read_sees_one_moment(home):
    async with home.app.db.read() as tx:
        assert await tx.notes.get("late") is None
        async with home.app.db.write() as other:
            await other.notes.put("late", 1)
        assert await tx.notes.get("late") is None
    async with home.app.db.read() as tx:
        assert await tx.notes.get("late") == 1


async def test_a_read_that_never_reached_the_database_leaves_its_connection_fit_to_write(db):
    with pytest.raises(StatementError):
        async with db.read() as tx:
            await tx._connection.begin()
            await tx._connection.execute(COUNTING)
    async with db.write() as tx:
        await tx.notes.put("after", 1)
        assert await tx.notes.get("after") == 1


async def test_a_read_that_is_cancelled_lets_go_of_the_log(db):
    running, cancelled = threading.Event(), threading.Event()

    async def read():
        async with db.read() as tx:
            driver = (await tx._connection.get_raw_connection()).driver_connection
            await driver.create_function("pause", 0, lambda: running.set() or cancelled.wait())
            await tx._connection.execute(PAUSING, {"rows": 4000})

    reading = asyncio.create_task(read())
    await asyncio.to_thread(running.wait)
    reading.cancel()
    cancelled.set()
    # The error is kept, and with it the cursor, as it is by whatever logs one.
    (error,) = await asyncio.gather(reading, return_exceptions=True)
    assert isinstance(error, asyncio.CancelledError)
    assert await compact(db)
