"""Work grows no faster than a space. It is counted in SQLite's instructions, which no busy machine changes."""

import itertools

import pytest

from store.records import Author, Conversation, Destination, Kind, Memory, Message, Status

READS = {
    "titles": lambda space_tx: space_tx.finder.titled(["bees"], 1000),
    "stats": lambda space_tx: space_tx.stats.standing(0),
    "memories": lambda space_tx: space_tx.memories.all(),
}


async def instructions(member, size, read):
    chats = [Conversation("chatgpt", str(n), "Bees", [Message("m", Author.PERSON, "Hum")]) for n in range(size)]
    async with (await member.context()).write() as space_tx:
        await space_tx.conversations.add(chats)
        for chat in await space_tx.conversations.get(each.id for each in chats):
            memory = Memory("Hum", Kind.IDENTITY, Destination.USER_PROFILE, 1, Status.ACTIVE)
            await space_tx.memories.add(memory, by="test", batch="")
            await space_tx.memories.add_evidence(memory.id, chat.messages[0].id, 0, 3)
        counter, driver = itertools.count(), (await space_tx.tx._connection.get_raw_connection()).driver_connection
        await driver.set_progress_handler(lambda: next(counter) < 0, 10)
        assert len(await read(space_tx)) == size
        await driver.set_progress_handler(None, 0)
    return next(counter)


@pytest.mark.parametrize("name", READS)
async def test_four_times_the_rows_take_about_four_times_the_work(home, engine, name):
    if engine != "sqlite":
        pytest.skip("It counts SQLite's instructions.")
    small, large = [await instructions(home.member(f"m{size}"), size, READS[name]) for size in (20, 80)]
    assert large < 5 * small
