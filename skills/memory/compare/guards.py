"""What holds of a merge whatever the network says."""

from collections.abc import Iterator
from functools import lru_cache

from skills.memory.compare.pairs import Spell
from skills.text.strings import squeeze
from skills.text.wording import Wording, ends_clause, listed, read, stem
from store.records import Memory

_ONLY_ENGLISH = listed("our you your the and have with from this that always never please user their still been when")
_ALSO_ENGLISH = listed("i my we is are has to for of at it not he she his her they out")
MOST_REWORDED = 2  # Words, or half of them if that is more.
_read = lru_cache(1024)(read)


def wording(text: str) -> str:
    """The same for identical words."""
    return squeeze(text).casefold().replace("’", "'").rstrip(".!。 ")


def may_be_english(text: str, spell: Spell) -> bool:
    """Whether the English vocabulary has most of its words whole. A language detector would take 100 MB."""
    said = _read(text)
    words = [each for each in said.words if each.isalpha() and stem(each) not in said.names]
    return 2 * sum(each.isascii() and len(spell(each)) == 1 for each in words) >= max(1, len(words))


def is_english(text: str, spell: Spell) -> bool:
    words = _read(text).words
    if 2 * sum(map(str.isascii, words)) > len(words) and not _ONLY_ENGLISH.isdisjoint(words):
        return True
    return may_be_english(text, spell) and not _ALSO_ENGLISH.isdisjoint(words)


def name_in(subject: str | None) -> str:
    return (subject or "").partition(":")[2].casefold()


def loses(going: Memory, staying: Memory) -> bool:
    """Whether a number, a name or a listed item of the one is missing from the other."""
    gone, kept = _read(going.text), _read(staying.text)
    # A capital says nothing of a sentence's first word, but the subject may.
    names = gone.names | (gone.stems & {stem(name_in(going.subject))})
    return bool(gone.numbers - kept.numbers or names.union(_items(gone)) - kept.stems - set(map(stem, kept.words)))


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
    # After a lone comma, more than a word or two is a remark and no item.
    if len(parts) > 2 or (len(parts) == 2 and (joined or len(parts[1]) <= 2)):
        yield from (part[-1] for part in parts)
        yield from (part[0] for part in parts[1:])


def says_more(one: str, other: str) -> bool:
    """Whether it has all the other's words and more, or too many of its own to be a rewording."""
    a, b = _read(one).stems, _read(other).stems
    return a > b or len(a - b) > max(MOST_REWORDED, len(a) / 2)


def are_opposed(one: str, other: str) -> bool:
    """Whether one denies what the other affirms, or they are one sentence with one word exchanged."""
    a, b = _read(one), _read(other)
    if (a.denied & b.stems and not b.negative) or (b.denied & a.stems and not a.negative):
        return True
    if len(a.words) != len(b.words):
        return False
    differing = [(x, y) for x, y in zip(map(stem, a.words), map(stem, b.words), strict=True) if x != y]
    return len(differing) == 1 and differing[0][0] in a.stems and differing[0][1] in b.stems


def share_a_word(one: str, other: str) -> bool:
    return not _read(one).stems.isdisjoint(_read(other).stems)


def share_most_words(one: str, other: str) -> bool:
    a, b = (set(_read(text).words) - {"."} for text in (one, other))
    return len(a & b) >= 0.7 * max(len(a), len(b))
