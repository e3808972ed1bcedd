"""Cutting stretches out of a text, and finding the rest again afterwards."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from skills.text.sentences import split

FORGOTTEN = "[forgotten]"
Span = tuple[int, int]


def sentences(text: str) -> list[Span]:
    """The mark of an earlier cut ends a sentence, so that its neighbours keep the fingerprints that they had."""
    if FORGOTTEN not in text:
        return split(text)
    spans, at = [], 0
    for part in text.split(FORGOTTEN):
        spans += [(at + start, at + end) for start, end in split(part)]
        at += len(part) + len(FORGOTTEN)
    return spans


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def meeting(span: Span, apart: Sequence[Span]) -> Sequence[Span]:
    """Those that overlap a span, of spans that are in order and apart. A pasted log can have thousands."""
    first = bisect_right(apart, span[0], key=lambda each: each[1])
    return apart[first : bisect_left(apart, span[1], key=lambda each: each[0])]


def around(text: str, spans: Iterable[Span]) -> list[Span]:
    """The sentences that these spans lie in."""
    apart = joined(text, spans)
    return [each for each in sentences(text) if meeting(each, apart)] if apart else []


def joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch or have only space between them made one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and (start <= found[-1][1] or text[found[-1][1] : start].isspace()):
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def without(text: str, span: Span, holes: Iterable[Span]) -> list[Span]:
    """What is left of a span: the pieces that still have a word, without the space around them."""
    pieces, (at, stop) = [], span
    for start, end in [*sorted(holes), (stop, stop)]:
        piece = text[at : min(start, stop)]
        if any(letter.isalnum() for letter in piece):
            pieces.append((at + len(piece) - len(piece.lstrip()), at + len(piece.rstrip())))
        at = max(at, end)
    return pieces


def cut(text: str, spans: Iterable[Span]) -> str:
    kept, at = [], 0
    for start, end in joined(text, spans):
        kept.append(text[at:start])
        at = end
    return FORGOTTEN.join([*kept, text[at:]])


def moved(span: Span, cuts: Iterable[Span]) -> Span:
    """Where a span lies once these joined cuts, which miss it, are made."""
    shift = sum(len(FORGOTTEN) - (end - start) for start, end in cuts if end <= span[0])
    return span[0] + shift, span[1] + shift
