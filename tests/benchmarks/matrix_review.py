"""How fast someone who never hesitates can review on a Synapse with its default rate limits.

python -m tests.benchmarks.matrix_review
"""

import asyncio
import tempfile
import time
from pathlib import Path

from adapters.matrix.pacer import SECONDS_PER_EVENT
from skills.review.pages import MOST
from store.records import Status
from tests.matrix.people import Person
from tests.matrix.rig import WholeBot
from tests.matrix.synapse import Synapse
from tests.support.waiting import until

CARDS, PAGES, PAGE = 10, 5, MOST["plain"]


async def by_cards(sam, room, answered):
    card = (await until(lambda: [each for each in sam.showing("Keep this?") if each.id not in answered]))[0]
    answered.add(card.id)
    await sam.react(card, "✅")


async def by_pages(sam, room, answered):
    pages = len(sam.showing("to review"))
    await sam.say(room, "approve the rest" if pages else "!review")
    await until(lambda: len(sam.showing("to review")) > pages)


async def measure(bot, sam, room):
    member, answered = bot.behind(sam), set()
    for number in range(2 * CARDS + PAGE * (PAGES + 2)):
        await member.has(f"Owns hive {number}", Status.PENDING)
    for name, step, warm_up, steps, decisions in (
        ("cards", by_cards, 6, CARDS, 1),
        ("pages", by_pages, 1, PAGES, PAGE),
    ):
        for _ in range(warm_up):  # Uses up the burst.
            await step(sam, room, answered)
        started, events = time.monotonic(), len(sam.events)
        for _ in range(steps):
            await step(sam, room, answered)
        seconds = (time.monotonic() - started) / (steps * decisions)
        print(
            f"{name}: {seconds:.2f} s for each decision, {seconds / SECONDS_PER_EVENT:.2f} times the limit's interval; "
            f"{len(sam.events) - events} events for {steps * decisions} decisions"
        )


async def main(folder):
    with Synapse(folder, limits={}) as server:
        account, sam = await Person(server.address).register("bot"), await Person(server.address).register("sam")
        bot = WholeBot(server.address, account.id, folder)
        await sam.listen()
        await bot.start()
        try:
            room = await bot.room_with(sam, encrypted=True)
            await sam.say(room, "!join")
            await sam.sees("Welcome")
            await measure(bot, sam, room)
        finally:
            await bot.stop()
            await sam.close()
            await account.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
