"""When a commitment ends. Patterns pick out the phrases that name a day, and dateparser reckons them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any

from skills.text.english import MONTHS, WEEKDAYS

_SAME = {  # Wordings that dateparser lacks, put as ones that it knows.
    r"\ba couple of\b": "2",
    r"\ba few\b": "3",
    r"\b(within|another|next|in about|in just) (?=\w+ (day|week|month|year))": "in ",
    r"\b(\w+ (day|week|month)s?) (from now|from today|away|to go|left)\b": r"in \1",
    r"\bend of (the )?(?=week|month|year)": "this ",
    r"(?<=week)end\b|\b(la|esta) mañana|(guten|heute) morgen": "",
    r"\btonight\b": "today",
    r"\btmrw\b": "tomorrow",
    r"pasado mañana": "day after tomorrow",
    r"\b(?:a|next) week (?:on )?(\w+day)|\b(\w+day) week\b": r"\1\2 next week",
    r"\b(пятниц|сред|суббот)[ые]\b": r"\1у",
    r"(понедельник|вторник|четверг)[ау]": r"\1",
} | {
    rf"\b(at|by|for|before|until|over|this) ({feast})\b": rf"\1 {day}"
    for feast, day in {"christmas|xmas": "25 dec", "halloween": "31 oct", "new year": "1 jan"}.items()
}
_DUE = re.compile(r"\b(by|due|until|till?|before|bis|antes del?|hasta|avant|до|к)( the| on| zum| el| le)? $")
_NOT_DUE = re.compile(  # The line break stands for the phrase.
    r"(\b(last|since|every|seit|letzte.|jede.|desde|cada|los|depuis|chaque|прошл..|кажд..) |[上每]个?|[先毎]週の?)\n"
    r"|\n (last (week|month|year)|pasado|dernier|inch)\b"
)


def deadline(text: str, said_at: float, zone: tzinfo = UTC, language: str = "en") -> float | None:
    """The end, in UTC, of the due day: the one after "by", else a day before a week or month, else the latest."""
    language = language[:2] if language[:2] in ("de", "es", "fr", "ru", "zh", "ja") else "en"
    text = " ".join(text.lower().replace("’", "'").split())
    for wording, same in _SAME.items():
        text = re.sub(wording, same, text)
    days = []
    for found in list(_phrases(language).finditer(text))[:8]:
        with suppress(ValueError, OverflowError):  # "31 February", or a year out of range.
            today = datetime.fromtimestamp(said_at, zone).date()
            day, exact = _reckon(found, today, language)
            before, after = text[: found.start("month" if found["month"] else 0)], text[found.end() :]
            if (today - day).days <= 7 and not _NOT_DUE.search(f"{before}\n{after}"):
                days.append((bool(_DUE.search(before)), exact and day > today, day))
    return datetime.combine(max(days)[-1], time(23, 59, 59), UTC).timestamp() if days else None


@cache
def _phrases(language: str) -> re.Pattern[str]:
    """Made of dateparser's words. Its own search would find dates in "may", "sat" and prices."""
    from dateparser.languages.loader import default_loader  # Slow to load.

    known = [default_loader.get_locale(each).info for each in (language, "en")]
    letter = "a-z" if language in ("zh", "ja") else r"\w"

    def words(*keys: str, least: int = 1) -> str:
        found = [word for info in known for key in keys for word in (info | info["relative-type"]).get(key, ())]
        found = sorted((word.lower() for word in found if len(word.encode()) >= least), key=len, reverse=True)
        return f"(?:{'|'.join(map(re.escape, found))})"

    units = ("day", "week", "fortnight", "month", "year")
    month, near = words(*MONTHS), words("in 2 day", *(key % u for key in ("0 %s ago", "in 1 %s") for u in units))
    nth, year = r"[0-3]?\d(?:st|nd|rd|th|er|\.)?", r"(?:(?:,| de)? (?:\d{4}|next year))?"
    return re.compile(
        rf"(?<![{letter}])(?<!\d(?=\d))(?:(?P<date>(?:{nth}(?: of| de)? {month}|{month}\.? (?:the )?{nth}){year}"
        r"|(?:\d{4}年)?\d\d?月\d\d?[日号]|20\d\d-\d\d-\d\d|\d\d?[/.]\d\d?[/.]20\d\d"
        r"|(?:(?<=on |by )|(?<=due )|(?<=until ))\d\d?/\d\d?(?:/\d\d)?)"
        r"|(?:(?:next|nächste.|próximo|следующ..) |下个?|来週の?)?"
        rf"(?P<weekday>{words(*WEEKDAYS, least=5)}|(?<=on |by )(?:mon|tue|wed|thu|fri|sat))"
        r"(?: next week| prochain| que viene)?"
        r"|(?:(?<=on |by |is )|(?<=due )|(?<=until )|(?<=before ))the (?P<nth>\d\d?)(?:st|nd|rd|th)"
        r"(?: of next month|(?! (?:of|floor|grade|time|year)))"
        rf"|(?P<ahead>(?:{words('in')}|dentro de) (?:\w+ )?{words(*units)}|\d+个?{words(*units)}[后後])"
        rf"|(?P<near>{near})"
        r"|(?:in|by|until|till?|of|for|this|next|before|due|is|early|late|mid|through|im|bis|en)[ -]"
        rf"(?P<month>{month}(?!\.? \d\d?(?!\d)){year}))(?![{letter}]|(?<=\d)\d)(?!(?<=may) (?:be|not|have|take|need)\b)"
    )


def _reckon(found: re.Match[str], today: date, language: str) -> tuple[date, bool]:
    """The last day of the phrase, and whether it names just one."""
    from dateparser.date import DateDataParser

    phrase = found[found.lastgroup or 0].replace(" next year", f" {today.year + 1}").replace("号", "日")
    if found[0] == f"next {MONTHS[today.month - 1]}":
        phrase += f" {today.year + 1}"
    if found["nth"]:
        phrase = MONTHS[(today.month - 1 + (int(phrase) < today.day or "next" in found[0])) % 12]
    # A date a few days past is a deadline just missed, not one nearly a year away.
    back = 7 if found["date"] else today.day - 1 if found["month"] or found["nth"] else 0
    base = datetime.combine(today - timedelta(back), time())
    settings: Any = {"RELATIVE_BASE": base, "PREFER_DATES_FROM": "future"}
    settings["PREFER_DAY_OF_MONTH"] = "current" if found["ahead"] else "last"
    languages = ["ja" if "日" in phrase else language, "en"]  # Its Chinese lacks "4月5日".
    orders = ["YMD"] if re.search("-|月", phrase) else ["DMY", "MDY"] if language == "en" else ["DMY"]
    read = [DateDataParser(languages, settings=settings | {"DATE_ORDER": o}).get_date_data(phrase) for o in orders]
    # 3/4 is March or April. People speak of what is near, so take the first that is still to come.
    _, day, period = min((r.date_obj < base, r.date_obj.date(), r.period) for r in read if r.date_obj)
    if found["weekday"] and found[0] != phrase:  # "Next Friday" is in next week.
        return today + timedelta(7 - today.weekday() + day.weekday()), True
    if found["nth"]:
        return day.replace(day=min(int(found["nth"]), day.day)), True
    if found["ahead"] or period == "day":
        return day, True
    if period == "week":
        day += timedelta(6 - day.weekday())
    return date(day.year, 12, 31) if period == "year" else day, False
