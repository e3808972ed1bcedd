"""The sentences of a message that are worth finding by meaning. Keywords still find the rest."""

import re

from skills.text.english import among
from skills.text.sentences import split

READ = 20_000  # Characters. Beyond this a message is a pasted document.

_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_CODE = re.compile(r"[{};]$|=>|==|\w\(\)|\w=\w|\w = \S|</\w|^\s*(?:def|import|from \S+ import|SELECT|#include) |\|.*\|")
_PRAISE = among("thanks thank great helpful good perfect awesome interesting fascinating amazing cool nice ok okay wow")
_COURTESIES = _PRAISE | among("""that thats this these those it its is are was sound sounds look looks a an the all
    some so much very really super quite for you your and of lot again to know hear oh yes yeah idea ideas tip tips
    advice point points suggestion suggestions recommendation recommendations list information info help explanation
    options detailed""")


def sentence_spans(whole: str) -> list[tuple[int, int]]:
    text = whole[:READ]
    fenced = [each.span() for each in _FENCE.finditer(text)]
    return [
        (start, end)
        for start, end in split(text)[: -1 if len(whole) > READ else None]
        if not _is_courtesy(said := text[start:end]) and not _is_code(said)
        if not any(opens <= (start + end) // 2 < closes for opens, closes in fenced)
    ]


def _is_code(sentence: str) -> bool:
    return bool(_CODE.search(sentence)) and sum(map(sentence.count, "{}[]()<>=;|_\\")) > len(sentence) / 20


def _is_courtesy(sentence: str) -> bool:
    """Nobody searches for "That's really helpful, thanks!"."""
    words = re.findall(r"\w+", re.sub("['’]", "", sentence[:80].lower()))
    return len(sentence) < 80 and _COURTESIES.issuperset(words) and not _PRAISE.isdisjoint(words)
