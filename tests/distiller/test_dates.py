import pytest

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
    ],
)
def test_a_date_is_reckoned_from_the_day_it_was_said(text, ends):
    assert day(deadline(text, WEDNESDAY)) == ends
