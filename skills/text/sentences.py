"""Where sentences begin and end. Fingerprints of forgotten text rest on this, so change it with care."""

import re
from collections.abc import Iterator

LONGEST = 400  # A longer run is cut, since a quote of that size is no longer evidence of one thing.

_END = re.compile(
    r"""\n
    | [。！？]+ [」』”’）]*
    | (?<![.!?…]) [.!?…]++ ["'”’)\]*]*+ (?=\s)
    | (?<=[a-z]{2}) [.!?] (?=I[ '’]|My\ |We\ )""",
    re.VERBOSE,
)
_NOT_AN_END = re.compile(
    r"""(?: (?<![\w'’-]) (?i:mr|mrs|ms|dr|prof|st|mt|vs|approx|dept|fig|cf|jr|sr|e\.g|i\.e|eg|ie|ph\.d)
          | (?<![\w'’-]) (?:[A-Za-z]\.)+[A-Za-z]
          | (?<![\w'’-]) [A-Z]\.\ [A-Z]
          | (?<![\w'’/-]) (?<!vitamin\ ) (?<!plan\ ) [AE-HJ-QS-W]
        )\.$""",
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,3}|[A-Za-z])\\?\.")
_NEW_SUBJECT = re.compile(r" +(?:I|My|We|Our|The|It|Can|What|How|Please)\b")
_WORD = re.compile(r"\w")


def split(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, in order, without the space around it. A line break always ends one."""
    spans: list[tuple[int, int]] = []
    start = 0
    for mark in _END.finditer(text):
        end = mark.end()
        if mark[0] == "." and _goes_on(text, start, end):
            continue
        spans.extend(_pieces(text, start, end))
        start = end
    spans.extend(_pieces(text, start, len(text)))
    return spans


def _goes_on(text: str, start: int, end: int) -> bool:
    if end - start < 12 and _LIST_NUMBER.fullmatch(text, start, end):
        return True
    return bool(_NOT_AN_END.search(text, max(start, end - 8), end)) and not _NEW_SUBJECT.match(text, end)


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end if end - start <= LONGEST else _pause(text, start)
        piece = text[start:stop]
        if _WORD.search(piece):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop


def _pause(text: str, start: int) -> int:
    for mark in ("; ", ", ", "，", "、", " "):
        found = text.rfind(mark, start + LONGEST // 3, start + LONGEST)
        if found >= 0:
            return found + len(mark)
    return start + LONGEST
