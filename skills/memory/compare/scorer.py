"""Weighs the signs that a later claim changes or repeats an earlier one.

A small network does the weighing. training/ holds the invented facts that it learned from, and its trainer.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from skills.memory.compare import judge, repeats
from skills.memory.compare.claim import Claim
from skills.memory.compare.signs import signs
from skills.text.vectors import Vectors

WEIGHTS = Path(__file__).with_name("scorer.npz")
NETWORKS = ("embedded", "words")
# A false conflict costs a tap, but a wrong merge hides a fact.
_LEAST_FOR_CONFLICT, _LEAST_IN_ONE_FIELD, _LEAST_WITH_A_RULE = 0.62, 0.35, 0.15
_LEAST_FOR_REPEAT, _LEAST_ON_WORDS_ALONE = 0.5, 0.8
_CLOSE, _LEAST_WHEN_CLOSE, _LEAST_WITH_MORE = 0.55, 0.3, 0.75
_MOST_DOUBT = 0.15  # That a repeat is really a change.


class Conflict(NamedTuple):
    chance: float
    ruled: bool  # A rule finds a plain contradiction.


def conflict(old: Claim, new: Claim, likeness: float, crowd: int = 0) -> Conflict | None:
    """`crowd` is how many other memories are somewhat like the one that is arriving."""
    ruled = judge.rules_out(old, new, likeness)
    if not ruled and not judge.may_revise(old, new, likeness):
        return None
    chance = float(chances(old, new, likeness)[0])
    # Whoever announces a new job or home is replacing one, so less is asked of a memory in that field.
    least = _LEAST_IN_ONE_FIELD if (new.changed or new.now) and judge.one_field(old, new) else _LEAST_FOR_CONFLICT
    enough = chance >= _LEAST_WITH_A_RULE if ruled else _among(chance, crowd / 2) >= least
    return Conflict(chance, ruled) if enough else None


def repeat(old: Claim, new: Claim, likeness: float, crowd: int = 0) -> bool:
    shared = not old.gist.isdisjoint(new.gist)
    # Being in one field is not enough: "I'm lactose intolerant" and "I don't eat beef" are both about diet.
    if likeness < (0.45 if shared else 0.3 if repeats.agreed(old, new) else _CLOSE) or repeats.differ(old, new):
        return False
    if repeats.same_words(old, new):
        return True
    changed, same, _ = chances(old, new, likeness).tolist()
    embedded, close = bool(old.sense and new.sense), likeness >= _CLOSE
    if repeats.adds(old, new):
        least = _LEAST_WITH_MORE if embedded and close else 1.0
    elif embedded:
        least = _LEAST_WHEN_CLOSE if shared and close else _LEAST_FOR_REPEAT
    else:
        least = _LEAST_ON_WORDS_ALONE
    return bool(changed <= _MOST_DOUBT and _among(same, crowd) > least)


def _among(chance: float, crowd: float) -> float:
    """The more that someone has said on a subject, the likelier it is that two sayings are alike by chance."""
    return chance / (chance + (1 - chance) * (1 + crowd))


@cache
def weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def chances(old: Claim, new: Claim, likeness: float) -> Vectors:
    """Of a change, of a repeat and of neither."""
    net, name = weights(), "embedded" if old.sense and new.sense else "words"
    row = np.array(signs(old, new, likeness), np.float32)
    hidden = np.maximum(row @ net[f"{name} hidden"] + net[f"{name} hidden bias"], 0)
    scores = hidden @ net[f"{name} out"] + net[f"{name} out bias"]
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum(), np.float32)
