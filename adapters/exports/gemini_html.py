"""Gemini's activity as Takeout writes it by default: one long page with a cell for each prompt."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from adapters.exports import limits
from adapters.exports.dates import spelled_date
from adapters.exports.fields import moment
from adapters.exports.files import File
from adapters.exports.gemini import CHAT_LINK, PRODUCT, Activity, Prompt, plain
from adapters.exports.reading import Reading
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry

_OUTER = re.compile(r"""<div\s{1,99}class\s?=\s?["']?outer-cell""", re.IGNORECASE)
_CELL = re.compile(r"""<div\s{1,99}class\s?=\s?["']?(?:header|content)-cell[^<>]*>""", re.IGNORECASE)
_LINE_END = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_REPLY = re.compile(r"<(?:p|h\d|ul|ol|pre|table|blockquote)\b", re.IGNORECASE)
_ZONE = r"(?P<zone>[^\s\d+−-]{1,6})?(?P<offset>[+−-]\d{1,2})?(?::?(?P<part>\d\d))?"
_STAMP = re.compile(
    r"(?P<date>(?=.*\d{4}).{6,40}?)[\s,]+(?P<before>[^\s\d,]{2}\s?)??"
    r"(?P<hour>\d{1,2})(?:[:.]|시 )(?P<minute>\d\d?)(?:(?:[:.]|분 )(?P<second>\d\d?)초?|(?= ?[ap]m| [A-Z]{3}))"
    rf"\s?(?P<after>[ap]\.?\s?m\.?)?\s?{_ZONE}",
    re.IGNORECASE,
)
_ZONE_FIRST = re.compile(r"(.*) ((?:GMT|UTC)[+−-][\d:]{1,5}) (.+)")  # As Chinese dates have it.
_LINK = re.compile(r"<a\b[^<>]*>[^<>]*")
_ATTACHED = re.compile(r"\s*(?:-(?:\s|&nbsp;|&emsp;)*<a\b|<img\b|Attached \d+ files?\b)")
_ZONES = {
    -8: "PST", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT", -3: "BRT", 1: "BST CET MEZ SEČ",
    2: "CEST MESZ SELČ EET", 3: "EEST MSK", 5.5: "IST", 8: "SGT HKT", 9: "JST KST", 10: "AEST", 11: "AEDT",
}  # fmt: skip


def matches(file: File, head: str) -> bool:
    # The first cell comes after more style sheet than the head holds, but the style sheet names it too.
    return head.lstrip().startswith("<") and ("outer-cell" in head or ("mdl-" in head and len(head) > 60_000))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    activity = reading.gatherer(Activity)
    for record in _records(file):
        _, header, body, *rest = (*_CELL.split(record), "", "")
        if not PRODUCT.search(header + _LINK.sub("", "".join(rest))):
            activity.other_products = True
        elif prompt := _prompt(body, CHAT_LINK.findall("".join(rest))):
            activity.prompts.append(prompt)
    yield from ()


def _records(file: File) -> Iterator[str]:
    rest, begun = "", False
    with file.stream() as text:
        while chunk := text.read(limits.MB):
            *whole, rest = _OUTER.split(rest + chunk)
            yield from whole if begun else whole[1:]
            begun = begun or bool(whole)
            if len(rest) > limits.DOCUMENT_CHARS:
                raise Refusal("It is not laid out as Takeout writes it. Export My Activity again, as JSON.")
    if begun:
        yield rest


def _prompt(body: str, chats: list[str]) -> Prompt | None:
    """The reply follows the last timestamp before it: a prompt may hold timestamps of its own."""
    reply = _REPLY.search(body)
    cut = reply.start() if reply else len(body)
    lines = _LINE_END.split(body[:cut])
    for index in range(len(lines) - 1, 0, -1):
        line = " ".join(plain(lines[index]).split()) if len(lines[index]) < 300 else ""
        if stamp := _STAMP.fullmatch(_ZONE_FIRST.sub(r"\1 \3 \2", line)):
            typed = "<br>".join(line for line in lines[:index] if not _ATTACHED.match(line))
            return Prompt(plain(typed), plain("<br>".join(lines[index + 1 :]) + body[cut:]), _time(stamp), chats)
    return Prompt(plain(body[:cut]), plain(body[cut:]), None, chats) if body.strip() else None


def _time(stamp: re.Match[str]) -> float | None:
    date = _date(stamp["date"], american=stamp["after"] in ("AM", "PM"))
    if date is None:
        return None
    hour = int(stamp["hour"])
    half = (stamp["after"] or stamp["before"] or "").strip().lower()
    if half.startswith(("a", "p")) or half in ("上午", "下午", "午前", "午後", "오전", "오후"):
        hour = hour % 12 + (12 if half.startswith("p") or half in ("下午", "午後", "오후") else 0)
    offset = next((hours for hours, names in _ZONES.items() if stamp["zone"] in names.split()), 0.0)
    if stamp["offset"]:
        offset = (int(stamp["offset"][1:]) + int(stamp["part"] or 0) / 60) * (1 if stamp["offset"][0] == "+" else -1)
    passed = timedelta(hours=hour - offset, minutes=int(stamp["minute"]), seconds=int(stamp["second"] or 0))
    return moment(date.timestamp() + passed.total_seconds())


def _date(text: str, american: bool) -> datetime | None:
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    if len(numbers) == 3:
        first, second, third = numbers
        year, month, day = numbers if first > 31 else (third, first, second) if american else (third, second, first)
        try:
            return datetime(year, month, day, tzinfo=UTC)
        except (ValueError, OverflowError):
            return None
    return spelled_date(text)
