"""Weighs the signs that a later claim changes or repeats an earlier one, where no rule settles it.

A small network does the weighing. tests/compare/scorer/ holds the invented pairs that it learned from, and its trainer.
"""

from functools import cache
from pathlib import Path

import numpy as np

from skills.distil.candidate import Vectors
from skills.distil.compare import judge, repeats
from skills.distil.compare.claim import Claim, may_be_one_subject
from skills.distil.compare.vocabulary import ADDING, PEOPLE
from skills.distil.wording import NOTHING, listed, stem

WEIGHTS = Path(__file__).with_name("scorer.npz")
SURE, LIKELY = 2, 1
# A false conflict costs a tap, but a wrong merge hides a fact.
_LEAST_FOR_CONFLICT, _LEAST_FOR_REPEAT, _LEAST_ON_WORDS_ALONE = 0.5, 0.6, 0.85
_CONTINUING = listed("still always ever")


def conflict(old: Claim, new: Claim, likeness: float) -> int:
    """SURE, LIKELY or 0. A likely conflict counts only for the earlier claim that is most alike."""
    if judge.rules_out(old, new, likeness):
        return SURE
    if not judge.may_revise(old, new, likeness):
        return 0
    # Whoever announces a change is replacing something, so less is asked of the memory that is most alike.
    least = (
        _LEAST_FOR_CONFLICT / 2 if new.changed and judge.affinity(old, new, likeness) >= 0.3 else _LEAST_FOR_CONFLICT
    )
    return LIKELY if chances(old, new, likeness)[0] >= least else 0


def repeat(old: Claim, new: Claim, likeness: float) -> bool:
    if likeness < 0.33 or repeats.differ(old, new):
        return False
    least = _LEAST_FOR_REPEAT if _embedded(old, new) else _LEAST_ON_WORDS_ALONE
    return repeats.same_words(old, new) or bool(chances(old, new, likeness)[1] >= least)


def _embedded(old: Claim, new: Claim) -> bool:
    return old.sounds_changed is not None and new.sounds_changed is not None


def sounds_changed(vector: Vectors) -> float:
    """The log odds that an embedding tells of a change, in whatever words."""
    return float(weights()["change"] @ vector + weights()["change_bias"])


@cache
def weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def chances(old: Claim, new: Claim, likeness: float) -> Vectors:
    """Of a change, of a repeat and of neither."""
    net = weights()
    hidden = np.maximum(np.array(signs(old, new, likeness), np.float32) @ net["hidden"] + net["hidden_bias"], 0)
    scores = hidden @ net["out"] + net["out_bias"]
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum(), np.float32)


def signs(old: Claim, new: Claim, likeness: float) -> list[float]:
    embedded = _embedded(old, new)
    if not embedded:
        likeness = judge.overlap(old, new)  # Another embedder's cosines are on another scale.
    only_old, only_new = repeats.unmatched(old, new), repeats.unmatched(new, old)
    shared, agreed = old.gist - only_old, repeats.agreed(old, new)
    a, b = old.wording, new.wording
    fewer = min(len(only_old), len(only_new))
    here, there = _own_part(old, only_old, shared), _own_part(new, only_new, shared)
    return [
        embedded,
        likeness * embedded,
        judge.overlap(old, new),
        judge.affinity(old, new, likeness),
        min(len(shared), 3),
        len(shared) / max(1, len(shared) + fewer),
        min(len(old.gist) + len(new.gist), 14),
        not only_old,
        not fewer,
        bool(shared - old.subject - new.subject - PEOPLE.keys()),
        bool(shared & (a.names | b.names)),
        bool({root[:4] for root in only_old} & {root[:4] for root in only_new}),
        *map(min, here, there),
        *map(max, here, there),
        repeats.swapped(old, new),
        bool(agreed),
        bool(agreed & repeats.EITHER_WAY),
        bool(old.topics.keys() & new.topics.keys()),
        bool(old.topics.keys() ^ new.topics.keys()),
        bool(old.fields & new.fields),
        judge.one_field(old, new),
        judge.other_setting(old, new),
        bool(old.settings ^ new.settings),
        may_be_one_subject(old, new),
        bool(old.subject or new.subject),
        old.people == new.people,
        (a.words[0] in ("i", "we")) == (b.words[0] in ("i", "we")),
        a.negative != b.negative,
        bool(NOTHING.union(*new.refused) & old.gist or NOTHING.union(*old.refused) & new.gist),
        bool(a.numbers & b.numbers),
        bool(a.numbers - b.numbers and b.numbers - a.numbers),
        (old.sounds_changed or 0) * embedded,
        (new.sounds_changed or 0) * embedded,
        old.changed,
        new.changed,
        new.new,
        new.now,
        bool(new.ended),
        bool(new.ended & old.gist),
        repeats.something_happened(old, new),
        not ADDING.isdisjoint(b.words),
        not _CONTINUING.isdisjoint(b.words),
    ]


def _own_part(claim: Claim, own: set[str], shared: frozenset[str]) -> list[float]:
    """How much a claim says that the other does not, and where. "My cello is a rental" only starts from the cello."""
    words = claim.wording.words
    order = [root for root in map(stem, words) if root in claim.gist] or [""]
    # What people add in another clause is mostly an aside.
    close = {root for clause in repeats.clauses(claim) if not shared or shared & {*clause} for root in clause}
    return [
        min(len(own), 5),
        min(len(own & close), 4),
        bool(own & close & claim.wording.names),
        bool(close & claim.wording.numbers),
        order[0] in own,
        order[-1] in own,
        words[0] in ("my", "our", "the") and order[0] not in own and order[-1] in own,
        words[0] in ("i", "we") and stem(words[1]) in own,
        words[:2] == ("i", "am"),
    ]
