"""The small trained head. training/train.py makes its weights."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from skills.text.vectors import Vectors
from store.records import Kind

WEIGHTS = Path(__file__).with_name("head.npz")
KINDS = tuple(Kind)
FLAGS = ("health", "money", "passing", "grant", "direction")
# Its vector tells the model that the head was trained on from any other, whatever folder it is read from.
PROBE = "I live by the sea and work as a nurse."


@dataclass(slots=True)
class Verdicts:
    """A row for each clause."""

    which: str  # The set of weights that gave them.
    lasting: Vectors  # The log-odds that the words say something lasting about whoever speaks.
    sincere: Vectors  # The log-odds that it is the person who speaks, and means it.
    overall: Vectors  # The log-odds of both, from a small network that weighs words and frame together.
    joins: Vectors
    kinds: Vectors
    flags: Vectors

    def ranked_kinds(self, row: int) -> list[Kind]:
        return [KINDS[index] for index in np.argsort(-self.kinds[row])]

    def flagged(self, row: int) -> set[str]:
        return {flag for flag, score in zip(FLAGS, self.flags[row], strict=True) if score > 0}


class Head:
    """Two sets of weights: "both" for words and meanings together, and "words" for when there is no embedder."""

    def __init__(self, weights: dict[str, Vectors], cues: list[str]) -> None:
        self._weights = weights
        self._rows = {cue: row for row, cue in enumerate(cues)}

    def knows(self, probe: Vectors) -> bool:
        known = self._weights["probe"]
        return probe.shape == known.shape and float(probe @ known) > 0.95

    def look_up(self, cues: Iterable[list[str]]) -> list[list[int]]:
        rows = self._rows
        return [sorted({rows[cue] for cue in each if cue in rows}) for each in cues]

    def judge(self, cues: list[list[int]], meanings: Vectors | None) -> Verdicts:
        weights = self._weights
        which = "words" if meanings is None else "both"
        table, outputs = weights[f"{which}_cues"], weights[f"{which}_outputs"]
        scores = np.tile(weights[f"{which}_bias"], (len(cues), 1))
        for score, rows in zip(scores, cues, strict=True):
            if rows:
                score += table[rows].sum(axis=0)
        if meanings is not None:
            scores += meanings @ weights["meanings"]
        # The last columns are the network's hidden units, and its last weight is its bias.
        kinds, flags, hidden = np.split(scores[:, 3:], [len(KINDS), len(KINDS) + len(FLAGS)], axis=1)
        overall = np.maximum(hidden, 0) @ outputs[:-1] + outputs[-1]
        return Verdicts(which, scores[:, 0], scores[:, 1], overall, chance(scores[:, 2]), kinds, flags)


def chance(log_odds: Vectors) -> Vectors:
    chances: Vectors = 1 / (1 + np.exp(-log_odds.clip(-30, 30)))
    return chances


@cache
def shipped() -> Head:
    with np.load(WEIGHTS) as stored:
        cues = stored["cues"].tobytes().decode().split("\n")
        return Head({name: stored[name].astype(np.float32) for name in stored.files if name != "cues"}, cues)
