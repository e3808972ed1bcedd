from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from skills.text.dates import deadline
from skills.text.strings import day
from tests.distiller.conftest import WEDNESDAY


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("the report is due 30 June", "2025-06-30"),
        ("due on the 31st of January", "2026-01-31"),
        ("the defence is May 14th", "2025-05-14"),
        ("it was due 10 March", "2025-03-10"),
        ("exam on Sept 3, 2027", "2027-09-03"),
        ("hand in 4 April next year", "2026-04-04"),
        ("submit by 2025-11-02", "2025-11-02"),
        ("we land on 3/16/2025", "2025-03-16"),
        ("we land on 16/3/2025", "2025-03-16"),
        ("due 3/4", "2025-04-03"),
        ("moved from 2 April to 9 April", "2025-04-09"),
        ("our lease ends in February", "2026-02-28"),
        ("due at the end of March", "2025-03-31"),
        ("the test is on the 5th", "2025-04-05"),
        ("interview tomorrow", "2025-03-13"),
        ("interview on Friday", "2025-03-14"),
        ("interview on Wednesday", "2025-03-19"),
        ("interview next Friday", "2025-03-21"),
        ("we move in two weeks", "2025-03-26"),
        ("we fly next month", "2025-04-30"),
        ("the party is this weekend", "2025-03-16"),
        ("finish it by Christmas", "2025-12-25"),
        ("I may have to resit", None),
        ("choir every Friday", None),
        ("due 31 February", None),
        ("we have 20 marchers", None),
        ("Pay the bill for November by Friday", "2025-03-14"),
        ("this may take all night", None),
        ("call the plumber tonight", "2025-03-12"),
        ("dentist the day after tomorrow", "2025-03-14"),
        ("send the slides tmrw", "2025-03-13"),
        ("reply within 3 days", "2025-03-15"),
        ("the wedding is three weeks away", "2025-04-02"),
        ("results in a couple of days", "2025-03-14"),
        ("back in a fortnight", "2025-03-26"),
        ("the visa runs out in 6 months", "2025-09-12"),
        ("ten days from now I start", "2025-03-22"),
        ("finish by the end of the month", "2025-03-31"),
        ("taxes by end of year", "2025-12-31"),
        ("sometime next week", "2025-03-23"),
        ("the viva is Tuesday next week", "2025-03-18"),
        ("next week on Thursday I present", "2025-03-20"),
        ("the rent is due on the 20th", "2025-03-20"),
        ("we close on the 20th of next month", "2025-04-20"),
        ("get it done by Fri", "2025-03-14"),
        ("the recital is on Sat", "2025-03-15"),
        ("the baby is due in May", "2025-05-31"),
        ("we launch mid-June", "2025-06-30"),
        ("graduating in June 2027", "2027-06-30"),
        ("Friday 21 March is the hearing", "2025-03-21"),
        ("Book the 20 June flight by Friday", "2025-03-14"),
        ("Today I learned that the lease ends in June", "2025-06-30"),
        ("draft on Thursday, final on Monday", "2025-03-17"),
        ("I started last Monday and finish on Friday", "2025-03-14"),
        ("here since May, leaving on 2 April", "2025-04-02"),
        ("pay $12.50 by tomorrow", "2025-03-13"),
        ("ship v2.3.1 by Monday", "2025-03-17"),
        ("meeting at 3pm on Dec 1", "2025-12-01"),
        ("the conference is 3-5 June", "2025-06-05"),
        ("Friday's exam scares me", "2025-03-14"),
        ("we march on the capital", None),
        ("she sat in the sun", None),
        ("wait a second", None),
        ("my son is 12 and my daughter is 9", None),
        ("it costs 3.50", None),
        ("upgrade to 3.11.10", None),
        ("we won 3-1", None),
        ("I scored 7/10", None),
        ("vegan since May", None),
        ("I was born on 4 May 1990", None),
        ("we met on 3 June 2019", None),
        ("I saw her last Friday", None),
        ("it broke two weeks ago", None),
        ("we moved in March last year", None),
        ("these 2 may be wrong", None),
        ("I live on the 5th floor", None),
        ("I swim on Mondays", None),
        ("I run 3 days a week", None),
        ("cut it by 1/2 inch", None),
        ("we sat on sun loungers", None),
        ("my friend June is visiting", None),
        ("it is the 2nd time", None),
    ],
)
def test_a_date_is_reckoned_from_the_day_it_was_said(text, ends):
    assert day(deadline(text, WEDNESDAY)) == ends


@pytest.mark.parametrize(
    ("language", "text", "ends"),
    [
        ("de", "Ich muss den Bericht bis Freitag abgeben", "2025-03-14"),
        ("de", "Die Prüfung ist am 3. April", "2025-04-03"),
        ("de", "Wir ziehen in zwei Wochen um", "2025-03-26"),
        ("de", "Zahnarzt übermorgen", "2025-03-14"),
        ("de", "Abgabe bis 15.04.2025", "2025-04-15"),
        ("de", "Termin nächsten Freitag", "2025-03-21"),
        ("de", "Guten Morgen, wie geht es", None),
        ("de", "Ich wohne seit Mai hier", None),
        ("de", "Die Rechnung für November bis Freitag zahlen", "2025-03-14"),
        ("de", "Der Vertrag endet im Juni", "2025-06-30"),
        ("de", "Das ist so schön", None),
        ("es", "Tengo que entregarlo el viernes", "2025-03-14"),
        ("es", "El examen es el 5 de mayo", "2025-05-05"),
        ("es", "La cita es pasado mañana", "2025-03-14"),
        ("es", "Me mudo dentro de 3 días", "2025-03-15"),
        ("es", "Corro por la mañana", None),
        ("es", "Vivo aquí desde mayo", None),
        ("es", "Viajo la próxima semana", "2025-03-23"),
        ("es", "Me gusta el mar", None),
        ("es", "Mañana tengo dentista", "2025-03-13"),
        ("fr", "Je dois rendre le rapport avant vendredi", "2025-03-14"),
        ("fr", "L'examen est le 1er avril", "2025-04-01"),
        ("fr", "On déménage dans deux semaines", "2025-03-26"),
        ("fr", "Rendez-vous demain", "2025-03-13"),
        ("fr", "Je pars la semaine prochaine", "2025-03-23"),
        ("fr", "J'habite ici depuis mai", None),
        ("fr", "Je l'ai vu lundi dernier", None),
        ("fr", "Mon fils a sept ans", None),
        ("ru", "Сдать отчёт до пятницы", "2025-03-14"),
        ("ru", "Экзамен 5 мая", "2025-05-05"),
        ("ru", "Переезжаем через две недели", "2025-03-26"),
        ("ru", "Завтра к врачу", "2025-03-13"),
        ("ru", "Я люблю завтрак", None),
        ("ru", "Встреча в следующий вторник", "2025-03-18"),
        ("ru", "Каждую пятницу хор", None),
        ("zh", "我明天要交报告", "2025-03-13"),
        ("zh", "4月5日考试", "2025-04-05"),
        ("zh", "周五之前交作业", "2025-03-14"),
        ("zh", "下周五面试", "2025-03-21"),
        ("zh", "3天后出发", "2025-03-15"),
        ("zh", "我每周五游泳", None),
        ("ja", "明日までに提出する", "2025-03-13"),
        ("ja", "4月5日に試験があります", "2025-04-05"),
        ("ja", "金曜日までに払う", "2025-03-14"),
        ("ja", "2週間後に引っ越す", "2025-03-26"),
        ("ja", "来月帰国します", "2025-04-30"),
        ("ja", "お金がない", None),
        ("ja", "来週の金曜日に面接", "2025-03-21"),
        ("zh", "我在学python", None),
        ("zh", "明天3点开会", "2025-03-13"),
        ("de-AT", "bis morgen", "2025-03-13"),
        ("xx", "due tomorrow", "2025-03-13"),
    ],
)
def test_a_date_is_read_in_the_language_given(language, text, ends):
    assert day(deadline(text, WEDNESDAY, language=language)) == ends


@pytest.mark.parametrize(
    ("zone", "hour", "due"), [("UTC", 23, 13), ("Pacific/Auckland", 12, 14), ("America/Los_Angeles", 3, 12)]
)
def test_today_is_the_persons_own_and_the_day_ends_in_utc(zone, hour, due):
    said_at = datetime(2025, 3, 12, hour, tzinfo=UTC).timestamp()
    ends = datetime(2025, 3, due, 23, 59, 59, tzinfo=UTC).timestamp()
    assert deadline("due tomorrow", said_at, ZoneInfo(zone)) == ends


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("due in January", "2025-01-31"),
        ("due next January", "2026-01-31"),
        ("due on the 31st", "2025-01-31"),
        ("due on the 30th", "2025-02-28"),
        ("due in a month", "2025-02-28"),
    ],
)
def test_dates_said_on_the_last_day_of_a_month(text, ends):
    assert day(deadline(text, datetime(2025, 1, 31, tzinfo=UTC).timestamp())) == ends


PIECES = [
    "in",
    "by",
    "on the",
    "next",
    "may",
    "friday",
    "years",
    "0",
    "31st",
    "29 feb",
    "9999",
    "9" * 30,
    "0/0",
    "13月0日",
]


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=10).map(" ".join),
    st.integers(0, 4_000_000_000),
    st.sampled_from(["en", "de", "es", "fr", "ru", "zh", "ja", ""]),
)
def test_any_text_gives_the_end_of_a_day_or_nothing(text, said_at, language):
    ends = deadline(text, said_at, language=language)
    assert ends is None or ends % 86400 == 86399
