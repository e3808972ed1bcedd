"""What holds of a merge whatever the network says."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from skills.memory.compare.pairs import Spell
from skills.memory.evidence import PEOPLE
from skills.text.strings import squeeze
from skills.text.wording import Wording, ends_clause, listed, number, read, stem
from store.records import Memory

_ONLY_ENGLISH = listed("our you your the and have with from this that always never please user their still been when")
_ALSO_ENGLISH = listed("i my we is are has to for of at it not he she his her they out here only ever every called")
MOST_REWORDED = 2  # Words, or half of them if that is more.
_read = lru_cache(1024)(read)


def wording(text: str) -> str:
    """The same for identical words, and for a number whether in letters or digits."""
    words = squeeze(text).casefold().replace("’", "'").rstrip(".!。 ").split(" ")
    return " ".join((number(each) or each) if each.isalpha() else each for each in words)


def may_be_english(text: str, spell: Spell) -> bool:
    """Whether the English vocabulary has most of its words whole. A language detector would take 100 MB."""
    said = _read(text)
    words = [each for each in said.words if each.isalpha() and stem(each) not in said.names]
    return 2 * sum(each.isascii() and len(spell(each)) == 1 for each in words) >= max(1, len(words))


def are_english(texts: Sequence[str], spell: Spell) -> bool:
    """A terse sentence has no word that proves it, so the other may speak for it."""
    proven = [_is_english(text, spell) for text in texts]
    return any(proven) and all(sure or may_be_english(text, spell) for sure, text in zip(proven, texts, strict=True))


def _is_english(text: str, spell: Spell) -> bool:
    words = _read(text).words
    if 2 * sum(map(str.isascii, words)) > len(words) and not _ONLY_ENGLISH.isdisjoint(words):
        return True
    return may_be_english(text, spell) and not _ALSO_ENGLISH.isdisjoint(words)


def name_in(subject: str | None) -> str:
    return (subject or "").partition(":")[2].casefold()


def loses(going: Memory, staying: Memory) -> bool:
    """Whether a number, a name, a person or a listed item of the one is missing from the other."""
    gone, kept = _read(going.text), _read(staying.text)
    # A capital says nothing of a sentence's first word, but the subject may.
    names = gone.names | (gone.stems & {stem(name_in(going.subject))})
    people = [{PEOPLE[each] for each in said.stems if each in PEOPLE} for said in (gone, kept)]
    if people[0] - people[1]:
        return True
    missing = names.union(_items(gone)) - kept.stems - set(map(stem, kept.words))
    return bool(gone.numbers - kept.numbers) or any(not _is_in_adjective(each, kept) for each in missing)


def _is_in_adjective(place: str, said: Wording) -> bool:
    """As Chile is in "Chilean"."""
    return len(place) > 3 and any(place + ending in said.names for ending in ("n", "an", "ian", "ean"))


def _items(said: Wording) -> Iterator[str]:
    """The words that end each part of a list, and those that open each part but the first."""
    parts: list[list[str]] = [[]]
    joined = False
    for word in said.words:
        if word in ("and", "or", "nor", "plus", ",", ";"):
            joined |= word != ","
            parts.append([])
        elif not ends_clause(word) and stem(word) in said.stems:
            parts[-1].append(stem(word))
    parts = [each for each in parts if each]
    # After commas alone, more than a word or two is a remark and no item.
    if len(parts) > 1 and (joined or len(parts[-1]) <= 2):
        yield from (part[-1] for part in parts)
        yield from (part[0] for part in parts[1:])


def keeps_all(one: str, other: str) -> bool:
    return _read(one).stems >= _read(other).stems


def only_adds(fuller: str, other: str) -> bool:
    return _read(fuller).stems > _read(other).stems


def strays(one: str, other: str) -> bool:
    """Whether most of its words are missing from the other."""
    own = _read(one).stems
    return len(own - _read(other).stems) > max(MOST_REWORDED, len(own) / 2)


def _denies(one: Wording, other: Wording) -> bool:
    affirms = {"not", "without"} <= set(one.words)  # "I can't sleep without it."
    return bool(one.denied & other.stems) and not other.negative and not affirms


def are_opposed(one: str, other: str) -> bool:
    """Whether one denies what the other affirms, or they differ only in one exchanged word or in the allergen."""
    a, b = _read(one), _read(other)
    if _denies(a, b) or _denies(b, a):
        return True
    if a.stems & b.stems == {"allergy"} and a.stems != b.stems:
        return True  # Two allergens.
    if len(a.words) != len(b.words):
        return False
    differing = [(x, y) for x, y in zip(map(stem, a.words), map(stem, b.words), strict=True) if x != y]
    return len(differing) == 1 and differing[0][0] in a.stems and differing[0][1] in b.stems


def share_a_word(one: str, other: str) -> bool:
    """By its beginning, so that "asthma" meets "asthmatic"."""
    a, b = ({each[:6] for each in _read(text).stems} for text in (one, other))
    return not a.isdisjoint(b)


def share_most_words(one: str, other: str) -> bool:
    a, b = (set(_read(text).words) - {"."} for text in (one, other))
    return len(a & b) >= 0.7 * max(len(a), len(b))
