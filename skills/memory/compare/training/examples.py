"""The invented facts that the scorer learns from, and the pairs that are made of them.

A line of facts.txt, or of a file in people/, is one fact:

    a wording = another > a later change ; another ~ a look-alike that leaves it true ; another
"""

import random
from itertools import permutations, product
from pathlib import Path
from typing import NamedTuple

from tests.compare.measure import load

HERE = Path(__file__).parent


class Fact(NamedTuple):
    wordings: list[str]
    changes: list[str]
    others: list[str]

    def pairs(self):
        yield from (("same", *pair) for pair in permutations(self.wordings, 2))
        yield from (("changed", *pair) for pair in product(self.wordings, self.changes))
        for pair in product(self.wordings, self.others):
            yield from (("unrelated", *pair), ("unrelated", *pair[::-1]))


def lines(path):
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]


def facts(path=HERE / "facts.txt"):
    parts = (line.replace("=", ";").replace("~", ">").split(">") for line in lines(path))
    return [Fact(*([text.strip() for text in part.split(";") if text.strip()] for part in each)) for each in parts]


def people():
    return [facts(path) for path in sorted((HERE / "people").glob("*.txt"))]


def listed():
    return [pair for path in sorted(HERE.parent.glob("*.txt")) for pair in load(path)]


def fields():
    """Claims, each with the field in which it gives a value."""
    for line in lines(HERE / "fields.txt"):
        if line.startswith("["):
            field = line.strip("[]")
        else:
            yield from ((text, field) for text in line.split(" ; "))


ASIDES = lines(HERE / "asides.txt")


def run_on(text):
    """The claim with an aside after it, and always the same one."""
    return text.rstrip(".") + random.Random(text).choice(ASIDES)


def strangers(person, vectors, rng):
    """Claims beside the person's other facts, mostly the nearest: in a real store, most neighbours are of this kind."""
    for fact in person:
        for text in [*fact.changes, *fact.wordings, *fact.others]:
            earlier = [rng.choice(other.wordings) for other in person if other is not fact]
            earlier.sort(key=lambda each: -vectors[each] @ vectors[text])
            chosen = [*earlier[:5], *rng.sample(earlier[5:], 2)] if text in fact.changes else earlier[:1]
            yield from (("unrelated", each, text) for each in chosen)


def history(person, rng):
    """Each fact once, and later a change, a repeat or a look-alike of it: (relation, earlier, later)."""
    for wordings, changes, others in person:
        first = rng.choice(wordings)
        later = {"changed": changes, "same": [each for each in wordings if each != first], "unrelated": others}
        relation = rng.choice([name for name, texts in later.items() if texts])
        yield (
            relation,
            *(run_on(each) if rng.random() < 0.25 else each for each in (first, rng.choice(later[relation]))),
        )
