from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.recall.days import midnight
from skills.recall.periods import period
from skills.text.strings import day
from store.records import DAY

TODAY = midnight(date(2024, 6, 12))  # A Wednesday.


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("what did I decide about hiring in early 2023?", "2023-01-01", "2023-05-01"),
        ("in 2022", "2022-01-01", "2022-12-31"),
        ("late last year", "2023-09-01", "2023-12-31"),
        ("in March", "2024-03-01", "2024-03-31"),
        ("in December", "2023-12-01", "2023-12-31"),
        ("last June", "2023-06-01", "2023-06-30"),
        ("Sept 2021", "2021-09-01", "2021-09-30"),
        ("on 5th of May", "2024-05-05", "2024-05-05"),
        ("February 29, 2020", "2020-02-29", "2020-02-29"),
        ("2023-04-17", "2023-04-17", "2023-04-17"),
        ("last summer", "2023-06-01", "2023-08-31"),
        ("last winter", "2023-12-01", "2024-02-29"),
        ("Q4 2023", "2023-10-01", "2023-12-31"),
        ("yesterday", "2024-06-11", "2024-06-11"),
        ("last Saturday", "2024-06-08", "2024-06-08"),
        ("last weekend", "2024-06-08", "2024-06-09"),
        ("last week", "2024-06-03", "2024-06-09"),
        ("last month", "2024-05-01", "2024-05-31"),
        ("three days ago", "2024-06-09", "2024-06-09"),
        ("2 weeks ago", "2024-05-26", "2024-06-01"),
        ("in the past two weeks", "2024-05-29", "2024-06-12"),
        ("since April", "2024-04-01", "2024-06-12"),
        ("before 2023", "1970-01-01", "2022-12-31"),
        ("between March and May 2023", "2023-03-01", "2023-05-31"),
        ("from November to February", "2023-11-01", "2024-02-29"),
        ("我2023年3月说了什么", "2023-03-01", "2023-03-31"),
        ("先月の旅行", "2024-05-01", "2024-05-31"),
    ],
)
def test_a_time_is_read_as_a_stretch_of_days(words, first, last):
    found = period(words, TODAY)
    assert (day(found.start), day(found.end - DAY)) == (first, last)


@pytest.mark.parametrize(
    "words",
    [
        "may I march on?",
        "how many days ago was it?",
        "the rent is $2000",
        "Cyberpunk 2077",
        "my RTX2020",
        "what do I do on Saturday mornings?",
        "the last week of the course",
        "31 February",
    ],
)
def test_what_only_looks_like_a_time_is_not_one(words):
    assert period(words, TODAY) is None


WORDS = "in early last past the since between and to from of ago 0 29 31 999 2024 2099 2023-13 feb may year winter q1"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7), st.dates(date(1970, 1, 1), date(9999, 12, 31)))
def test_any_words_give_no_period_or_one_that_runs_forwards(words, today):
    found = period(" ".join(words), midnight(today))
    assert found is None or (found.start < found.end and found.words in " ".join(words))
