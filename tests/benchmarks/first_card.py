"""How long a member waits for a card once an export is stored, with no model loaded.

python -m tests.benchmarks.first_card EXPORT.zip
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

from tests.support.household import household


async def first_card(export, folder):
    async with household(folder) as home:
        sam = home.member("sam")
        await sam.do("import --no-distil", export)
        began = time.perf_counter()
        await sam.do("distil --yes", drain=False)
        working = asyncio.create_task(home.bot.serve())
        while not sam.cards:
            await asyncio.sleep(0.1)
        working.cancel()
        return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps({"first_card_s": round(asyncio.run(first_card(Path(sys.argv[1]), Path(folder))), 1)}))
