"""Gives each clause its chance of being worth keeping: the head's opinion, within limits that rules set."""

import re
from collections.abc import Sequence

import numpy as np

from skills.distil.builtin import features
from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.head import Head, Verdicts, chance
from skills.distil.builtin.passages import Clause, Turn
from skills.distil.candidate import Vectors

WORTH_ASKING = 0.5  # Below this a clause is dropped.
SURE = 0.9  # From here a memory may land unreviewed.
DOUBTED = 0.85  # The most for words that may not be the person's own, however much they sound it.

# Added to the log-odds. The training examples are rich in traps and in facts told sideways; real histories are mostly
# requests, and there a plain "I am a teacher" is seldom a trap.
PRIORS = {
    Anchor.PATTERN: 1.25,
    Anchor.SUBJECT: 0.0,
    Anchor.RULE: 0.25,
    Anchor.MENTION: 0.0,
    Anchor.BARE: -0.75,
    Anchor.TERSE: -0.5,
    Anchor.FRAGMENT: -1.5,
    Anchor.NONE: -3.0,
}

TRUST = 1.5

_FIRM = (Anchor.PATTERN, Anchor.SUBJECT, Anchor.RULE)
_NOT_THEIRS = frozenset({Frame.QUOTED, Frame.GAME})
_SECRET = re.compile(
    r"\[secret\]|\b(?:password|passcode|passphrase|pin(?: number| code)?|api key|token|seed phrase|cvv|ssn"
    r"|(?:door|alarm|safe|gate|security|recovery) code)(?: for (?:\w+ ){0,3}\w+)?(?: is\b|'s\b| ?[:=])",
    re.IGNORECASE,
)


def judge(turns: Sequence[Turn], head: Head, meanings: Vectors | None) -> Verdicts:
    verdicts = head.judge(features.cues(turns), meanings)
    placed = [(clause, turn) for turn in turns for clause in features.clauses_of([turn])]
    priors = np.array([PRIORS[clause.anchor] for clause, _ in placed], np.float32)
    chances, joins = (
        (chance(verdicts.lasting + priors) * chance(verdicts.sincere + TRUST)).tolist(),
        verdicts.joins.tolist(),
    )
    for row, (clause, turn) in enumerate(placed):
        clause.row, clause.chance, clause.joins = row, chances[row], joins[row]
        if clause.chance > 0.1:
            clause.chance = min(clause.chance, _ceiling(clause, turn))
    return verdicts


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def _ceiling(clause: Clause, turn: Turn) -> float:
    if turn.foreign or not clause.words or holds_secret(clause.text) or clause.frames & _NOT_THEIRS:
        return 0.0
    if clause.frames - {Frame.OWN} or turn.frames.carried or len(turn.text) > 1500 or clause.anchor not in _FIRM:
        return DOUBTED
    return 1.0
