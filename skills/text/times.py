"""When someone wants a reminder: a day as skills.text.dates reads it, and the time of day."""

import difflib
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from skills.text.dates import deadline
from skills.text.english import MONTHS, NUMBERS, WEEKDAYS

LATER = timedelta(hours=3)
_WORDS = {word: str(number) for number, word in enumerate(NUMBERS, 1)}
_WORDS |= {"fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50"}
_SHORT = {"tues": "tuesday", "weds": "wednesday", "thur": "thursday", "thurs": "thursday", "tmr": "tomorrow"}
_SHORT |= {name[:3]: name for name in WEEKDAYS} | {"2moro": "tomorrow", "tonite": "tonight"}
_SAME = {
    r"\b([2-5])0[ -]5\b": r"\g<1>5",
    r"\bhalf an hour\b": "30 min",
    r"\b(a )?quarter of an hour\b": "15 min",
    r"\ban hour and a half\b": "90 min",
    r"\b(a )?couple( of)?(?= min| hour)": "2",
    r"\ba few(?= min| hour)": "3",
    r"\ban?(?= minute| hour)": "1",
    r"\b(at )?half (past )?(\d\d?)\b": r"at \3:30",
    r"\b(at )?(a )?quarter past (\d\d?)\b": r"at \3:15",
    r"\b(at )?(\d\d?) (30|15|45)(?= ?[ap]m|$)": r"at \2:\3",
    r"\b(at )?(\d\d?) o'?clock": r"at \2",
    r"\b(at )?(12 )?(noon|midday)\b": "at 12pm",
    r"\b(at )?midnight\b": "at 23:59",
    r"\blast day of\b": "end of",
}
_PARTS = {"first thing": 8, "morning": 9, "after lunch": 14, "lunch": 12, "afternoon": 15, "after work": 18}
_PARTS |= {"evening": 18, "tonight": 20, "night": 20, "bedtime": 22}
_PART = re.compile(rf"\b({'|'.join(_PARTS)})(?:time)?\b")
_AHEAD = re.compile(
    r"(?:\bin |^|^for )(?:about )?(?=\d{1,4}(?:\.\d)? ?[hm])(?:(\d{1,3}(?:\.\d)?) ?(?:hours?|hrs?|h)(?![a-z]))?"
    r"(?: and)? ?(?:(\d{1,4}) ?(?:minutes?|mins?|m)\b)?"
)
_PAST_OR_TO = re.compile(r"\b(?:at )?(?:a )?(quarter|5|10|20|25) (past|to) (1[0-2]|[1-9])(?!\d)")
_CLOCK = re.compile(
    r"(?:\bat |@ ?|\b(?:by|around|before) (?=[\d:.]+$)|(?<![\w:./-])(?=\d\d?(?::\d\d|(?:\.\d\d)? ?[ap]\.?m\b)))"
    r"(\d\d?)(?:[:.](\d\d))?(?::00)?(?: ?([ap])\.?m\b|ish\b|(?![\w/%:-]))"
)
_DEADLINE = re.compile(rf"\b(by|before|end|{'|'.join(WEEKDAYS)})\b|\d(?!\d{{3}})(?<!\d{{4}})|\bin \w+ month")


class When(NamedTuple):
    day: date
    at: time | None = None
    counted: bool = False  # It was counted from now, so it is the same moment in any time zone.


def read_when(text: str, now: datetime, *, alone: bool = True) -> When | None:
    """`now` is in the speaker's zone. Unless the words stand `alone`, as in a title, only plain dates count."""
    text = _plain(text, alone)
    if ahead := _ahead(text, alone):
        then = (now.astimezone(UTC) + ahead).astimezone(now.tzinfo)
        return When(then.date(), then.time(), counted=True)
    clock = _CLOCK.search(text)
    rest = f"{text[: clock.start()]} {text[clock.end() :]}".strip() if clock else text
    part = _PART.search(rest)
    try:
        hours = _hours(clock, part and _PARTS[part[1]]) if clock else [time(_PARTS[part[1]])] if part else []
        day = _day(rest, now, alone)
    except ValueError:  # "25:00", or "2026-02-30".
        return None
    if not day and alone and re.search(rf"\d|\b({'|'.join(MONTHS)})\b", rest):
        return None  # It names a day that cannot be read, and today would be a guess.
    if not day and not (hours and (alone or (clock and (clock[2] or clock[3])))):
        return None
    if not hours:
        return When(day) if day else None
    if day and day != now.date():
        return When(day, hours[0])
    if coming := sorted(each for each in hours if each > now.time()):
        return When(now.date(), hours[0] if day and hours[0] in coming else coming[0])
    if part and not clock and (day or "this" in rest):  # "Tonight", said at ten.
        return read_when("in 1 hour", now)
    return When(day or now.date() + timedelta(1), hours[0])


def _plain(text: str, alone: bool) -> str:
    def word(found: re.Match[str]) -> str:
        said = found[0]
        if alone and len(said) > 4:
            said = next(iter(difflib.get_close_matches(said, (*WEEKDAYS, "today", "tomorrow"), 1, 0.8)), said)
        return (_WORDS | _SHORT if alone else _WORDS).get(said, said)

    def to_the_hour(found: re.Match[str]) -> str:
        hour, minutes = int(found[3]), 15 if found[1] == "quarter" else int(found[1])
        return f"at {hour}:{minutes:02}" if found[2] == "past" else f"at {hour - 1 or 12}:{60 - minutes}"

    text = re.sub(r"(?<=\d)t(?=\d)", " ", " ".join(text.lower().replace("’", "'").split()))
    text = re.sub(r"\w+", word, text)
    for wording, same in _SAME.items():
        text = re.sub(wording, same, text)
    if alone:
        text = re.sub(r"^in (\d+)$", r"in \1 min", re.sub(r"\b(every|each) (day\b)?", "", text))
        text = re.sub(r"(?:^|(?<=day )|(?<=tomorrow )|(?<=tonight ))(\d\d?(?:ish)?)$", r"at \1", text)
    return _PAST_OR_TO.sub(to_the_hour, text) if alone or " at " in text else text


def _ahead(text: str, alone: bool) -> timedelta | None:
    if alone and text in ("later", "later on", "later today"):
        return LATER
    found = _AHEAD.search(text if alone else f" {text}")
    return timedelta(hours=float(found[1] or 0), minutes=int(found[2] or 0)) if found else None


def _hours(clock: re.Match[str], part: int | None) -> list[time]:
    """What a time on the clock can mean, the likelier first. "At 6" is in the evening, and "at 9" in the morning."""
    hour, minute = int(clock[1]), int(clock[2] or 0)
    if hour > 12 or (clock[1].startswith("0") and not clock[3]):
        return [time(hour, minute)]
    early, late = time(hour % 12, minute), time(hour % 12 + 12, minute)
    if clock[3] or part:
        return [late if (clock[3] == "p" if clock[3] else (part or 0) >= 12) else early]
    return [late] if hour == 12 else [late, early] if hour < 8 else [early, late]


def _day(text: str, now: datetime, alone: bool) -> date | None:
    if found := re.search(r"\b\d{4}-\d\d-\d\d\b", text):
        return date.fromisoformat(found[0])
    # Some dates count only after a word such as "by", or "3/4" would be one in every recipe.
    led = re.sub(r"^(?:on|for|until|till|to|by) |^(?=\d\d?(?:st|nd|rd|th)$)", lambda it: "" if it[0] else "the ", text)
    for wording in (text, f"by {led}", f"in {led}") if alone else (text,):
        with suppress(OverflowError):
            if ends := deadline(wording, now.timestamp(), now.tzinfo or UTC):
                day = datetime.fromtimestamp(ends, UTC).date()
                if day >= now.date():
                    return day if not alone or _DEADLINE.search(text) else _start(text, day, now.date())
    return None


def _start(text: str, last: date, today: date) -> date:
    """A reminder for "next week" or "in March" comes as that begins. On its last day it would be too late."""
    first = last
    if "weekend" in text:
        first = last - timedelta(1)
    elif "next week" in text:
        first = last - timedelta(6)
    elif re.search(rf"next month|\b({'|'.join(MONTHS)})\b", text):
        first = last.replace(day=1)
    elif "next year" in text:
        first = last.replace(month=1, day=1)
    return first if first > today else last
