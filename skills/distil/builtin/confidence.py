"""The chance that a fact is worth keeping, from what the finder and the writer think of it."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FITTED = Path(__file__).with_name("fitted.json")

WORTH_ASKING = 0.5  # Below this a fact is dropped.
SURE = 0.8  # From here a memory may land unreviewed.
SURER = 0.9  # The same with a chat model, whose own estimate is not calibrated.
DOUBTED = 0.75  # The most for a memory that its owner should read, however sure the networks are of the fact.


@dataclass(frozen=True)
class Fitted:
    """What training leaves beside the networks."""

    phrases: list[str]  # Those that the writer can put in.
    english: list[float]  # Logistic weights: a constant, the finder's log-odds and the writer's.
    multilingual: list[float]


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads(FITTED.read_text("utf-8")))


def opinions(found: float, worth: float) -> list[float]:
    """What the weights multiply. `found` is a chance, and `worth` is log-odds."""
    found = min(max(found, 1e-3), 1 - 1e-3)
    return [1.0, math.log(found / (1 - found)), min(max(worth, -6), 6)]


def chance(weights: list[float], found: float, worth: float) -> float:
    return 1 / (1 + math.exp(-sum(a * b for a, b in zip(weights, opinions(found, worth), strict=True))))
