"""Gives each clause its chance of being worth keeping: the head's opinion, within limits that rules set."""

import math
import re
from collections.abc import Sequence

from skills.distil.builtin import calibration, features
from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.head import Verdicts
from skills.distil.builtin.passages import Clause, Turn
from skills.distil.builtin.patterns import FLEETING

WORTH_ASKING = 0.3  # Below this a clause is dropped. A wrong card costs one press, and a missed fact is gone.
SURE = 0.9  # From here a memory may land unreviewed.
DOUBTED = 0.85  # The most for words that may not be the person's own, however much they sound it.

_FIRM = (Anchor.SUBJECT, Anchor.RULE, Anchor.BARE)
_NOT_THEIRS = frozenset({Frame.QUOTED, Frame.GAME, Frame.MAKE_BELIEVE})
_SELDOM_THEIRS = frozenset({Frame.TRANSLATION, Frame.BORROWED, Frame.FICTION, Frame.EXERCISE, Frame.SUPPOSED})
_SECRET = re.compile(
    r"\[secret\]|\b(?:password|passcode|passphrase|pin(?: number| code)?|token|seed phrase|cvv|ssn"
    r"|(?:api|access|secret|private) key|(?:key|client) secret"
    r"|(?:door|alarm|safe|gate|security|recovery) code)(?: for (?:\w+ ){0,3}\w+)?(?: is\b|'s\b| ?[:=])",
    re.IGNORECASE,
)


def judge(turns: Sequence[Turn], verdicts: Verdicts, cues: Sequence[list[str]], weights: dict[str, float]) -> None:
    """Sets each clause's row and chances. `weights` are the calibration's."""
    joins = verdicts.joins.tolist()
    row = 0
    for turn in turns:
        led = False
        for clause in features.clauses_of([turn]):
            clause.row, clause.joins, clause.chance = row, joins[row], 0.0
            if most := ceiling(clause, turn):
                signals = calibration.signals(clause, turn, verdicts, cues[row])
                clause.chance = min(most, calibration.chance(signals, weights))
            no_fact = clause.chance < WORTH_ASKING and len(clause.words) > 2  # "Hello!" sets nothing up.
            if clause.chance and verdicts.overall[row] < _bar(clause, turn, led=led):
                clause.chance = 0.0
            led |= no_fact
            row += 1


def _bar(clause: Clause, turn: Turn, *, led: bool) -> float:
    """The least that the network must think of a clause that something before it may have set up as a trap.

    Real histories hold too few traps for the calibration to learn this. The network knows many, even without a cue,
    but only in short messages. `led` is whether something other than facts came earlier in the message.
    """
    if turn.longest > calibration.BRIEF:
        return -math.inf
    if clause.frames & _SELDOM_THEIRS or Frame.GAME in turn.frames.carried:
        return 4.0
    framed = bool(clause.frames or turn.frames.carried)
    set_up = Frame.OWN not in clause.frames and (framed or (led and clause.anchor is not Anchor.RULE))
    return -1.0 if set_up else -math.inf


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def ceiling(clause: Clause, turn: Turn) -> float:
    if clause.anchor is Anchor.NONE or turn.foreign or holds_secret(clause.text) or clause.frames & _NOT_THEIRS:
        return 0.0
    if clause.anchor is Anchor.RULE and Frame.THIS_CHAT in clause.frames and "not" not in clause.words:
        return 0.0
    if clause.frames - {Frame.OWN} or turn.frames.carried or len(turn.text) > 1500:
        return DOUBTED
    firm = clause.anchor is Anchor.PATTERN or (clause.anchor in _FIRM and calibration.is_brief(clause, turn))
    return 1.0 if firm and FLEETING not in clause.patterns else DOUBTED
