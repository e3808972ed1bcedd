"""Reading JSON that has no schema: any field may be missing, null or of another type."""

import time
from datetime import UTC, datetime
from typing import Any

from skills.text.strings import checksum

Json = dict[str, Any]

_EARLIEST = 946_684_800  # The year 2000. Earlier times are placeholders, such as zero.
_YEAR = 366 * 86_400


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def word(value: object) -> str:
    """A role or a type, however it is capitalised."""
    return string(value).strip().lower()


def record(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def array(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def records(value: object) -> list[Json]:
    return [each for each in array(value) if isinstance(each, dict)]


def identifier(*values: object) -> str:
    """The first value that can serve as an id."""
    return next((str(value) for value in values if type(value) is int or (isinstance(value, str) and value)), "")


def flag(value: object) -> bool:
    return value is True or value == 1 or word(value) == "true"


def digest(*parts: object) -> str:
    """A stable id for something that came without one."""
    return checksum("\x1f".join(map(str, parts)))[:20]


def moment(*values: object) -> float | None:
    """The first believable time: epoch seconds or milliseconds, ISO text, or MongoDB's wrapping of either."""
    for value in values:
        while isinstance(value, dict):
            value = value.get("$date", value.get("$numberLong"))
        if isinstance(value, str):
            value = _parse_time(value.strip())
        if isinstance(value, int | float) and 0 < value < 1e20:
            while value > 1e11:
                value /= 1000
            if _EARLIEST <= value <= time.time() + 5 * _YEAR:
                return float(value)
    return None


def _parse_time(text: str) -> float | None:
    try:
        parsed = datetime.fromisoformat(text)
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        try:
            return float(text)
        except ValueError:
            return None


def weight(value: object) -> int:
    """The characters in all the strings of a value, which is how left-out machine text is counted."""
    total, waiting = 0, [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            total += len(each)
        elif isinstance(each, dict):
            waiting.extend(each.values())
        elif isinstance(each, list):
            waiting.extend(each)
    return total
