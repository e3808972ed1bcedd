"""Days and times as people say them."""

from datetime import datetime
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from skills.text.english import in_order
from skills.text.times import read_when

NOW = datetime(2026, 3, 25, 15, 0, tzinfo=ZoneInfo("Europe/London"))  # A Wednesday. The clocks go forward on Sunday.


def read(words, **options):
    when = read_when(words, NOW, **options)
    return when and f"{when.day:%m-%d}" + (f" {when.at:%H:%M}" if when.at else "")


SAID = {
    "on Sunday at 6": "03-29 18:00",
    "sunday 6": "03-29 18:00",
    "Sunday morning at 6": "03-29 06:00",
    "tomorrow": "03-26",
    "tomorow at 9": "03-26 09:00",
    "tmrw 7am": "03-26 07:00",
    "at 9": "03-25 21:00",
    "at 2": "03-26 14:00",
    "at 9am": "03-26 09:00",
    "at 7 tonight": "03-25 19:00",
    "tonight": "03-25 20:00",
    "this evening": "03-25 18:00",
    "this afternoon": "03-25 16:00",
    "first thing tomorrow": "03-26 08:00",
    "tomorrow at noon": "03-26 12:00",
    "at midnight": "03-25 23:59",
    "in 20 minutes": "03-25 15:20",
    "in forty five mins": "03-25 15:45",
    "in half an hour": "03-25 15:30",
    "an hour": "03-25 16:00",
    "in 2h 15m": "03-25 17:15",
    "in 96 hours": "03-29 16:00",
    "later": "03-25 18:00",
    "thurs at half past six": "03-26 18:30",
    "fri at quarter to eight": "03-27 19:45",
    "Friday at six thirty": "03-27 18:30",
    "next Tuesday at 06:15": "03-31 06:15",
    "sat 10.30am": "03-28 10:30",
    "at 7ish": "03-25 19:00",
    "by 5pm": "03-25 17:00",
    "on the 1st": "04-01",
    "14th": "04-14",
    "3 June at 14:00": "06-03 14:00",
    "on Nov 2 at 8 am": "11-02 08:00",
    "in two weeks": "04-08",
    "in 2 months": "05-25",
    "in a month": "04-25",
    "3 days": "03-28",
    "next week": "03-30",
    "by the end of next week": "04-05",
    "this weekend": "03-28",
    "in May": "05-01",
    "by May": "05-31",
    "at the end of the month": "03-31",
    "the day after tomorrow at 14:00": "03-27 14:00",
    "every Tuesday at 7pm": "03-31 19:00",
    "2020-01-05": "01-05",
    "2026-04-01T09:30": "04-01 09:30",
    "2026-02-30": None,
    "31 February at 6": None,
    "at 25:00": None,
    "when I get home": None,
    "someday": None,
}
TITLES = {
    "ring mum on Sunday at 6": "03-29 18:00",
    "call the vet at 4:30": "03-25 16:30",
    "check the oven in 10 minutes": "03-25 15:10",
    "book a table for 6": None,
    "look at 3 flats": None,
    "20 minutes of stretching": None,
    "buy sun cream": None,
    "plan the quiz night": None,
    "add 3/4 cup of sugar": None,
}


def test_words_that_say_when():
    assert {words: read(words) for words in SAID} == SAID


def test_a_title_is_dated_only_by_a_plain_date():
    assert {words: read(words, alone=False) for words in TITLES} == TITLES


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(in_order("at in on 0 6 13 99 9999 : pm h min years half to may 31st next today"))))
def test_any_words_give_a_time_or_none(words):
    when = read_when(" ".join(words[:6]), NOW)
    assert when is None or when.day >= NOW.date()
