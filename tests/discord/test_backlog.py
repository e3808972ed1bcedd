import asyncio

from adapters.discord.backlog import Backlog


async def opened(notes):
    await (backlog := Backlog(notes)).open()
    return backlog


async def handles(backlog, message):
    handled = asyncio.Event()

    async def handle():
        handled.set()

    await backlog.once(message, handle)
    await backlog.heard(message)
    return handled.is_set()


async def test_a_stop_repeats_only_the_message_that_was_in_hand(host):
    backlog = await opened(host.notes)
    backlog.caught_up(backlog.fall_behind())
    first = backlog.floor + 1
    assert await handles(backlog, first)
    slow = asyncio.create_task(backlog.once(first + 1, asyncio.Event().wait))
    await asyncio.sleep(0)
    assert await handles(backlog, first + 2)
    slow.cancel()
    await asyncio.wait([slow])
    assert await handles(backlog, first + 3)

    again = await opened(host.notes)
    assert again.floor == first
    assert [await handles(again, first + each) for each in (1, 2, 3)] == [True, False, False]


async def test_live_messages_do_not_close_a_gap_that_is_still_to_be_read(host):
    backlog = await opened(host.notes)
    start, earlier = backlog.floor, backlog.fall_behind()
    backlog.fall_behind()
    backlog.caught_up(earlier)
    assert await handles(backlog, start + 5) and await handles(backlog, start + 6)
    assert (await opened(host.notes)).floor == start
