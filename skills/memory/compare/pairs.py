"""What the pair network is shown, and what it answers. A change here needs it retrained."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from skills.core.ports.networks import Encoder
from skills.text.vectors import Vectors
from skills.text.wording import number

Spell = Callable[[str], Sequence[int]]
LONGEST = 64  # Pieces of each side.
_WORD = re.compile(r"\w{1,40}(?:['’]\w{1,12})?|[^\w\s]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")


class Verdict(IntEnum):
    SAME = 0
    EARLIER_FULLER = 1
    LATER_FULLER = 2
    CHANGED = 3
    APART = 4


class Pair(NamedTuple):
    pieces: list[int]
    types: list[int]  # The side, whether the word's stem is on the other side too, and whether it has a capital.


def _stem(word: str) -> str:
    word = word.casefold().replace("'", "").replace("’", "")
    return word if not word or any(map(str.isdigit, word)) else number(word) or _ENDING.sub("", word)[:6]


def shown(earlier: str, later: str, spell: Spell) -> Pair:
    sides = [_WORD.findall(text.rstrip(". ")) for text in (earlier, later)]
    stems = [set(map(_stem, words)) for words in sides]
    typed = [(spell("[CLS]")[0], 0)]
    for side, words in enumerate(sides):
        types = (4 * side + 2 * (_stem(word) in stems[1 - side]) + word[0].isupper() for word in words)
        typed += [(piece, kind) for word, kind in zip(words, types, strict=True) for piece in spell(word)][:LONGEST]
        typed.append((spell("[SEP]")[0], 4 * side))
    return Pair([piece for piece, _ in typed], [kind for _, kind in typed])


def is_read_whole(pair: Pair) -> bool:
    later = sum(kind >= 4 for kind in pair.types)
    return max(len(pair.types) - later - 2, later - 1) < LONGEST


def chances(pair: Pair, encoder: Encoder) -> Vectors:
    """The chance of each Verdict. It blocks."""
    scores = encoder.run("pairs", [pair])[0].mean(axis=0)
    odds = np.exp(scores - scores.max())
    found: Vectors = odds / odds.sum()
    return found
