import asyncio
import time

import pytest

from adapters.matrix.homeserver import RateLimited
from adapters.matrix.pacer import Pacer, Urgency


async def test_after_a_429_answers_go_first_and_extras_wait_for_events_to_spare():
    pacer, sent, limits = Pacer(seconds_per_event=0.05), {}, [RateLimited(0.05)]

    def event(urgency):
        async def send():
            if limits:
                await asyncio.sleep(0)  # The others line up meanwhile.
                raise limits.pop()
            sent[urgency] = time.monotonic()
            pacer.count()

        return pacer.spend(urgency, send)

    started = time.monotonic()
    await asyncio.gather(*map(event, reversed(Urgency)))
    assert list(sent) == list(Urgency)
    assert sent[Urgency.EXTRA] - started >= 0.25


async def test_a_long_limit_on_one_request_does_not_close_the_line():
    async def make_room():
        raise RateLimited(300)

    pacer = Pacer()
    with pytest.raises(RateLimited):
        await pacer.spend(Urgency.ANSWER, make_room)
    assert await asyncio.wait_for(pacer.spend(Urgency.EXTRA, lambda: asyncio.sleep(0, "sent")), 20) == "sent"
