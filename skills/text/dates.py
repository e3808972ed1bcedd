"""When a commitment ends, reckoned from the day on which it was mentioned."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta

from skills.text.english import MONTHS, NUMBERS, WEEKDAYS

_MONTH = rf"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?:20\d\d\b|next year))?"
_AMOUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {word: n for n, word in enumerate(NUMBERS, 1)}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 31, "year": 366}
_MEANS = {"today": 0, "tonight": 0, "tomorrow": 1, "tmrw": 1, "day after tomorrow": 2}
_FEASTS = {"christmas": (12, 25), "xmas": (12, 25), "halloween": (10, 31), "new year": (1, 1)}

_CALENDAR = re.compile(
    rf"\b(?:20\d\d-\d\d-\d\d|{_DAY}(?: of)? {_MONTH}{_YEAR}|{_MONTH} (?:the )?{_DAY}{_YEAR}"
    rf"|\d\d?[/.]\d\d?[/.](?:20)?\d\d\b"
    r"|(?:(?<=on )|(?<=by )|(?<=due )|(?<=until ))\d\d?/\d\d?\b)"
)
_IN_MONTH = re.compile(
    rf"\b(?:in|by|until|till|til|of|for|this|next|before|due|is|early|late|mid"
    rf"|through)[ -]({_MONTH})(?: (20\d\d|next year))?"
)
_AHEAD = re.compile(
    rf"\b(?:(?:in|within|next|another) (?:about |just )?(?P<a>\d{{1,3}}|{'|'.join(_AMOUNTS)})"
    rf" (?P<b>{'|'.join(_DAYS_IN)})s?\b"
    rf"|(?P<c>\d{{1,3}}|{'|'.join(_AMOUNTS)}) (?P<d>{'|'.join(_DAYS_IN)})s? (?:from now|from today|away|to go|left))"
)
_WEEKDAY = re.compile(
    rf"\b(?<!last )(?<!every )(?<!since )(next |week on )?({'|'.join(WEEKDAYS)})\b( week\b| next week)?"
)
_NEAR = re.compile(r"\b(day after tomorrow|today|tonight|tomorrow|tmrw)\b")
_PERIOD = re.compile(r"\b(this|next|end of(?: the)?) (weekend|week|month|year)\b")
_OF_MONTH = re.compile(r"\b(?:on|by|until|due|is|before) the ([0-3]?\d)(?:st|nd|rd|th)\b(?! (?:floor|grade|time|year))")
_FEAST = re.compile(rf"\b(?:at|by|for|before|until|over|this) ({'|'.join(_FEASTS)})\b")


def deadline(text: str, said_at: float) -> float | None:
    """The end of the last day that the text names. Where it can be read two ways, the later day is taken."""
    text = text.lower()
    today = datetime.fromtimestamp(said_at, UTC).date()
    try:
        found = _calendar(text, today) or _month(text, today) or _relative(text, today)
    except (ValueError, OverflowError):  # "31 February", or a year out of range.
        return None
    return datetime.combine(found, time(23, 59, 59), UTC).timestamp() if found else None


def _calendar(text: str, today: date) -> date | None:
    found = [day for phrase in _CALENDAR.findall(text)[:4] if (day := _parse(phrase, today))]
    return max(found, default=None)


def _parse(phrase: str, today: date) -> date | None:
    import dateparser  # Slow to load, and most batches hold no calendar date.

    # A date a few days past is a deadline just missed, not one nearly a year away.
    base = datetime.combine(today - timedelta(7), time())
    phrase = phrase.replace("next year", str(today.year + 1))
    found = []
    for order in ("DMY", "MDY") if re.match(r"\d\d?[/.]", phrase) else ("YMD",) if "-" in phrase else ("DMY",):
        settings = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future", "DATE_ORDER": order}
        if parsed := dateparser.parse(phrase, languages=["en"], settings=settings):
            found.append(parsed.date())
    # 3/4 is March or April. People speak of what is near, so take the first that is still to come.
    return min((day for day in found if day >= base.date()), default=max(found, default=None))


def _month(text: str, today: date) -> date | None:
    found = []
    for each in _IN_MONTH.finditer(text):
        month = [name[:3] for name in MONTHS].index(each[1][:3]) + 1
        year = today.year + (month < today.month or (month == today.month and each[0].startswith("next")))
        if each[2]:
            year = int(each[2]) if each[2].isdigit() else today.year + 1
        found.append(_end_of(year, month))
    return max(found, default=None)


def _relative(text: str, today: date) -> date | None:
    if found := _OF_MONTH.search(text):
        day = int(found[1])
        last = _end_of(today.year, today.month + (day < today.day or "next month" in text))
        return last.replace(day=min(day, last.day))
    if found := _AHEAD.search(text):
        amount, unit = found["a"] or found["c"], found["b"] or found["d"]
        return today + timedelta((_AMOUNTS.get(amount) or int(amount)) * _DAYS_IN[unit])
    if found := _WEEKDAY.search(text):
        weekday = WEEKDAYS.index(found[2])
        if found[1] == "next " or found[3] == " next week":
            return today + timedelta(7 - today.weekday() + weekday)
        return today + timedelta(((weekday - today.weekday()) % 7 or 7) + 7 * bool(found[1] or found[3]))
    if found := _PERIOD.search(text):
        later = found[1] == "next"
        if found[2] == "year":
            return date(today.year + later, 12, 31)
        if found[2] == "month":
            return _end_of(today.year, today.month + later)
        return today + timedelta(6 - today.weekday() + 7 * later)
    if found := _NEAR.search(text):
        return today + timedelta(_MEANS[found[1]])
    if found := _FEAST.search(text):
        feast = date(today.year, *_FEASTS[found[1]])
        return feast if feast >= today else feast.replace(year=today.year + 1)
    return None


def _end_of(year: int, month: int) -> date:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, monthrange(year, month)[1])
