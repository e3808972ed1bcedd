"""An export of any size from a simulated Discord channel through to cards, while another member presses buttons.

python -m tests.benchmarks.discord_reference EXPORT.zip

The simulator has no upload limit. On Discord itself a file this large has to come by the upload page.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from bot.delivery import Courier
from tests.discord.rig import cards, discord_rig
from tests.discord.simulator import text_of


async def press_seconds(person, listing):
    began = time.perf_counter()
    pressed = await person.press(listing, "Edit")
    assert pressed.modal, "the form did not open in time"
    return time.perf_counter() - began


def spread(seconds):
    p95 = statistics.quantiles(seconds, n=20)[-1]
    return f"{len(seconds)} presses, median {statistics.median(seconds) * 1000:.0f} ms, 95% {p95 * 1000:.0f} ms"


async def main(path, folder):
    async with discord_rig(folder) as rig:
        ada, ben = rig.person("ada"), rig.person("ben")
        await rig.behind(ben).has("I keep bees")
        listing = (await ben.slash("memories", rig.general)).response
        rig.draining = False
        idle = [await press_seconds(ben, listing) for _ in range(40)]

        began = time.perf_counter()
        await ada.slash("import", rig.imports, file=(path.name, path.read_bytes()), yes=True)
        delivering = asyncio.create_task(Courier(rig.bot.app, rig.platform).serve())
        importing, busy = asyncio.create_task(rig.bot.worker.drain()), []
        while not importing.done():
            busy.append(await press_seconds(ben, listing))
            await asyncio.wait([importing], timeout=0.5)
        importing.result()
        delivering.cancel()
        await asyncio.wait([delivering])
        await rig.bot.drain()
        took = time.perf_counter() - began

        (report,) = rig.imports.threads[0].history(viewer=ada.member)
        edits = sum(request.path.endswith(f"/messages/{report.id}") for request in rig.env.http_requests)
        print(text_of(report))
        print(f"\n{took:.0f} s, {edits} edits of the progress message, {len(cards(ada))} cards out")
        print(f"Idle: {spread(idle)}\nDuring the import: {spread(busy)}")
        assert cards(ada), "no card was dealt"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(sys.argv[1]), Path(scratch)))
