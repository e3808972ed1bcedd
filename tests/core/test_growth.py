"""Work grows no faster than a space. It is counted in SQLite's instructions, which no busy machine changes."""

import itertools

import pytest

from store.finding import Finder
from store.records import Author, Conversation, Destination, Kind, Memory, Message, Status
from store.tally import Tally

READS = {
    "titles": lambda own: Finder(own.tx.connection, own.space_id).titled(["bees"], 1000),
    "stats": lambda own: Tally(own.tx.connection, own.space_id).standing(0),
    "memories": lambda own: own.memories.all(),
}


async def instructions(member, size, read):
    chats = [Conversation("chatgpt", str(n), "Bees", [Message("m", Author.PERSON, "Hum")]) for n in range(size)]
    async with (await member.context()).write() as own:
        await own.conversations.add(chats)
        for chat in await own.conversations.get(each.id for each in chats):
            memory = Memory("Hum", Kind.IDENTITY, Destination.USER_PROFILE, 1, Status.ACTIVE)
            await own.memories.add(memory, by="test", batch="")
            await own.memories.add_evidence(memory.id, chat.messages[0].id, 0, 3)
        counter, driver = itertools.count(), (await own.tx.connection.get_raw_connection()).driver_connection
        await driver.set_progress_handler(lambda: next(counter) < 0, 10)
        assert len(await read(own)) == size
        await driver.set_progress_handler(None, 0)
    return next(counter)


@pytest.mark.parametrize("name", READS)
async def test_four_times_the_rows_take_about_four_times_the_work(home, engine, name):
    if engine != "sqlite":
        pytest.skip("It counts SQLite's instructions.")
    small, large = [await instructions(home.member(f"m{size}"), size, READS[name]) for size in (20, 80)]
    assert large < 5 * small
