"""Time zones, and when in a person's day a reminder comes."""

import difflib
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from skills.core.app import App
from skills.core.errors import Refusal
from skills.text.times import When

PREFERENCE = "time_zone"
MORNING = time(9)
TIMED = 1  # The second that marks a due moment's hour and minute as meant. A bare day is stored at noon, or at its end.
_OFFSET = re.compile(r"(?i)(?:utc|gmt)? ?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?")
_HOUR = re.compile(r"(?i)\b(?:(1[0-2]|0?[1-9])(?:[:.]([0-5]\d))? ?a\.?m\b|at (0\d|[6-9]):([0-5]\d)\b(?! ?p\.?m))")


def zone_named(name: str) -> tzinfo:
    if found := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    return ZoneInfo(name)


def canonical_zone(typed: str) -> str:
    """The proper name of a zone that is given by its name, its city or its offset."""
    if _OFFSET.fullmatch(typed):
        return str(zone_named(typed))
    zones = sorted(available_timezones(), key=lambda each: (each.count("/") != 1, each), reverse=True)
    names = {each.rpartition("/")[2].lower(): each for each in zones} | {each.lower(): each for each in zones}
    wanted = typed.lower().replace(" ", "_")
    if wanted in names:
        return names[wanted]
    near = difflib.get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {names[near[0]]}?" if near else "Give one like Europe/Berlin, New York or UTC+2."
    raise Refusal(f"I know no such time zone. {hint}")


def zone_of(app: App, preferences: Mapping[str, Any]) -> tzinfo:
    return zone_named(preferences.get(PREFERENCE) or app.options.time_zone)


def due_day(due_at: float) -> date:
    """The day on which something is due. It is stored as a moment of that day in UTC, wherever its owner is."""
    return datetime.fromtimestamp(due_at, UTC).date()


def stored(when: When) -> float:
    """A due moment: the day and any time on its owner's clock, as if in UTC. So it follows a change of time zone."""
    at = time(when.at.hour, when.at.minute, TIMED) if when.at else time(12)
    return datetime.combine(when.day, at, UTC).timestamp()


def due_time(due_at: float) -> time | None:
    return datetime.fromtimestamp(due_at, UTC).time().replace(second=0) if due_at % 60 == TIMED else None


def due_text(due_at: float | None) -> str | None:
    if not due_at:
        return None
    return f"{due_day(due_at)} {at:%H:%M}" if (at := due_time(due_at)) else str(due_day(due_at))


def morning(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, MORNING, zone).timestamp()


def remind_at(due_at: float, title: str, zone: tzinfo) -> float:
    """When to remind: at the time asked for, else at nine, or an hour before an earlier time in the title."""
    if asked := due_time(due_at):
        return datetime.combine(due_day(due_at), asked, zone).timestamp()
    at = morning(due_day(due_at), zone)
    if found := _HOUR.search(title):
        named = time(int(found[1] or found[3]) % 12, int(found[2] or found[4] or 0))
        at = min(at, datetime.combine(due_day(due_at), named, zone).timestamp() - 3600)
    return at


def over(due_at: float, zone: tzinfo, now: float) -> bool:
    """Whether the due day has ended in this zone."""
    return now > due_at and datetime.fromtimestamp(now, zone).date() > due_day(due_at)
