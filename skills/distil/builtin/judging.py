"""Gives each clause its chance of being worth keeping: the head's opinion, within limits that rules set."""

import re
from collections.abc import Sequence

from skills.distil.builtin import features, grammar
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.head import Head, Verdicts
from skills.distil.builtin.passages import Clause, Sentence, Turn
from skills.distil.builtin.words import FINITE
from skills.distil.candidate import Vectors

WORTH_ASKING = 0.5  # Below this a clause is dropped.
SURE = 0.9  # From here a memory may land unreviewed.
DOUBTED = 0.85  # The most for words that may not be the person's own, however much they sound it.

_NOT_THEIRS = frozenset({Frame.QUOTED, Frame.GAME})
_SECRET = re.compile(
    r"\[secret\]|\b(?:password|passcode|passphrase|pin(?: number| code)?|api key|token|seed phrase|cvv|ssn"
    r"|(?:door|alarm|safe|gate|security|recovery) code)(?: for (?:\w+ ){0,3}\w+)?(?: is\b|'s\b| ?[:=])",
    re.IGNORECASE,
)


def judge(turns: Sequence[Turn], head: Head, meanings: Vectors | None) -> Verdicts:
    verdicts = head.judge(features.cues(turns), meanings)
    chances = verdicts.keep.tolist()
    row = 0
    for turn in turns:
        for sentence in turn.sentences:
            for clause in sentence.clauses:
                clause.row, clause.chance = row, chances[row]
                if clause.chance > 0.1:
                    clause.chance = min(clause.chance, _ceiling(clause, sentence, turn))
                row += 1
    return verdicts


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text))


def _ceiling(clause: Clause, sentence: Sentence, turn: Turn) -> float:
    if turn.foreign or not clause.words or holds_secret(clause.text) or clause.frames & _NOT_THEIRS:
        return 0.0
    if not _about_someone(clause, sentence):
        return WORTH_ASKING - 0.01
    if clause.frames or turn.frames.carried or len(turn.text) > 1500:
        return DOUBTED
    return 1.0


def _about_someone(clause: Clause, sentence: Sentence) -> bool:
    """In careful prose a fact about oneself says "I" or "my". In quick typing it need not."""
    if grammar.is_personal(clause.words) or grammar.is_standing(clause.words):
        return True
    opening = grammar.opening(clause.words)
    if opening is Opening.OTHER:
        return sentence.text[0].islower() or not FINITE.isdisjoint(clause.words) or "here" in clause.words
    return not clause.text.endswith("?")
