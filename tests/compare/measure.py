"""How labelled pairs are judged: python -m tests.compare.measure FILE... [--quiet]

A file is a list like pairs.txt, whose pairs are judged one by one, or a labelled history, whose facts share one store.
Give held_out/pairs.txt only with --quiet: reading its errors spends it.
"""

import json
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from skills.distil.describing import Describer
from skills.memory.compare import Comparer, Fit
from store.records import Destination, Kind, Memory
from tests.benchmarks.histories.to_json import read
from tests.support.household import embedder, networks

RIGHT = {"changed": "flagged", "same": "merged", "unrelated": "apart", "fuller": "kept"}


def memory(text, number=0, **fields):
    return Memory(text, Kind.IDENTITY, Destination.USER_PROFILE, 0.9, id=number, **fields)


@cache
def _described(text):
    return Describer(networks()).describe(text, None), embedder().embed([text])[0]


def labelled(text, number):
    """A memory with the distiller's labels, said later the higher its number, and its vector."""
    seen, vector = _described(text)
    return replace(seen, id=number, said_at=1e9 + number, expires_at=None, project=None), vector


def load(path):
    """The pairs, and for a history all its facts in order."""
    text = Path(path).read_text(encoding="utf-8")
    if str(path).endswith(".json") or " :: " in text:
        history = json.loads(text) if str(path).endswith(".json") else read(path)
        facts = [each["span"] for chat in history["conversations"] for each in chat["keep"]]
        return [(pair["relation"], pair["old"], pair["new"]) for pair in history["pairs"]], facts
    pairs = []
    for line in text.splitlines():
        if line.startswith("["):
            relation = line.strip("[]")
        elif line and not line.startswith("#"):
            pairs.append((relation, *line.split(" | ")))
    return pairs, None


def play(arriving):
    """The fit of each two memories that have one, by their texts, as they arrive in one store."""
    comparer, found = Comparer(networks().english), {}
    comparer.prepare(arriving)
    for each, vector in arriving:
        matches = comparer.relate(each)
        if repeats := [match for match in matches if match.fit.adds_nothing]:
            matches = repeats[:1]
        else:
            comparer.add(each, vector)
        found |= {frozenset((match.text, each.text)): match.fit for match in matches}
    return found


def outcome(fit):
    return "apart" if fit is None else "flagged" if fit == Fit.CONFLICT else "merged"


def verdict(old, new, newest_first=False, relation=None):
    both = [labelled(old, 1), labelled(new, 2)]
    fit = play(both[::-1] if newest_first else both).get(frozenset((old, new)))
    if relation == "fuller":
        return "lost" if fit and fit.adds_nothing else "kept"
    return outcome(fit)


def judge(pairs, facts=None):
    """Rows of relation, outcome and texts. A merge or a conflict between unpaired facts has the relation "none"."""
    if not facts:
        return [(relation, verdict(old, new, relation=relation), old, new) for relation, old, new in pairs]
    found = play([labelled(text, number) for number, text in enumerate(facts, 1)])
    rows = [(relation, outcome(found.pop(frozenset(texts), None)), *texts) for relation, *texts in pairs]
    return rows + [("none", outcome(fit), *texts) for texts, fit in found.items() if len(texts) == 2]


def figures(rows):
    totals, seen = Counter(row[0] for row in rows), Counter(row[:2] for row in rows)
    return {
        "pairs": len(rows) - totals["none"],
        "changes_flagged": round(100 * seen["changed", "flagged"] / totals["changed"], 1),
        "repeats_merged": round(100 * seen["same", "merged"] / totals["same"], 1),
        "false_conflicts": round(100 * seen["unrelated", "flagged"] / totals["unrelated"], 1),
        "repeats_flagged": seen["same", "flagged"],
        "wrong_merges": seen["changed", "merged"] + seen["unrelated", "merged"],
        "additions_lost": seen["fuller", "lost"],
        "stray_merges": seen["none", "merged"],
        "stray_conflicts": seen["none", "flagged"],
    }


if __name__ == "__main__":
    rows = [row for path in sys.argv[1:] if not path.startswith("--") for row in judge(*load(path))]
    for relation, got, old, new in rows:
        if got != RIGHT.get(relation) and "--quiet" not in sys.argv:
            print(f"{relation} but {got}: {old} | {new}")
    print(json.dumps(figures(rows)))
