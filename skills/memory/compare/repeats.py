"""What forbids two claims to merge, however alike they are. A wrong merge hides a fact."""

from itertools import groupby, pairwise

from skills.memory.compare.claim import Claim, may_be_one_subject
from skills.memory.compare.judge import denies, other_setting
from skills.memory.compare.vocabulary import ADDING, LIGHT, PEOPLE, TIMES, WEEKDAYS
from skills.text.wording import NOTHING, alike, ends_clause, listed, number, stem

# Naming a value of these twice is no repeat: much can be said about a wife, or about Python.
_BROAD = listed("partner exercise language tenure children household studies dwelling framework backend database forge")
# A value of these can be put with a "not" or without: "vegetarian", "I don't eat meat".
EITHER_WAY = listed("diet condition alcohol layout allergy smoking caffeine")
_MOST_ADDED = 4
_PARTICLES = listed("off out away gone done over")
_PAST = listed("sold left lost broke fell threw quit shut stole burnt sent flew grew beat cut")
_STATIVE = listed("am a an the my our and")  # After these it describes: "I am terrified", "a retired greyhound".
_ARTICLES = listed("my a an the our")


def differ(old: Claim, new: Claim) -> bool:
    if not same_people(old, new) or _contradict(old, new) or something_happened(old, new):
        return True
    if same_words(old, new):
        return old.changed != new.changed and bool(old.wording.numbers ^ new.wording.numbers)
    return _tells_of_change(old, new) or _adds_a_number(old, new) or _one_word_apart(old, new)


def _tells_of_change(old: Claim, new: Claim) -> bool:
    sounds_so = new.reads_changed > max(0, old.reads_changed + 1) and "still" not in new.wording.words
    return sounds_so or (new.changed and not old.changed)


def adds(old: Claim, new: Claim) -> bool:
    """Whether the later claim holds much that would be lost, since a merge keeps the earlier wording."""
    only_new = unmatched(new, old)
    # Long sentences on one subject are alike whatever each says of it.
    if len(only_new & _close(old, new) or only_new) > _MOST_ADDED or len(only_new) > 2 * _MOST_ADDED:
        return True
    return bool(only_new and ADDING.intersection(new.wording.words[-2:] + new.wording.words[:3]))


def _adds_a_number(old: Claim, new: Claim) -> bool:
    return not old.wording.numbers and any(map(number, _close(old, new))) and not agreed(old, new)


def _close(old: Claim, new: Claim) -> set[str]:
    """The words of the later claim that stand in a clause with something that the earlier one has."""
    return {root for clause in clauses(new) if old.gist.intersection(clause) for root in clause}


def _one_word_apart(old: Claim, new: Claim) -> bool:
    """One sentence with another thing put in: "my mortgage is with Acme", "my savings are with Acme"."""
    only_old, only_new = unmatched(old, new), unmatched(new, old)
    # Two names for one value are no difference, but a senior engineer is not a junior one.
    synonyms = any(not new.topics[name] <= old.gist & new.gist for name in agreed(old, new))
    if len(only_old) == len(only_new) == 1 and not synonyms and swapped(old, new):
        return True
    frames = [
        [root in own or root for root in map(stem, claim.wording.words) if root in claim.wording.stems]
        for claim, own in ((old, only_old), (new, only_new))
    ]
    return frames[0] == frames[1] and old.wording.words[0] == new.wording.words[0] != "i"


def restates(first: Claim, second: Claim) -> bool:
    """Whether the second only says again what the first implies: "I moved to Leeds. I live in Leeds now."."""
    if not agreed(first, second) or unmatched(second, first) or second.wording.numbers - first.wording.numbers:
        return False
    return same_people(first, second) and not (_contradict(first, second) or one_denies(first, second))


def same_words(old: Claim, new: Claim) -> bool:
    return not unmatched(old, new) and not unmatched(new, old)


def agreed(old: Claim, new: Claim) -> set[str]:
    """The topics to which both give one value."""
    return {name for name, values in new.topics.items() if values & old.topics.get(name, NOTHING)} - _BROAD


def something_happened(old: Claim, new: Claim) -> bool:
    """No list holds every word of change, but changes are told in the past tense, or with an "off" or an "out"."""
    shared, before, only_new = old.gist & new.gist, set(old.wording.words), unmatched(new, old)
    for ends, group in groupby(new.wording.words, ends_clause):
        words = [] if ends else list(group)
        if shared.isdisjoint(map(stem, words)):
            continue
        for previous, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
            place = following in ("in", "on", "at")  # "Over on the coast."
            if word in _PARTICLES and word not in before and not place and not previous.endswith("ing"):
                return True
            past = (word.endswith("ed") and len(word) > 4) or word in _PAST
            if past and stem(word) in only_new and previous not in _STATIVE and word not in ("diagnosed", "based"):
                return True
    return False


def same_people(old: Claim, new: Claim) -> bool:
    if old.people != new.people:
        full, short = (old, new) if old.people else (new, old)
        if short.people:
            return False
        # "My wife Ailsa is a midwife", and later only "Ailsa is a midwife".
        roots = [stem(word) for word in full.wording.words]
        named = {name for root, name in pairwise(roots) if root in PEOPLE} | full.subject
        if stem(short.wording.words[0]) in named & short.gist:
            return True
        if full.subject or any(root in PEOPLE and _ARTICLES & {*roots[:at][-2:]} for at, root in enumerate(roots)):
            return False
    if old.subject == new.subject or (old.subject & new.subject and may_be_one_subject(old, new)):
        return True
    for one, other in ((old, new), (new, old)):
        # "Our dog is called Rufus" and "Rufus is our beagle".
        if any(word == "called" and stem(name) in other.subject for word, name in pairwise(one.wording.words)):
            return True
    # "Rufus is a beagle" and "I have a beagle called Rufus" differ in grammar only.
    return all(
        not one.subject or any(part.removeprefix("my ") in other.wording.stems | other.people for part in one.subject)
        for one, other in ((old, new), (new, old))
    )


def unmatched(claim: Claim, other: Claim) -> set[str]:
    """The telling words of a claim that the other has in no form."""
    stems = claim.gist
    rest = other.wording.stems - stems
    return {a for a in stems - other.wording.stems if not any(a[0] == b[0] and _one_word(a, b) for b in rest)}


def _one_word(a: str, b: str) -> bool:
    """ "weld" and "welder", but not "Austria" and "Australia", or "Maria" and "Marie"."""
    shorter, longer = sorted((a, b), key=len)
    if not a.isascii():
        return len(shorter) > 4 and alike(a, b)
    return len(shorter) > 3 and longer.removeprefix(shorter.removesuffix("y")) in _ENDINGS


_ENDINGS = listed("er r or ist ion ation al ic ment ly y ical ery ur ness ean")


def _contradict(old: Claim, new: Claim) -> bool:
    """Whether they differ in a number, a name, a negation, a time or a topic's value."""
    a, b = old.wording, new.wording
    if a.numbers - b.numbers and b.numbers - a.numbers:
        return True
    if len(a.numbers) > 1 and a.numbers == b.numbers and _in_order(old) != _in_order(new):
        return True
    if _own_names(old, new) and _own_names(new, old):
        return True
    here, there = a.stems - b.stems, b.stems - a.stems
    if here & WEEKDAYS and there & WEEKDAYS:
        return True
    if here & TIMES and there & TIMES and (a.numbers & b.numbers or old.gist == new.gist):
        return True
    if old.current != new.current or old.ended & _affirmed(new) or new.ended & _affirmed(old):
        return True
    if other_setting(old, new) or _opposites(old, new) or _opposites(new, old):
        return True
    for name, values in new.topics.items():
        if (before := old.topics.get(name)) and values - before and (before - values or new.changed or new.new):
            return True
    return _negates(old, new) or denies(old, new) or denies(new, old)


def _negates(old: Claim, new: Claim) -> bool:
    """Whether one denies something that the other names and does not deny."""
    shared = old.gist & new.gist
    here, there = (each.wording.denied.union(each.ended, *each.refused) & shared for each in (old, new))
    if one_denies(old, new):
        return bool(here or there)
    if here and there:
        return here.isdisjoint(there)
    return bool(here or there) and agreed(old, new).isdisjoint(EITHER_WAY) and _turned_down(old, shared)


def one_denies(old: Claim, new: Claim) -> bool:
    shared = old.gist & new.gist
    return _turned_down(old, shared) != _turned_down(new, shared)


def _own_names(claim: Claim, other: Claim) -> frozenset[str]:
    return (claim.wording.names - other.wording.stems) - (claim.gist - unmatched(claim, other))


def _affirmed(claim: Claim) -> frozenset[str]:
    return claim.wording.stems.difference(claim.ended, *claim.refused)


def _turned_down(claim: Claim, shared: frozenset[str]) -> bool:
    """Whether a denial stands in a clause with what the two claims share. One in an aside does not count."""
    refused = claim.wording.denied.union(claim.ended, *claim.refused)
    if not refused:
        return False
    if not shared:
        return not refused.isdisjoint(clauses(claim)[0])
    return any(refused.intersection(each) and shared.intersection(each) for each in clauses(claim))


def clauses(claim: Claim) -> list[list[str]]:
    return [list(map(stem, words)) for ends, words in groupby(claim.wording.words, ends_clause) if not ends]


def _opposites(one: Claim, other: Claim) -> bool:
    here, there = set(one.wording.words), set(other.wording.words)
    return any(not a.isdisjoint(here - there) and not b.isdisjoint(there - here) for a, b in _OPPOSITES)


# Small words, which count for little elsewhere.
_OPPOSITES = [
    (listed(a), listed(b))
    for a, b in (
        ("before", "after"),
        ("more over above most", "less fewer under below least"),
        ("on", "off"),
        ("up", "down"),
        ("good great like love enjoy", "bad awful horrible disgusting"),
        ("big huge long", "small little short"),
        ("old", "new"),
        ("always daily usually", "rarely seldom sometimes"),
        ("he his him", "she her"),
        ("he his him she her", "they them"),
        ("was were", "am"),
        ("want need", "have own"),
        ("live lives", "work works"),
    )
]


def _in_order(claim: Claim) -> list[str]:
    return [word for word in claim.wording.words if word[0].isdigit()]


def swapped(old: Claim, new: Claim) -> bool:
    """Whether one word stands where another stood, as in "allergic to peanuts" and "allergic to penicillin"."""
    shared, slight = old.gist & new.gist, (old.wording.stems ^ new.wording.stems) & LIGHT | _ARTICLES

    def frame(claim: Claim) -> list[str]:
        close = (clause for clause in clauses(claim) if not shared or not shared.isdisjoint(clause))
        return ["", *(root for clause in close for root in (*clause, "") if root not in slight)]

    a, b = frame(old), frame(new)
    if [root for root in a if root in shared] != [root for root in b if root in shared]:
        return False  # Said another way round, so the wording was free.

    def places(roots: list[str], own: set[str]) -> set[tuple[int, str]]:
        return {
            (side, roots[at + side])
            for at, root in enumerate(roots)
            if root in own
            for side in (-1, 1)
            if roots[at + side] in shared or (side < 0 and roots[at - 1].isalpha())
        }

    return bool(places(a, unmatched(old, new)) & places(b, unmatched(new, old)))
