import asyncio
import threading
from contextlib import suppress

import pytest
from sqlalchemy import text
from sqlalchemy.exc import StatementError

from store.compaction import compact
from store.database import Database
from store.sqlite_driver import ROWS_AHEAD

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


@pytest.mark.parametrize("rows", [0, ROWS_AHEAD - 1, ROWS_AHEAD, 2 * ROWS_AHEAD + 1])
async def test_a_result_of_any_length_comes_whole(db, rows):
    async with db.read() as tx:
        assert list(await tx._connection.scalars(COUNTING, {"rows": rows})) == list(range(rows))
        async with tx._connection.stream_scalars(COUNTING, {"rows": rows}) as stream:
            assert [each async for some in stream.partitions(700) for each in some] == list(range(rows))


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
            await tx._connection.execute(PAUSING, {"rows": 2 * ROWS_AHEAD})

    reading = asyncio.create_task(read())
    await asyncio.to_thread(running.wait)
    reading.cancel()
    cancelled.set()
    # The error is kept, and with it the cursor, as it is by whatever logs one.
    (error,) = await asyncio.gather(reading, return_exceptions=True)
    assert isinstance(error, asyncio.CancelledError)
    assert await compact(db)


@pytest.mark.parametrize("fails", [False, True])
async def test_only_a_brief_write_runs_on_the_event_loop(db, fails):
    async def on_loop(tx):
        return await tx._connection.scalar(text("SELECT thread()")) == str(threading.get_ident())

    async with db.read() as tx:
        driver = (await tx._connection.get_raw_connection()).driver_connection
        await driver.create_function("thread", 0, lambda: str(threading.get_ident()))
    with suppress(InterruptedError):
        async with db.write(brief=True) as tx:
            await tx.notes.put("kept", True)
            assert await on_loop(tx)
            if fails:
                raise InterruptedError
    for transaction in (db.read, db.write):
        async with transaction() as tx:
            assert not await on_loop(tx)
            assert await tx.notes.get("kept") == (None if fails else True)
