"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from adapters.exports.fields import moment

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


def written_date(label: str) -> float | None:
    if len(label) > 40 or not re.search(r"(?<!\d)20\d\d(?!\d)", label):
        return None
    if found := re.fullmatch(r"(\d\d?)([./])(\d\d?)[./](\d{4})", label):
        day, month = int(found[1]), int(found[3])
        if found[2] == "/" and day != month and max(day, month) <= 12:
            return None  # Either could be the month.
        day, month = (month, day) if month > 12 else (day, month)
        return moment(f"{found[4]}-{month:02}-{day:02}")
    if ordered := re.match(r"~?(\d{4})(?:[-/年](\d\d?))?(?:[-/月](\d\d?))?(?!\d)", label):
        return moment(f"{ordered[1]}-{ordered[2] or 1:0>2}-{ordered[3] or 1:0>2}")
    spelled = spelled_date(label, abroad=False)
    return moment(spelled.timestamp()) if spelled else None
