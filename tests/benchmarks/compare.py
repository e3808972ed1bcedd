"""The CPU time of comparing 3,000 memories, in an empty store and a large one: python -m tests.benchmarks.compare"""

import json
import time

from skills.memory.compare import Comparer
from tests.compare.measure import labelled
from tests.support.household import networks

ARRIVING, STORED = 3000, 30_000


def facts():
    """The distiller's invented facts, which are as long and as varied as real ones."""
    from skills.distil.builtin.training.corpus import invented

    worded = (mark.wording for chat in invented() if chat.language == "en" for mark in chat.marks if mark.wording)
    return list(dict.fromkeys(text.replace("{", "").replace("}", "") for text in worded))


def seconds(stored, arriving):
    comparer = Comparer(networks().english, stored)
    start = time.process_time()
    comparer.prepare(arriving)
    return round(time.process_time() - start, 1)


if __name__ == "__main__":
    found = [labelled(text, number) for number, text in enumerate(facts()[: ARRIVING + 500], 1)]
    arriving, others = found[:ARRIVING], found[ARRIVING:]
    large = others * (STORED // len(others))
    print(json.dumps({"seconds_in_0": seconds([], arriving), f"seconds_in_{STORED}": seconds(large, arriving)}))
