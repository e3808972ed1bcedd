"""Finding given words in a text, whatever their case, accents, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from skills.text.spans import FORGOTTEN, Span, sentences

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_ACCENTS = "\u0300-\u036f"
_SPACED = f"[^\\W_{UNSPACED}]"
_ACCENT = re.compile(f"[{_ACCENTS}]")
_DOUBLES = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")  # As "jog" does in "jogging".
_FEW = 30  # Up to this many, looking for each word is quicker than listing the words of the text.
_LONG = 4  # A phrase of this many words is the same phrase even where it runs into its neighbours.


@cache
def _word() -> re.Pattern[str]:
    """The pattern of a word. It is slow to compile, and most starts never need it."""
    return re.compile(f"(?:[{UNSPACED}]+|{_SPACED}+)")


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{UNSPACED}]", word) is not None


class _Folds(dict[int, str]):
    def __missing__(self, point: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(point))
        plain = parts[0] if len(_ACCENT.sub("", parts)) == 1 else chr(point)
        self[point] = plain.lower()[0]
        return self[point]


_FOLDS = _Folds()


def fold(text: str) -> str:
    """In lower case and without accents, each letter in its old place. Marks of earlier cuts are no words."""
    text = text.replace(FORGOTTEN, "\0" * len(FORGOTTEN))
    return text.lower() if text.isascii() else text.translate(_FOLDS)


def bare(folded: str) -> str:
    return folded if folded.isascii() else _ACCENT.sub("", folded)


def words(text: str) -> list[str]:
    return _word().findall(bare(fold(text)))


def placed(text: str) -> list[tuple[str, Span]]:
    """Its words, each with where it stands."""
    return [(bare(each[0]), each.span()) for each in _word().finditer(fold(text))]


def tokens(text: str) -> set[str]:
    """Its words. Of a script without spaces, each pair of neighbouring letters."""
    found = set(words(text))
    for run in [] if text.isascii() else [each for each in found if is_unspaced(each) and len(each) > 2]:
        found.remove(run)
        found.update(run[at : at + 2] for at in range(len(run) - 1))
    return found


def _endings(word: str) -> list[str]:
    """Only those that English puts on this word, so that "car" finds neither "card" nor "caring"."""
    if len(word) < 3 or is_unspaced(word):
        return []
    stem = word[-1] if _DOUBLES.fullmatch(word) else ""
    plurals = ["s", "es"] if word.endswith(("s", "x", "z", "ch", "sh", "o")) else ["s"]
    return [*plurals, "d" if word.endswith("e") else f"{stem}ed", f"{stem}ing"]


def forms(word: str) -> set[str]:
    """The tokens by which a topic's word is known in a text."""
    return tokens(word) | {word + ending for ending in _endings(word)}


@lru_cache(maxsize=4096)
def pattern(phrase: tuple[str, ...], inflected: bool = True) -> re.Pattern[str]:
    """For folded text. The first group is the phrase without an ending."""
    body = r"[\W_]*".join("".join(f"{re.escape(letter)}[{_ACCENTS}]*" for letter in word) for word in phrase)
    if len(phrase) >= _LONG:
        return re.compile(f"({body})")
    letter = f"[^\\W\\d_{UNSPACED}]"
    before, after = (
        "" if is_unspaced(word) else f"(?{side}!{_SPACED if edge.isdigit() else letter})"
        for side, word, edge in (("<", phrase[0], phrase[0][0]), ("", phrase[-1], phrase[-1][-1]))
    )
    endings = "|".join(_endings(phrase[-1]) if inflected else ())
    return re.compile(f"{before}({body})(?:{endings})?{after}")


def strings(value: Any) -> Iterator[str]:
    """Those inside a JSON value. Under "by" is the name of an account, which is nobody's words."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings([each for name, each in value.items() if name != "by"])
    elif isinstance(value, list):
        for each in value:
            yield from strings(each)


class Needles:
    """A phrase is found word for word. A topic is found in each sentence that has all of its words."""

    def __init__(
        self,
        phrases: Iterable[str] = (),
        topics: Iterable[Sequence[str]] = (),
        subject: Callable[[str], bool] | None = None,
    ) -> None:
        self.phrases = {tuple(found) for each in phrases if (found := words(each))}
        self.topics = {tuple(each) for each in topics if each}
        self.subject = subject  # A whole field, such as health.
        self._anchored: dict[str, list[tuple[str, ...]]] = {}
        for each in self.phrases | self.topics:
            self._anchored.setdefault(max(each, key=len), []).append(each)
        whole = {max(each, key=len) for each in self.phrases} - {max(each, key=len) for each in self.topics}
        self._listed = {each for each in whole if not is_unspaced(each)} if len(whole) > _FEW else set()
        self._sought = self._anchored.keys() - self._listed

    def __bool__(self) -> bool:
        return bool(self._anchored or self.subject)

    def adding(self, phrases: Iterable[str], topics: Iterable[Sequence[str]] = ()) -> "Needles":
        return Needles([*map(" ".join, self.phrases), *phrases], [*self.topics, *topics], self.subject)

    def _likely(self, folded: str) -> Iterator[tuple[str, ...]]:
        plain = bare(folded)
        anchors = [each for each in self._sought if each in plain]
        anchors += self._listed.intersection(_word().findall(plain)) if self._listed else ()
        return (each for anchor in anchors for each in self._anchored[anchor] if all(word in plain for word in each))

    def topics_in(self, text: str) -> set[tuple[str, ...]]:
        folded = fold(text)
        return {each for each in self._likely(folded) if all(pattern((word,)).search(folded) for word in each)}

    def find(self, text: str) -> list[Span]:
        folded, found = fold(text), []
        for each in self._likely(folded):
            if each in self.phrases:
                found += [match.span() for match in pattern(each, inflected=False).finditer(folded)]
            if each in self.topics:
                for start, end in [(0, len(text))] if len(each) == 1 else sentences(text):
                    hits = [[m.span() for m in pattern((word,)).finditer(folded, start, end)] for word in each]
                    found += [span for spans in hits for span in spans] if all(hits) else []
        if self.subject and self.subject(text):
            found += [(start, end) for start, end in sentences(text) if self.subject(text[start:end])]
        return found

    def holds(self, value: Any) -> bool:
        return any(self.find(each) for each in strings(value))
