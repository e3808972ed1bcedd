"""The stretch of time that a question names. Date libraries give a moment, and "early 2023" is not one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from skills.recall.days import midnight
from skills.text.english import MONTHS, NUMBERS, WEEKDAYS
from store.records import DAY

Days = tuple[date, date]  # The first day, and the day after the last.

_AMOUNTS = {"a couple of": 2, "a couple": 2, "a few": 3, "couple of": 2, "few": 3, "several": 4, "an": 1, "a": 1}
_AMOUNTS |= {word: number for number, word in enumerate(NUMBERS, 1)}
_LENGTHS = {"day": 1, "week": 7, "fortnight": 14, "month": 30.4, "year": 365.25}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_THIRDS = {"early": 0, "start": 0, "beginning": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_IDEOGRAPHS = {
    "yesterday": "昨天|昨日",
    "last week": "上周|上星期|上週|先週",
    "last month": "上个月|上個月|先月",
    "this month": "这个月|這個月|今月",
    "last year": "去年|昨年",
    "this year": "今年",
}
_AMOUNT = rf"\d{{1,3}}|{'|'.join(_AMOUNTS)}"
_UNIT = "|".join(_LENGTHS)
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>20\d\d(?!\d)|(?:last|this) year)"
_OF_YEAR = rf"(?:,? (?:of )?{_YEAR})"
# "May" and "march" are verbs too, so a month alone needs a word before it.
_LEAD = r"(?:(?<=\bin )|(?<=\bof )|(?<=since )|(?<=during )|(?<=before )|(?<=after )|(?<=until )|(?<=from )|(?<=early )"
_LEAD += r"|(?<=late )|(?<=mid[ -])|(?<=between )|(?<=around )|(?P<last>last )|this )"
_PART = re.compile(rf"\b({'|'.join(_THIRDS)})(?: of| in)?[ -]$")
_BOUND = re.compile(r"\b(since|after|before|until)(?: the)? $")


@dataclass(frozen=True)
class Period:
    start: float
    end: float
    words: str  # As the question put it, in lower case.

    @property
    def slack(self) -> float:
        """How far outside it a thing may lie and still be what was meant."""
        return min(max((self.end - self.start) / 4, DAY), 30 * DAY)


def _months(year: int, month: int, length: int = 1) -> Days:
    first, after = (date(year + (each - 1) // 12, (each - 1) % 12 + 1, 1) for each in (month, month + length))
    return first, after


def _one(day: date) -> Days:
    return day, day + timedelta(1)


def _year(words: str, today: date) -> int:
    return int(words) if words.isdigit() else today.year - words.startswith("last")


def _latest(found: re.Match[str], today: date, days: Callable[[int], Days]) -> Days:
    """In the year that is named, or else the last time that it came round."""
    if found["year"]:
        return days(_year(found["year"], today))
    # "Last summer" is one that is over.
    edge = 1 if found.groupdict().get("last") else 0
    return next(each for back in range(3) if (each := days(today.year - back))[edge] <= today)


def _calendar(found: re.Match[str], today: date) -> Days:
    name, day = found["month"], found.groupdict().get("day")
    month = int(name) if name.isdigit() else [each[:3] for each in MONTHS].index(name[:3]) + 1
    if not 1 <= month <= 12:
        raise ValueError("no such month")
    return _latest(found, today, lambda year: _one(date(year, month, int(day))) if day else _months(year, month))


def _season(found: re.Match[str], today: date) -> Days:
    return _latest(found, today, lambda year: _months(year, _SEASONS[found["season"]], 3))


def _quarter(found: re.Match[str], today: date) -> Days:
    return _latest(found, today, lambda year: _months(year, 3 * int(found["quarter"]) - 2, 3))


def _length(found: re.Match[str]) -> float:
    amount = found["amount"] or "a"
    return (_AMOUNTS.get(amount) or int(amount)) * _LENGTHS[found["unit"]]


def _ago(found: re.Match[str], today: date) -> Days:
    """ "Two weeks ago" is rounded to the week, and "three days ago" to the day."""
    then, spread = today - timedelta(round(_length(found))), timedelta(int(_LENGTHS[found["unit"]] / 2))
    return then - spread, then + spread + timedelta(1)


def _past(found: re.Match[str], today: date) -> Days:
    return today - timedelta(round(_length(found))), today + timedelta(1)


def _near(found: re.Match[str], today: date) -> Days:
    back, unit = int(found["which"] != "this"), found["unit"]
    if unit == "year":
        return _months(today.year - back, 1, 12)
    if unit == "month":
        return _months(today.year, today.month - back)
    monday = today - timedelta(today.weekday() + 7 * back)
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(7)


def _weekday(found: re.Match[str], today: date) -> Days:
    return _one(today - timedelta((today.weekday() - WEEKDAYS.index(found["weekday"])) % 7 or 7))


_READERS: list[tuple[str, Callable[[re.Match[str], date], Days]]] = [
    (r"(?<!\d)(?P<year>20\d\d)[-/年](?P<month>[01]?\d)(?!\d)(?:[-/月](?P<day>[0-3]?\d)(?!\d)日?|月)?", _calendar),
    (rf"\b{_DAY}(?: of)? {_MONTH}{_OF_YEAR}?", _calendar),
    (rf"\b{_MONTH} (?:the )?{_DAY}{_OF_YEAR}?", _calendar),
    (rf"\b{_MONTH}{_OF_YEAR}", _calendar),
    (rf"{_LEAD}{_MONTH}{_OF_YEAR}?", _calendar),
    (rf"\b(?P<season>{'|'.join(_SEASONS)}){_OF_YEAR}", _season),
    (rf"\b(?:(?P<last>last)|this|(?:in|over|during) the) (?P<season>{'|'.join(_SEASONS)})\b{_OF_YEAR}?", _season),
    (rf"\bq(?P<quarter>[1-4]){_OF_YEAR}", _quarter),
    (rf"\b(?P<amount>{_AMOUNT}) (?P<unit>{_UNIT})s? (?:ago|back)\b", _ago),
    (rf"\b(?:past|the last|last(?= (?:{_AMOUNT}) ))(?: (?P<amount>{_AMOUNT}))? (?P<unit>{_UNIT})s?\b(?! of)", _past),
    (r"\b(?P<which>last|this|past) (?P<unit>weekend|week|month|year)\b(?! of)", _near),
    (rf"\b(?:last|on|past) (?P<weekday>{'|'.join(WEEKDAYS)})\b(?! [a-z]+s\b)", _weekday),
    (r"\b(?:yesterday|last night)\b", lambda _, today: _one(today - timedelta(1))),
    (r"(?<![a-z\d$£€#.:])(20\d\d)(?![a-z\d])年?", lambda found, _: _months(int(found[1]), 1, 12)),
]


def _read(text: str, today: date) -> tuple[Days, int, int] | None:
    for pattern, reader in _READERS:
        if found := re.search(pattern, text):
            try:
                first, after = reader(found, today)
            except (ValueError, OverflowError):  # "31 February", or a year out of range.
                continue
            start = found.start()
            if part := _PART.search(text, 0, start):
                third = (after - first) / 3
                first, after = first + third * _THIRDS[part[1]], first + third * (_THIRDS[part[1]] + 1)
                after, start = max(after, first + timedelta(1)), part.start()
            return (first, after), start, found.end()
    return None


def period(question: str, now: float) -> Period | None:
    """The period that a question names. None if it names no time, or only one that is still to come."""
    today, text = datetime.fromtimestamp(now, UTC).date(), " ".join(question.lower().split())
    for english, pattern in _IDEOGRAPHS.items():
        if (named := re.search(pattern, text)) and (meant := _period(english, today)):
            return replace(meant, words=named[0])
    found = _period(text, today)
    return found if found and found.start < found.end else None


def _period(text: str, today: date) -> Period | None:
    # "Between March and May 2023": the second date is read, and lends its year to the first.
    if span := re.search(r"\b(?:between|from) ([\w ,-]{3,25}?) (?:and|to|until) ", text):
        last = _read(f"in {text[span.end() :]}", today)
        if last and last[1] == len("in ") and (opening := _read(f"in {span[1]}", last[0][0])):
            words = text[span.start() : span.end() + last[2] - last[1]]
            return Period(midnight(opening[0][0]), midnight(last[0][1]), words)
    if not (found := _read(text, today)) or found[0][0] > today:
        return None
    (first, after), start, end = found
    if bound := _BOUND.search(text, 0, start):
        opens, closes, tomorrow = midnight(first), midnight(after), midnight(today) + DAY
        edges = {"since": (opens, tomorrow), "after": (closes, tomorrow), "before": (0, opens), "until": (0, closes)}
        return Period(*edges[bound[1]], text[bound.start() : end])
    return Period(midnight(first), midnight(after), text[start:end])
