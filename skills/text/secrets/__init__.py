"""Blanks passwords, keys, seed phrases, and card, bank and national numbers before anything is stored.

This runs on every message. So a pattern is tried only where a cheap search has found its cue, and reads a bounded
stretch or consumes what it reads: the time taken grows only with the length of the text.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

from skills.text.secrets.scan import Scan
from skills.text.spans import Span

BLANK = "[secret]"
_ECHOES = 50


def blank(text: str) -> tuple[str, int]:
    """The text with each secret replaced, and how many there were."""
    spans = _find(text)
    return blanked(text, spans), len(spans)


def find_together(texts: list[str]) -> list[list[Span]]:
    """The secrets in each text of one conversation, also where a reply or the title repeats one with no cue."""
    found = [_find(text) for text in texts]
    secrets = {text[start:end] for text, spans in zip(texts, found, strict=True) for start, end in spans}
    if not secrets or not (echo := echoes(secrets, _ECHOES)):
        return found
    return [
        merged([*spans, *(each.span() for each in echo.finditer(text))])
        for text, spans in zip(texts, found, strict=True)
    ]


def echoes(secrets: Iterable[str], most: int | None = None, also: Iterable[str] = ()) -> re.Pattern[str] | None:
    """What finds these secrets again. An ordinary word would go everywhere, so it counts only among `also`."""
    telling = {each for each in secrets if 4 <= len(each) <= 200 and not (each.isalpha() and each[1:].islower())}
    telling.update(also)
    longest_first = "|".join(map(re.escape, sorted(telling, key=lambda each: (-len(each), each))[:most]))
    return re.compile(rf"(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9])") if telling else None


def blanked(text: str, spans: list[Span]) -> str:
    if not spans:
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return BLANK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def merged(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


@cache
def _finders() -> list[Callable[[Scan], Iterable[Span]]]:
    from skills.text.secrets import code, keys, lists, numbers, prose, seeds  # Their patterns are slow to compile.

    return [keys.find, code.find, prose.find, lists.find, numbers.find, seeds.find]


def _find(text: str) -> list[Span]:
    if len(text) < 6:
        return []
    text = text.replace("\xa0", " ").replace("\u202f", " ")  # As in text that was copied from a page.
    finders, scan = _finders(), Scan(text)  # In this order, as loading them lists the cues.
    spans = [span for find in finders for span in find(scan) if text[span[0] : span[1]] not in BLANK]
    return merged(spans) if spans else spans
