"""Search and recall in six languages: python -m tests.benchmarks.languages [auto|always|never]

The argument is the `multilingual` setting. Without one, it compares never and always.
"""

import asyncio
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.recall.languages import SETS, asked
from tests.support.household import household


async def main(setting):
    with tempfile.TemporaryDirectory() as folder:
        async with household(Path(folder), multilingual=setting) as home:
            total = Counter()
            for language in SETS:
                total += (counts := await asked(home.operator(language), language))
                print(setting, language, {key: number for key, number in counts.items() if "top 5" in key})
            print(setting, "all", dict(sorted(total.items())))


if __name__ == "__main__":
    for each in sys.argv[1:] or ("never", "always"):
        asyncio.run(main(each))
