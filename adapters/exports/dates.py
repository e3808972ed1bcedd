"""Dates that are written out in words."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

_ENGLISH = ("%b %d %Y", "%d %b %Y", "%B %d %Y", "%d %B %Y", "%B %Y", "%b %Y")
# Trying every language that dateparser knows takes seconds for each text that is not a date.
_LANGUAGES = "en de fr es pt it nl pl cs ru uk tr sv da nb id vi hi".split()  # noqa: SIM905


@lru_cache(maxsize=4096)
def spelled_date(text: str, abroad: bool = True) -> datetime | None:
    bare = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[,.]", " ", text).split())
    bare = re.sub(r"\bSept\b", "Sep", bare)
    for layout in _ENGLISH:
        with suppress(ValueError):
            return datetime.strptime(bare, layout).replace(tzinfo=UTC)
    if not abroad:
        return None

    import dateparser

    with suppress(ValueError, OverflowError):
        found = dateparser.parse(text, languages=_LANGUAGES, settings={"STRICT_PARSING": True})
        return found and found.replace(tzinfo=UTC)
    return None
