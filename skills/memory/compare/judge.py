"""Judges whether only one of two claims can be true now.

`likeness` is the cosine of their embeddings, or an estimate from shared words. It never decides alone: changed facts
are often less alike than unrelated ones.
"""

from skills.memory.compare.claim import Claim, inventory, may_be_one_subject
from skills.memory.compare.vocabulary import FIELD_OF_TOPIC, PEOPLE, PETS, REGIONS, TIMES, WEEKDAYS
from skills.text.wording import NOTHING, listed, stem

_FAVOURITE = stem("favourite")
_ADDED_TO = ("exercise", "language", "instrument", "sport", "learning")  # A new one of these seldom ends the old.
_MACHINES = listed("server laptop desktop")  # The other settings say what a thing is for.
_EQUIPMENT = ("phone", "laptop", "car")


def rules_out(old: Claim, new: Claim, likeness: float) -> bool:
    """Whether the new claim plainly contradicts or ends the old."""
    if not old.current:
        return False
    one_subject = may_be_one_subject(old, new)
    if new.current and any(
        _topic_differs(name, old, new, one_subject, likeness) for name in new.topics if name in old.topics
    ):
        return True
    if new.ended and _ends(old, new, one_subject, likeness):
        return True
    if not one_subject or not new.current or affinity(old, new, likeness) < 0.3:
        return False
    return (likeness >= 0.5 and (denies(new, old) or denies(old, new))) or _one_detail_differs(old, new, likeness)


def may_revise(old: Claim, new: Claim, likeness: float) -> bool:
    """Whether the new claim could be a change to the old one, so that the scorer should weigh it."""
    if not (new.current and may_be_one_subject(old, new)) or other_setting(old, new):
        return False
    if not old.current and not (new.changed and (old.gist & new.gist) - old.subject - PEOPLE.keys()):
        return False  # A plan or a wish is changed only by name.
    if new.ended and new.ended <= NOTHING.union(old.ended, *old.refused):
        return False
    if old.changed and len(old.gist & new.gist) >= 0.6 * min(len(old.gist), len(new.gist)):
        return False  # The same change, told twice.
    if affinity(old, new, likeness) < 0.2:
        return False
    if new.changed or new.new or new.reads_changed > -1 or (new.sense and new.sense.change > 1):
        return True
    # With no sign of change, only another value for the very same thing will do.
    return one_field(old, new) and old.settings - _MACHINES == new.settings - _MACHINES and old.people == new.people


def overlap(old: Claim, new: Claim) -> float:
    """An estimate of the likeness from shared words."""
    a, b = old.gist, new.gist
    return 0.2 + 1.2 * len(a & b) / (len(a) + len(b)) if a & b else 0.0


def affinity(old: Claim, new: Claim, likeness: float) -> float:
    """How surely two claims are about the same thing. Embeddings see little in common between two jobs or two towns."""
    return likeness + (0.35 if one_field(old, new) else 0.2 if old.fields & new.fields else 0)


def one_field(old: Claim, new: Claim) -> bool:
    """Whether both give a value in one field, such as two jobs, and do not merely mention it."""
    if old.fields.isdisjoint(new.fields):
        return False
    here, there = (
        {each.sense and each.sense.field, *(FIELD_OF_TOPIC.get(name) for name, values in each.topics.items() if values)}
        for each in (old, new)
    )
    return bool(here & there - {None})


def denies(one: Claim, other: Claim) -> bool:
    """Whether one refuses just what the other affirms."""
    if not one.refused:
        return False
    refused = NOTHING.union(other.ended, *other.refused)
    if other.refused and not (refused & one.gist).difference(*one.refused):
        return False  # Two ways of saying no.
    return any(
        part <= other.gist and not part & refused and len(other.gist - part) <= len(part) for part in one.refused
    )


def other_setting(old: Claim, new: Claim) -> bool:
    """A work phone is not the phone, and what the server runs says nothing of the laptop."""
    sides = (
        (old.settings & _MACHINES, new.settings & _MACHINES),
        (old.settings - _MACHINES, new.settings - _MACHINES),
    )
    return any(here and there and here.isdisjoint(there) for here, there in sides)


def _topic_differs(name: str, old: Claim, new: Claim, one_subject: bool, likeness: float) -> bool:
    topic, before, after = inventory()[0][name], old.topics[name], new.topics[name]
    if topic.many or not (one_subject or topic.anyone):
        return False
    if name not in ("employer", "workplace", "occupation", "home") and other_setting(old, new):
        return False
    if name in (*_EQUIPMENT, "system") and ("work" in old.settings) != ("work" in new.settings):
        return False
    if name in ("employer", "occupation") and ("volunteer" in old.settings) != ("volunteer" in new.settings):
        return False
    if before & after:
        a, b = old.wording.numbers, new.wording.numbers
        return name in _EQUIPMENT and (new.changed or new.new) and bool(a and b) and a.isdisjoint(b)
    if name in new.events and (name not in ("employer", "occupation") or before):
        return name not in old.events or bool(before and after)
    if not (before and after):
        replaces = new.changed or (new.new and bool(after) and topic.sole)
        return bool(before or after) and replaces and name not in old.events and name != "partner" and likeness >= 0.25
    if name == "home" and bool(before - REGIONS) != bool(after - REGIONS):
        return new.changed
    if name == "occupation":
        return "none" in before | after or new.changed or new.new or max(len(old.gist), len(new.gist)) == 1
    if not topic.sole and likeness < 0.1 and new.sense:
        return False  # A word in another sense, as in "running total".
    return topic.sole or new.changed or (new.new and name not in _ADDED_TO and len(new.gist) <= 4)


def _ends(old: Claim, new: Claim, one_subject: bool, likeness: float) -> bool:
    """Whether the new claim says that something in the old one is over."""
    hits = (new.ended & old.gist).difference(old.ended, *old.refused)
    if not hits:
        return False
    if hits & (old.wording.names | new.wording.names | old.subject) - TIMES:
        return likeness >= 0.25 and (one_subject or not new.subject or bool(new.subject & hits))
    if not one_subject and not (hits & PEOPLE.keys() or new.ended >= new.gist - {"die", "died"}):
        return False
    roots = [*map(stem, old.wording.words), ""]
    # Giving up coffee says nothing of a job in a coffee shop.
    alone = any(
        root in hits and (roots[at + 1] not in old.gist or roots[at + 1] in new.gist) for at, root in enumerate(roots)
    )
    return likeness >= (0.3 if alone and hits == new.ended else 0.4 if alone else 0.55)


def _one_detail_differs(old: Claim, new: Claim, likeness: float) -> bool:
    """The same statement with another number, day or favourite."""
    a, b = old.wording, new.wording
    only_old, only_new, shared = old.gist - b.stems, new.gist - a.stems, old.gist & new.gist
    if _FAVOURITE in shared:
        return _after(_FAVOURITE, old) == _after(_FAVOURITE, new) and bool(only_old and only_new)
    if _renamed(old, new):
        return True
    if not shared or (only_old & a.names - WEEKDAYS and only_new & b.names - WEEKDAYS):
        return False
    numbers = bool(a.numbers - b.numbers and b.numbers - a.numbers)
    if new.changed or new.new:
        return (numbers or bool(only_old & WEEKDAYS and only_new & WEEKDAYS)) and likeness >= 0.55
    years = all(len(each) == 4 and each[:2] in ("19", "20") for each in a.numbers ^ b.numbers)
    if not numbers or years or (only_old and only_new):
        return False
    return len(only_old | only_new) <= len(shared) and likeness >= 0.6


def _renamed(old: Claim, new: Claim) -> bool:
    """Another name for someone or something of which there is one: a wife or a shop, but not a son or a cat."""
    (head, called, name), (other_head, _, other_name) = (
        " ".join(c.wording.words).partition(" is called ") for c in (old, new)
    )
    if not called or head != other_head or name.split()[:1] == other_name.split()[:1]:
        return False
    return old.people <= {"partner", "mother", "father", "boss"} and old.gist.isdisjoint(PETS)


def _after(root: str, claim: Claim) -> str:
    roots = [*map(stem, claim.wording.words), ""]
    return roots[roots.index(root) + 1]
