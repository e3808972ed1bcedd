"""Turns the head's opinions of a clause into the chance that it is worth keeping.

The head learns from examples that are rich in facts and traps. Real histories are mostly requests, and the longer a
message, the more of its "I" is about the task. training/calibrate.py fits these weights on whole histories.
"""

import json
import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.head import Verdicts
from skills.distil.builtin.passages import Clause, Turn

WEIGHTS = Path(__file__).with_name("calibration.json")
BRIEF = 250  # Characters.


def signals(clause: Clause, turn: Turn, verdicts: Verdicts, cues: Iterable[str]) -> dict[str, float]:
    """Patterns, traits and frames count here, but none of the clause's own words."""
    row = clause.row
    return {cue: 1.0 for cue in cues if cue[0] in "!#@"} | {
        "always": 10.0,
        "lasting": 2 * float(verdicts.lasting[row]),
        "sincere": -2 * math.log1p(math.exp(-float(verdicts.sincere[row]))),
        "overall": 2 * min(max(float(verdicts.overall[row]), -8), 8),
        "brief": 2.0 * is_brief(clause, turn),
        "informal": clause.informal,
        "length of clause": math.log1p(len(clause.words)),
        "length of message": math.log(len(turn.text)),
        "longest message": math.log(turn.longest),
        "place in message": math.log1p(clause.start / 50),
    }


def is_brief(clause: Clause, turn: Turn) -> bool:
    """A short reply after a long brief is still about the brief."""
    short = len(turn.text) <= 200 and len(clause.words) <= 14
    return short and (turn.longest <= BRIEF or clause.anchor is Anchor.PATTERN)


def chance(found: dict[str, float], weights: dict[str, float]) -> float:
    log_odds = sum(value * weights.get(name, 0.0) for name, value in found.items())
    return 1 / (1 + math.exp(-max(log_odds, -30)))


@cache
def shipped(which: str) -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))[which]
    return weights
