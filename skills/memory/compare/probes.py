"""What trained linear probes make of one claim, in words that no list holds."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from skills.text.vectors import Vectors
from skills.text.wording import Wording

WEIGHTS = Path(__file__).with_name("probes.npz")
TRAINED_ON = "all-minilm-l6-v2"
_LEAST_FOR_FIELD = 0.3


@dataclass(frozen=True, slots=True)
class Sense:
    """What a claim's embedding tells."""

    change: float  # The log odds that it tells of a change.
    fields: Vectors  # Of unit length, so that the product of two says how surely they give a value in one field.
    field: str | None  # The likeliest: a home, a job, a car and so on.


class Probes:
    def __init__(self, weights: dict[str, Vectors]) -> None:
        self._weights = weights
        self._terms: dict[str, float] = dict(zip(weights["terms"].tolist(), weights["by_term"].tolist(), strict=True))
        self._rarity: dict[str, float] = dict(zip(weights["stems"].tolist(), weights["rarity"].tolist(), strict=True))
        self._fields: list[str] = weights["fields"].tolist()

    def change(self, wording: Wording) -> float:
        """The log odds that these words tell of a change."""
        return float(self._weights["term_bias"]) + sum(self._terms.get(each, 0) for each in terms(wording))

    def rarity(self, root: str) -> float:
        """From near 0, for a word that everybody uses, to 1."""
        return self._rarity.get(root, 1)

    def sense(self, vector: Vectors) -> Sense | None:
        if len(vector) != self._weights["by_vector"].shape[1]:
            return None
        scores = np.einsum("ij,j->i", self._weights["by_vector"], vector) + self._weights["vector_bias"]
        chances = np.exp(scores[1:] - scores[1:].max())
        chances /= chances.sum()
        best = self._fields[chances.argmax()]
        stated = best != "none" and chances.max() >= _LEAST_FOR_FIELD
        return Sense(float(scores[0]), np.sqrt(chances), best if stated else None)


def terms(wording: Wording) -> list[str]:
    words = ["^", *(word for word in wording.words if word != "."), "$"]
    return list(dict.fromkeys([*words[1:-1], *map(" ".join, pairwise(words))]))


@cache
def shipped() -> Probes:
    with np.load(WEIGHTS) as stored:
        return Probes(dict(stored))
