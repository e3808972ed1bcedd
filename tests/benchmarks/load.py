"""Twenty members import and review at once, in one running bot.

python -m tests.benchmarks.load EXPORT.zip [CONVERSATIONS_EACH [SECONDS_BETWEEN_PRESSES]]

Each member imports a different slice of a sharded ChatGPT export, and keeps pressing buttons until it is done.
"""

import asyncio
import json
import logging
import random
import statistics
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.support.chatgpt import write_export
from tests.support.household import household

MEMBERS = 20


def slices(export, each):
    with zipfile.ZipFile(export) as archive:
        chats = [chat for name in archive.namelist() for chat in json.loads(archive.read(name))]
    return [chats[number * each : (number + 1) * each] for number in range(MEMBERS)]


async def press(member, timings):
    """Decide a card or, when none is out, take the last decision back."""
    card = member.cards[0] if member.cards else next(reply for reply in member.inbox if reply.text.startswith("Kept"))
    began = time.perf_counter()
    reply = await member.press(card, card.buttons[0].label, drain=False)
    timings.append(time.perf_counter() - began)
    assert not reply.refused, reply.text


async def use(member, path, timings, chance, pause):
    await asyncio.sleep(chance.random() * pause)
    await member.do("import --yes", path, drain=False)
    while not (ended := [each.title for each in member.inbox if each.title.endswith(("Import done", "is blocked"))]):
        await press(member, timings)
        await asyncio.sleep(chance.uniform(0.5, 1.5) * pause)
    return ended[0]


def percentiles(timings):
    cuts = statistics.quantiles(timings, n=100)
    return {"presses": len(timings), "median_ms": round(cuts[49] * 1000), "p95_ms": round(cuts[94] * 1000)}


async def main(folder, export, each=30, pause=3):
    faults, idle, busy, chance = [], [], [], random.Random(0)
    handler = logging.Handler()
    handler.emit = lambda record: faults.extend([repr(record.fault)] if hasattr(record, "fault") else [])
    logging.getLogger().addHandler(handler)
    paths = [write_export(folder / f"{number}.zip", *chats) for number, chats in enumerate(slices(export, each))]
    async with household(folder) as home:
        members = [home.member(f"m{number}", "matrix") for number in range(MEMBERS)]
        for member in members:
            for words in ("I keep bees", "I play the oboe"):
                await member.has(words, "pending")
            await press(member, idle)
        serving = asyncio.create_task(home.bot.serve())
        began = time.perf_counter()
        ended = await asyncio.gather(
            *(use(m, path, busy, chance, pause) for m, path in zip(members, paths, strict=True))
        )
        serving.cancel()
        await asyncio.gather(serving, return_exceptions=True)
    figures = {
        "seconds": round(time.perf_counter() - began),
        "imports_done": ended.count("Import done"),
        "faults": faults,
    }
    print(json.dumps(figures | {"idle": percentiles(idle), "busy": percentiles(busy)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch), sys.argv[1], *map(int, sys.argv[2:])))
