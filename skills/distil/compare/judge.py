"""Judges two claims: do they say the same, or can only one be true now?

`likeness` is the cosine of their embeddings, or an estimate from shared words. It never decides alone: changed facts
are often less alike than unrelated ones.
"""

from skills.distil.compare.claim import Claim, inventory
from skills.distil.compare.vocabulary import LIGHT, PEOPLE, REGIONS, TIMES, WEEKDAYS
from skills.distil.wording import NOTHING, alike, stem

SURE, LIKELY = 2, 1
# Topics in which a value is the whole fact, so that naming it twice is a repeat.
_NOT_WHOLE = frozenset({"partner", "exercise", "language", "tenure", "children", "household", "studies", "dwelling"})


def conflict(old: Claim, new: Claim, likeness: float) -> int:
    """SURE, LIKELY or 0."""
    one_subject = _one_subject(old, new)
    if old.current and new.current and any(_topic_differs(name, old, new, one_subject) for name in new.topics):
        return SURE
    if old.current and _ends(old, new, one_subject, likeness):
        return SURE
    if not one_subject or not (old.current and new.current):
        return 0
    if likeness >= 0.5 and (_denies(new, old) or _denies(old, new)):
        return SURE
    if _one_detail_differs(old, new, likeness):
        return SURE
    return LIKELY if _revises(old, new, likeness) else 0


def repeat(old: Claim, new: Claim, likeness: float) -> bool:
    if _contradict(old, new) or not _same_people(old, new):
        return False
    only_old, only_new = _unmatched(old.gist, new), _unmatched(new.gist, old)
    shared = len(old.gist) - len(only_old)
    if not only_old and not only_new:
        return likeness >= 0.5
    agreed = {name for name, values in new.topics.items() if values & old.topics.get(name, NOTHING)} - _NOT_WHOLE
    if _swapped(old, new, only_old, only_new) and not (
        agreed and len(only_old) + len(only_new) <= 2 and likeness >= 0.7
    ):
        return False
    if agreed and min(len(only_old), len(only_new)) <= 2 and max(len(only_old), len(only_new)) <= 4:
        return likeness >= 0.5
    if not only_old or not only_new:
        return shared > 0 and len(only_old | only_new) <= shared + 1 and likeness >= 0.62
    return shared > 0 and likeness >= (0.62 if shared >= max(2, min(len(only_old), len(only_new))) else 0.72)


def _one_subject(old: Claim, new: Claim) -> bool:
    if len(old.subject) == len(new.subject) == 2:
        return old.subject == new.subject
    return old.subject == new.subject or bool(old.subject & new.subject)


def _same_people(old: Claim, new: Claim) -> bool:
    if old.people != new.people:
        return False
    # "Rufus is a beagle" and "I have a beagle called Rufus" differ in grammar only.
    return _one_subject(old, new) or all(
        part.removeprefix("my ") in other.wording.stems | other.people
        or len(one.subject) == 2
        and one.subject & other.gist
        for one, other in ((old, new), (new, old))
        for part in one.subject
    )


def _unmatched(stems: frozenset[str], other: Claim) -> set[str]:
    rest = other.wording.stems - stems
    return {
        one for one in stems - other.wording.stems if not any(one[0] == each[0] and alike(one, each) for each in rest)
    }


def _contradict(old: Claim, new: Claim) -> bool:
    """Whether they differ in a number, a name, a negation, a time or a topic's value."""
    a, b = old.wording, new.wording
    if a.numbers - b.numbers and b.numbers - a.numbers:
        return True
    if a.numbers and a.numbers == b.numbers and _in_order(old) != _in_order(new) and old.gist == new.gist:
        return True
    if _unmatched(a.names, new) and _unmatched(b.names, old):
        return True
    if (a.stems - b.stems) & TIMES and (b.stems - a.stems) & TIMES and a.numbers & b.numbers:
        return True
    if old.current != new.current or old.ended & (b.stems - new.ended) or new.ended & (a.stems - old.ended):
        return True
    if old.settings and new.settings and old.settings.isdisjoint(new.settings):
        return True
    agreed = False
    for name, values in new.topics.items():
        if values and (before := old.topics.get(name)):
            if values - before and before - values:
                return True
            agreed = agreed or name in ("diet", "condition", "alcohol", "layout", "allergy")
    if bool(old.refused) != bool(new.refused):
        refusing, other = (old, new) if old.refused else (new, old)
        return not agreed or any(part & other.gist for part in refusing.refused)
    return a.negative != b.negative and not agreed or _denies(old, new) or _denies(new, old)


def _in_order(claim: Claim) -> list[str]:
    return [word for word in claim.wording.words if word[0].isdigit()]


def _swapped(old: Claim, new: Claim, only_old: set[str], only_new: set[str]) -> bool:
    """Whether one word stands where another stood, as in "allergic to peanuts" and "allergic to penicillin"."""

    def places(claim: Claim, own: set[str]) -> set[tuple[int, str]]:
        roots = ["", *map(stem, claim.wording.words), ""]
        return {
            (side, roots[at + side])
            for at, root in enumerate(roots)
            if root in own
            for side in (-1, 1)
            if roots[at + side] in claim.wording.stems or (side < 0 and roots[at - 1].isalpha())
        }

    return bool(places(old, only_old) & places(new, only_new))


def _topic_differs(name: str, old: Claim, new: Claim, one_subject: bool) -> bool:
    if name not in old.topics:
        return False
    topic, before, after = inventory()[0][name], old.topics[name], new.topics[name]
    if topic.many or not (one_subject or topic.anyone):
        return False
    if before & after:
        return bool(topic.sole and (new.changed or new.new) and _other_model(name, old, new))
    if (
        old.settings
        and new.settings
        and old.settings.isdisjoint(new.settings)
        and name not in ("employer", "workplace")
    ):
        return False
    if name in new.events:
        return name not in old.events or bool(before and after)
    if not (before and after):
        return bool((before or after) and name not in old.events and _replaces(name, new) and not new.subject)
    if name == "home" and bool(before - REGIONS) != bool(after - REGIONS):
        return new.changed
    if name == "occupation":
        return "none" in before | after or new.changed or new.new or _bare(old) and _bare(new)
    return topic.sole or new.changed or (new.new and name != "exercise" and _bare(new))


def _replaces(name: str, new: Claim) -> bool:
    return name != "partner" and (new.changed or (new.new and bool(new.topics[name]) and inventory()[0][name].sole))


def _bare(claim: Claim) -> bool:
    return len(claim.gist) <= 4


def _other_model(name: str, old: Claim, new: Claim) -> bool:
    """An iPhone 15 after an iPhone 12."""
    a, b = old.wording.numbers, new.wording.numbers
    return name in ("phone", "laptop", "car") and bool(a and b) and a.isdisjoint(b)


def _ends(old: Claim, new: Claim, one_subject: bool, likeness: float) -> bool:
    """Whether the new claim says that something in the old one is over."""
    hits = (new.ended & old.gist) - old.ended
    if old.refused:
        hits = hits.difference(*old.refused)
    if not hits:
        return False
    if hits & (old.wording.names | new.wording.names | old.subject) - TIMES:
        return likeness >= 0.25 and (one_subject or not new.subject or bool(new.subject & hits))
    if not one_subject and not (hits & (new.wording.stems & PEOPLE.keys()) or new.ended >= new.gist - {"die", "died"}):
        return False
    roots = [*map(stem, old.wording.words), ""]
    # Giving up coffee says nothing of a job in a coffee shop.
    alone = any(
        root in hits and (roots[at + 1] not in old.gist or roots[at + 1] in new.gist) for at, root in enumerate(roots)
    )
    return likeness >= (0.3 if alone and hits == new.ended else 0.4 if alone else 0.55)


def _denies(one: Claim, other: Claim) -> bool:
    refused = NOTHING.union(other.ended, *other.refused)
    return any(
        part <= other.gist and not part & refused and 2 * len(part) >= len(other.gist) - 1 for part in one.refused
    )


def _one_detail_differs(old: Claim, new: Claim, likeness: float) -> bool:
    """The same statement with another number, day or favourite."""
    a, b = old.wording, new.wording
    only_old, only_new = old.gist - b.stems, new.gist - a.stems
    shared = len(old.gist & new.gist)
    if not shared or (
        only_old & a.names - WEEKDAYS and only_new & b.names - WEEKDAYS and "favourit" not in a.stems & b.stems
    ):
        return False
    if "favourit" in a.stems & b.stems:
        return _after("favourit", old) == _after("favourit", new) and bool(only_old and only_new)
    numbers = bool(a.numbers - b.numbers and b.numbers - a.numbers)
    days = bool(only_old & WEEKDAYS and only_new & WEEKDAYS)
    if new.changed or "now" in b.words:
        return (numbers or days) and likeness >= 0.45
    years = all(len(each) == 4 and each[:2] in ("19", "20") for each in a.numbers ^ b.numbers)
    return (
        numbers and not years and not (only_old and only_new) and len(only_old | only_new) <= shared and likeness >= 0.6
    )


def _after(root: str, claim: Claim) -> str:
    roots = [*map(stem, claim.wording.words), ""]
    return roots[roots.index(root) + 1]


def _revises(old: Claim, new: Claim, likeness: float) -> bool:
    """No known topic, but a word of change about something that the old claim speaks of."""
    shared = (old.gist & new.gist) - LIGHT - new.ended
    if (
        not shared
        or not old.gist - new.wording.stems
        or any(v & old.topics.get(n, NOTHING) for n, v in new.topics.items())
    ):
        return False
    if new.changed:
        return likeness >= 0.5
    return "now" in new.wording.words and "too" not in new.wording.words and likeness >= 0.6
