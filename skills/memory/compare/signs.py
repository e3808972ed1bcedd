"""The signs, as numbers, that a later claim changes or repeats an earlier one."""

from itertools import pairwise
from math import log

from skills.memory.compare import judge, repeats
from skills.memory.compare.claim import Claim, may_be_one_subject
from skills.memory.compare.vocabulary import ADDING, PEOPLE, stems
from skills.text.wording import NOTHING, alike, listed, stem

_CONTINUING = listed("still always ever")
_OCCASION = listed("recently just last ago yesterday today once")
_DEFINING = ("home", "employer")  # Climbing at a gym is not working at one, and visiting Ireland is not living there.
_DOING = stems("work live use make go love want take keep")  # Too light for the gist, but not for telling facts apart.


def signs(old: Claim, new: Claim, likeness: float) -> list[float]:
    """There are more of them when both claims have a sense."""
    if not (old.sense and new.sense):
        return _of_words(old, new, judge.overlap(old, new))  # Another embedder's cosines are on another scale.
    return [
        *_of_words(old, new, likeness),
        likeness,
        max(likeness, 0.5),
        min(likeness, 0.3),
        float(old.sense.fields @ new.sense.fields),
        float((old.sense.fields * new.sense.fields).max()),
        bool(old.sense.field and new.sense.field and old.sense.field != new.sense.field),
        old.sense.change,
        new.sense.change,
    ]


def _of_words(old: Claim, new: Claim, likeness: float) -> list[float]:
    only_old, only_new = repeats.unmatched(old, new), repeats.unmatched(new, old)
    shared, agreed = old.gist - only_old, repeats.agreed(old, new)
    a, b = old.wording, new.wording
    fewer = min(len(only_old), len(only_new))
    rare = [rarity for root, rarity in old.rarity if root in shared]
    return [
        judge.overlap(old, new),
        judge.affinity(old, new, likeness),
        min(len(shared), 3),
        max(rare, default=0),
        min(sum(rare), 3),
        len(shared) / max(1, len(shared) + fewer),
        min(len(old.gist) + len(new.gist), 14),
        not fewer,
        bool(shared - old.subject - new.subject - PEOPLE.keys()),
        bool(shared & (a.names | b.names)),
        any(alike(one, other) for one in only_old for other in only_new if one[0] == other[0]),
        bool(shared or agreed),
        likeness * bool(shared or agreed),
        *_own_part(old, only_old, shared),
        *_own_part(new, only_new, shared),
        repeats.swapped(old, new),
        repeats.same_people(old, new),
        repeats.one_denies(old, new),
        any(bool(old.topics.get(name)) != bool(new.topics.get(name)) for name in _DEFINING),
        bool((a.stems - b.stems) & _DOING and (b.stems - a.stems) & _DOING),
        judge.rules_out(old, new, likeness),
        bool(agreed),
        bool(agreed & repeats.EITHER_WAY),
        "condition" in agreed,
        bool(old.topics.keys() & new.topics.keys()),
        bool(old.topics.keys() ^ new.topics.keys()),
        bool(old.fields & new.fields),
        bool(old.fields and new.fields),
        judge.one_field(old, new),
        judge.other_setting(old, new),
        bool(old.settings ^ new.settings),
        may_be_one_subject(old, new),
        bool(old.subject or new.subject),
        old.people == new.people,
        (a.words[0] in ("i", "we")) == (b.words[0] in ("i", "we")),
        a.words[:2] == b.words[:2],
        a.negative != b.negative,
        bool(NOTHING.union(*new.refused) & old.gist or NOTHING.union(*old.refused) & new.gist),
        bool(a.numbers & b.numbers),
        bool(a.numbers - b.numbers and b.numbers - a.numbers),
        old.reads_changed,
        new.reads_changed,
        old.current,
        new.current,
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
    order = [root for root, _ in claim.rarity] or [""]
    # What people add in another clause is mostly an aside.
    close = {root for clause in repeats.clauses(claim) if not shared or shared & {*clause} for root in clause}
    return [
        not own,
        min(len(own), 5),
        log(len(words)),
        bool(shared and own - close),
        sum(rarity for root, rarity in claim.rarity if root in own) / (sum(each for _, each in claim.rarity) or 1),
        max((rarity for root, rarity in claim.rarity if root in own and root in close), default=0),
        min(len(own & close), 4),
        bool(own & close & claim.wording.names),
        bool(close & claim.wording.numbers),
        order[0] in own,
        order[-1] in own,
        words[0] in ("my", "our", "the") and order[0] not in own and order[-1] in own,
        words[0] in ("i", "we") and stem(words[1]) in own,
        words[:2] == ("i", "am"),
        not _OCCASION.isdisjoint(words),
        ("have", "been") in pairwise(words),
    ]
