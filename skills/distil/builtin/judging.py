"""Gives each clause its chance of being worth keeping: the head's opinion, within limits that rules set."""

import math
import re
from collections.abc import Sequence

from skills.distil.builtin import features
from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.head import Verdicts
from skills.distil.builtin.passages import Clause, Turn
from skills.distil.builtin.patterns import FLEETING, IDLE, PLAIN

WORTH_ASKING = 0.6  # Below this a clause is dropped.
SURE = 0.9  # From here a memory may land unreviewed.
DOUBTED = 0.85  # The most for words that may not be the person's own, however much they sound it.

# Added to the log-odds, for a short clause in a short message and for any other. The training examples are rich in
# traps and in facts told sideways. Real histories are mostly requests: a plain "I am a teacher" is seldom a trap, and
# the longer a message, the more of its "I" is about the task.
PRIORS = {
    Anchor.PATTERN: (2.0, 0.9),
    Anchor.SUBJECT: (1.4, -1.1),
    Anchor.RULE: (1.0, -1.0),
    Anchor.MENTION: (0.25, -0.8),
    Anchor.BARE: (-0.5, -1.75),
    Anchor.TERSE: (0.25, -1.5),
    Anchor.FRAGMENT: (-1.5, -2.5),
}
TRUST = 2.0

_HARMLESS = frozenset({Frame.OWN, Frame.PERSONA})
_FIRM = (Anchor.SUBJECT, Anchor.RULE, Anchor.BARE)
_NOT_THEIRS = frozenset({Frame.QUOTED, Frame.GAME})
_SECRET = re.compile(
    r"\[secret\]|\b(?:password|passcode|passphrase|pin(?: number| code)?|api key|token|seed phrase|cvv|ssn"
    r"|(?:door|alarm|safe|gate|security|recovery) code)(?: for (?:\w+ ){0,3}\w+)?(?: is\b|'s\b| ?[:=])",
    re.IGNORECASE,
)


def judge(turns: Sequence[Turn], verdicts: Verdicts) -> None:
    """Sets each clause's row and chances."""
    lasting, sincere, joins = verdicts.lasting.tolist(), verdicts.sincere.tolist(), verdicts.joins.tolist()
    placed = ((clause, turn) for turn in turns for clause in features.clauses_of([turn]))
    for row, (clause, turn) in enumerate(placed):
        clause.row, clause.joins = row, joins[row]
        if clause.anchor is not Anchor.NONE:
            both = _chance(lasting[row] + _prior(clause, turn)) * _chance(sincere[row] + _trust(clause, turn))
            clause.chance = min(both, _ceiling(clause, turn))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def _prior(clause: Clause, turn: Turn) -> float:
    idle = not IDLE.isdisjoint(clause.patterns) and clause.anchor is not Anchor.RULE
    brief = _is_brief(clause, turn)
    plain = PLAIN in clause.patterns and clause.anchor is Anchor.SUBJECT and not brief
    return PRIORS[clause.anchor][not brief] + plain - 1.5 * idle


def _trust(clause: Clause, turn: Turn) -> float:
    """Added to the log-odds of being sincere. The examples hide many traps behind no cue at all; people seldom do."""
    if Frame.GAME in turn.frames.carried:
        return -1.5
    if clause.frames <= _HARMLESS:
        return TRUST + (Frame.PERSONA in clause.frames | turn.frames.carried and clause.anchor is Anchor.PATTERN)
    return 0.0 if clause.frames - _HARMLESS == {Frame.HANDED_OVER} else -1.5


def _ceiling(clause: Clause, turn: Turn) -> float:
    if turn.foreign or not clause.words or holds_secret(clause.text) or clause.frames & _NOT_THEIRS:
        return 0.0
    if clause.anchor is Anchor.RULE and Frame.THIS_CHAT in clause.frames and "not" not in clause.words:
        return 0.0
    if clause.frames - {Frame.OWN} or turn.frames.carried or len(turn.text) > 1500:
        return DOUBTED
    firm = clause.anchor is Anchor.PATTERN or (clause.anchor in _FIRM and _is_brief(clause, turn))
    return 1.0 if firm and FLEETING not in clause.patterns else DOUBTED


def _is_brief(clause: Clause, turn: Turn) -> bool:
    """A short reply after a long brief is still about the brief."""
    return (
        len(turn.text) <= 200 and len(clause.words) <= 14 and (turn.longest <= 250 or clause.anchor is Anchor.PATTERN)
    )
