"""What is known of each provider, and the pieces that their parsers share."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from urllib.parse import quote

from adapters.exports.fields import moment
from skills.core.ports.share_pages import NAMES, Link, Share, Turn
from skills.share import failures
from skills.share.markdown import trimmed
from skills.text.strings import clean, count, shorten, squeeze

LARGEST = 64 * 2**20  # A page, a payload or a saved file, in bytes.
MOST_TEXT = 16_000_000  # Characters in all of its turns.
MOST_TURNS = 20_000
IMAGE = "[Image]"
UNREAD = "[Content that Hearthkeep cannot read]"
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


@dataclass(frozen=True)
class Call:
    """A request for a share's data, made from inside its page. With a form it is a POST."""

    path: str
    form: str | None = None
    # Whether its failing says anything about the share. Some routes come and go while the share stays.
    telling: bool = True


@dataclass(frozen=True)
class Layout:
    """CSS selectors for a provider's page."""

    user: str
    assistant: str
    body: str = ""  # Inside a turn, the parts that hold its content. A turn without any is read whole.

    @property
    def turns(self) -> str:
        return f"{self.user}, {self.assistant}"


@dataclass(frozen=True)
class Provider:
    key: str
    hosts: Callable[[Link], tuple[str, ...]]
    is_data: Callable[[str, Link], bool]  # Whether a response from this URL may hold the share.
    calls: Callable[[Link], tuple[Call, ...]]
    # These two give None for anything that is not a share, and raise Blocked where the provider says why there is none.
    read_data: Callable[[str], Share | None]
    layout: Layout
    read_page: Callable[[str], Share | None] = lambda page: None
    state: str | None = None  # JavaScript that gives the data as JSON, once the page has started.


def at(value: Any, *path: str | int) -> Any:
    """What lies at `path` in decoded JSON, or None. Payloads change without notice, so no shape is assumed."""
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def time_at(value: Any, *path: str | int) -> float | None:
    return moment(at(value, *path))


def decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(trimmed(part) for part in parts if part.strip())


def web_link(label: str, url: str) -> str:
    """A Markdown link, or nothing if `url` is not a web address."""
    if not url.startswith(("https://", "http://")):
        return ""
    label = re.sub(r"([\[\]\\])", r"\\\1", squeeze(label) or url.split("/")[2])
    return f"[{label}]({quote(clean(url), safe=':/?#@!$&*+,;=%~')})"


def assemble(provider: str, title: str, turns: Iterable[Turn], link: Link | None = None) -> Share | None:
    """A share with clean text and each reply in one piece, or None if nothing in it can be read."""
    kept, length, blank = [], 0, 0
    for turn in turns:
        length += len(turn.text)
        if text := trimmed(clean(turn.text)):
            kept.append(Turn(turn.role, text, turn.said_at))
        else:
            blank += turn.role == "User"
        if length > MOST_TEXT or len(kept) > MOST_TURNS:
            raise failures.too_large()
    if all(turn.text == UNREAD for turn in kept):
        return None
    merged = []
    for role, group in groupby(kept, lambda turn: turn.role):
        run = list(group)
        merged += run if role == "User" else [Turn(role, paragraphs(turn.text for turn in run), run[0].said_at)]
    title = squeeze(_INVISIBLE.sub("", clean(title))) or shorten(squeeze(kept[0].text[:400]), 60)
    warnings = [f"The share's data has {count(blank, 'prompt')} with no text, which I left out."] if blank else []
    if any(UNREAD in turn.text for turn in kept):
        warnings.append(f"Some of this {NAMES[provider]} share is of a kind that I cannot read. Its place is marked.")
    return Share(provider, shorten(title, 300), tuple(merged), link, tuple(warnings))
