"""Whether relating a memory costs more in a larger store: python -m tests.benchmarks.compare"""

import json
import random
import time
from pathlib import Path

import numpy as np

from skills.memory.compare import Comparer
from tests.compare.measure import load, memory


def claims(count, rng):
    """The labelled claims, each with a word changed so that few are identical."""
    files = sorted((Path(__file__).parents[1] / "compare").glob("*.txt"))
    texts = [text for path in files for _, *pair in load(path) for text in pair]
    words = [word for text in texts for word in text.split()]
    vectors = np.random.default_rng(rng.getrandbits(32)).standard_normal((count, 384), np.float32)
    vectors += 0.6  # Real embeddings of first-person claims are about 0.25 alike.
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for number, vector in enumerate(vectors, 1):
        text = f"{rng.choice(texts)} {rng.choice(words)} {rng.choice(words)}"
        yield memory(text, number, said_at=rng.uniform(1e9, 2e9)), vector


def seconds(stored, rng):
    comparer = Comparer()
    for each in claims(stored, rng):
        comparer.add(*each)
    arriving = list(claims(3000, rng))
    start = time.process_time()
    for each in arriving:
        comparer.relate(*each)
    return time.process_time() - start


if __name__ == "__main__":
    small, large = (seconds(stored, random.Random(0)) for stored in (3000, 30_000))
    print(
        json.dumps(
            {"seconds_in_3000": round(small, 2), "seconds_in_30000": round(large, 2), "ratio": round(large / small, 2)}
        )
    )
