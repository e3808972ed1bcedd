"""Days as people type them in options, and as times."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BeforeValidator

from store.records import DAY

_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")


def midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()


def end_of(day: date | None) -> float | None:
    return midnight(day) + DAY if day else None


def _day(value: Any, *, last: bool) -> Any:
    """A year or a month stands for its first day, or its last."""
    if not isinstance(value, str):
        return value
    if not (found := _DATE.fullmatch(value.strip())):
        raise ValueError("write it like 2024-03-31, 2024-03 or 2024")
    year, month = int(found[1]), int(found[2] or (12 if last else 1))
    return date(year, month, int(found[3] or (monthrange(year, month)[1] if last else 1)))


FirstDay = Annotated[date | None, BeforeValidator(lambda value: _day(value, last=False))]
LastDay = Annotated[date | None, BeforeValidator(lambda value: _day(value, last=True))]
