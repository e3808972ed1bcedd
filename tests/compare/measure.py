"""How the comparer judges labelled pairs: python -m tests.compare.measure FILE... [--no-embedder] [--quiet]

A file is a list like pairs.txt, or a labelled history in JSON with "pairs".
"""

import json
import sys
from collections import Counter
from pathlib import Path

from skills.memory.compare import Comparer
from store.records import Destination, Kind, Memory

RIGHT = {"changed": "flagged", "same": "merged", "unrelated": "apart"}


def memory(text, number=0, **fields):
    return Memory(text, Kind.IDENTITY, Destination.USER_PROFILE, 0.9, id=number, **fields)


def load(path):
    text = Path(path).read_text(encoding="utf-8")
    if str(path).endswith(".json"):
        return [(pair["relation"], pair["old"], pair["new"]) for pair in json.loads(text)["pairs"]]
    pairs = []
    for line in text.splitlines():
        if line.startswith("["):
            relation = line.strip("[]")
        elif line and not line.startswith("#"):
            pairs.append((relation, *line.split(" | ")))
    return pairs


def verdict(old, new, vectors=(None, None), newest_first=False):
    both = [(memory(old, 1, said_at=1e9), vectors[0]), (memory(new, 2, said_at=1.1e9), vectors[1])]
    stored, arriving = reversed(both) if newest_first else both
    comparer = Comparer()
    comparer.add(*stored)
    relation = comparer.relate(*arriving)
    return "merged" if relation.same else "flagged" if relation.conflicts else "apart"


def judge(pairs, embedder, newest_first=False):
    rows = embedder and embedder.embed([text for _, *pair in pairs for text in pair])
    for number, (relation, old, new) in enumerate(pairs):
        vectors = rows[2 * number : 2 * number + 2] if embedder else (None, None)
        yield relation, verdict(old, new, vectors, newest_first), old, new, vectors[0] @ vectors[1] if embedder else 0


def play(pairs, vectors):
    """The verdicts on pairs that share one store. A merge or a conflict across two pairs has the relation "none"."""
    texts = [old for _, old, _ in pairs] + [new for _, _, new in pairs]
    comparer, found = Comparer(), {}
    for number, text in enumerate(texts):
        arriving = memory(text, number, said_at=1e9 + number)
        relation = comparer.relate(arriving, vectors[text])
        if relation.same is None:
            comparer.add(arriving, vectors[text])
            found |= {(each, number): "flagged" for each in relation.conflicts}
        else:
            found[relation.same, number] = "merged"
    for number, (relation, old, new) in enumerate(pairs):
        yield relation, found.pop((number, number + len(pairs)), "apart"), old, new
    yield from (("none", got, texts[old], texts[new]) for (old, new), got in found.items())


def figures(rows):
    totals, seen = Counter(row[0] for row in rows), Counter(row[:2] for row in rows)
    return {
        "pairs": len(rows) - totals["none"],
        "changes_flagged": round(100 * seen["changed", "flagged"] / totals["changed"], 1),
        "repeats_merged": round(100 * seen["same", "merged"] / totals["same"], 1),
        "false_conflicts": round(100 * seen["unrelated", "flagged"] / totals["unrelated"], 1),
        "repeats_flagged": seen["same", "flagged"],
        "wrong_merges": seen["changed", "merged"] + seen["unrelated", "merged"],
        "stray_merges": seen["none", "merged"],
        "stray_conflicts": seen["none", "flagged"],
    }


if __name__ == "__main__":
    from adapters.models.embedder import OnnxEmbedder

    embedder = None if "--no-embedder" in sys.argv else OnnxEmbedder()
    for path in (each for each in sys.argv[1:] if not each.startswith("--")):
        rows = list(judge(load(path), embedder))
        for relation, got, old, new, cosine in rows:
            if got != RIGHT[relation] and "--quiet" not in sys.argv:
                print(f"{relation} but {got} ({cosine:.2f}): {old} | {new}")
        print(Path(path).name, json.dumps(figures(rows)))
