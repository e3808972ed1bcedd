"""Telling when a sentence repeats a memory in other words."""

import re
from collections.abc import Collection

from skills.distil.wording import DENIALS, FILLERS, listed, read, stem
from skills.forget.words import is_unspaced, tokens
from store.records import Memory

# Alone, none of these gives anything away, however seldom a small history uses it.
EVERYDAY = listed(
    """able add after again ago almost already always another answer anything around ask away back bad before begin
    best better between big bring build buy call change check choose come day decide different down during each early
    easy else end enjoy enough even ever every everything example far feel few find first full give go good great
    happy hard hate help high home idea important instead keep kind know large last late later learn least leave less
    let life list little live long look love low main make many mean mind month more morning most move much name near
    need new next nice night number off often old once one only open other part people place plan point prefer
    problem put question rather read ready real recent recently remember right run same say see seem set several short
    show side simple small something sometimes soon start stay step stop sure take talk tell thing think through time
    today together tomorrow try turn two three type under until use usual usually want way week while whole without
    word work write year yes yesterday yet don didn doesn isn aren wasn won haven dont didnt doesnt isnt arent wasnt
    wont cant ive whenever actual bit four five six"""
)
_EVERYDAY_STEMS = frozenset(map(stem, EVERYDAY))
_HIRAGANA = re.compile("[\u3040-\u309f]")


def _carries_meaning(word: str) -> bool:
    if is_unspaced(word):
        return not _HIRAGANA.search(word) and FILLERS.isdisjoint(word)
    return len(word) > 2 and word not in FILLERS and word not in DENIALS


class Echo:
    """What gives one memory away."""

    def __init__(self, memory: Memory) -> None:
        texts = [memory.text, *(each.quote for each in memory.evidence)]
        self.names = {name for text in texts for name in read(text).names}
        found = self._said = {word for text in texts for word in tokens(text)}
        self._words = {each for each in found if _carries_meaning(each) or (len(each) > 1 and each in self.names)}
        self._stems = set(map(stem, self._words))
        self.telling = {word for word in self._words if stem(word) not in _EVERYDAY_STEMS or stem(word) in self.names}
        self._claimed = tokens(memory.text)
        self.discount(())

    @property
    def marks(self) -> set[str]:
        """The telling words of the fact itself. Its quote may also hold those of an errand."""
        return {word for word in self.telling if word in self._claimed or stem(word) in self.names} or self.telling

    def discount(self, common: Collection[str]) -> None:
        """Words that this person uses all the time tell nothing either, unless they are names."""
        self.telling = {word for word in self.telling if word not in common or stem(word) in self.names}
        self._roots = set(map(stem, self.telling))
        # A long word is still itself with another ending, or inside a compound.
        self._cores = {word[: max(6, len(word) - 2)] for word in self.telling if len(word) > 5}

    def heard_in(self, sentence: str) -> bool:
        found = tokens(sentence)
        stems = set(map(stem, found))
        if stems & self._roots or any(core in each for core in self._cores for each in found):
            return True
        shared = len(stems & self._stems)
        # A title is often the first words of the quote, cut off anywhere.
        opening = len(found) > 3 and len(found - self._said) <= 1
        return shared >= max(2, 0.6 * len(self._stems)) or (opening and shared > 0)
