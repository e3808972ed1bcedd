"""Yields the records of a JSON file one at a time, in bounded memory, and gets past damage to the next whole one.

Event parsers such as ijson stop for good at the first bad byte or lone surrogate, and build objects several times
more slowly than the standard scanner, which this drives over a sliding window.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

from adapters.exports import limits
from adapters.exports.fields import Json
from adapters.exports.files import Text
from skills.text.strings import size

LOOKS_LIKE_JSON = re.compile(r'[\s\ufeff]*(?:\{\s*["}]|\[\s*(?:[\[{"\]]|null|\d+\s*[,\]]|\Z))')
# As JSON is copied from a chat or a page, printed by OpenCode, or put under a comment.
_FENCE = re.compile(r"[\s\ufeff]*(?:(?:```|~~~)\w*[ \t]*\n|Exporting session: \w+\s*|(?://.*\n)++)")
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,:\ufeff]*")
_OBJECT = re.compile(r'\{\s{0,200}"')
_WRAPPERS = ("conversations", "data", "items")
_CHUNK = limits.MB
_TOKEN = 16  # A fault this near the window's end may only be a token that the window cut.


@dataclass(slots=True)
class Damage:
    reason: str


class _Broken(Exception):
    pass


def unfenced(head: str) -> str:
    return head[fence.end() :] if (fence := _FENCE.match(head)) else head


class Records:
    """The elements of an array, bare or in a wrapper such as {"conversations": […]}, or else each top-level value."""

    def __init__(self, text: Text, known: Callable[[Json], bool], after: re.Pattern[str] | None = None) -> None:
        self._text = text
        self._after = after  # What stands before the JSON, in a file that is something else.
        self._known = known
        self._window = ""
        self._at = 0
        self._ended = False
        self._faults = 0

    def __iter__(self) -> Iterator[object]:
        self._peek()
        if lead := self._after.search(self._window) if self._after else _FENCE.match(self._window, self._at):
            self._at = lead.end()
        try:
            while first := self._peek():
                if first == "[":
                    yield from self._array()
                elif first == "{":
                    yield from self._object()
                else:
                    return  # Stray bytes after the end hold no record.
        except _Broken as broken:
            yield Damage(str(broken))
            yield from self._salvage()

    def _array(self) -> Iterator[object]:
        self._at += 1
        while self._peek() != "]":
            yield self._value()
        self._at += 1

    def _object(self) -> Iterator[object]:
        self._at += 1
        fields: Json = {}
        held: list[list[object]] = []
        wrapper = False
        while self._peek() != "}":
            name = str(self._value())
            if self._peek() == "[" and name in _WRAPPERS and not self._known(fields):
                elements = self._array()
                fields[name] = first = self._until_known(elements)
                held.append(first)
                if len(first) > limits.FAULTS or (first and isinstance(first[-1], dict) and self._known(first[-1])):
                    wrapper = True
                    yield from chain(held.pop(), elements)
            else:
                fields[name] = self._value()
        self._at += 1
        if wrapper or (held and not self._known(fields)):
            yield from chain.from_iterable(held)
        else:
            yield fields

    def _until_known(self, elements: Iterator[object]) -> list[object]:
        """A list under such a name may as well be the turns of one chat, which only the other fields can tell."""
        first = []
        for element in elements:
            first.append(element)
            if len(first) > limits.FAULTS or (isinstance(element, dict) and self._known(element)):
                break
        return first

    def _salvage(self) -> Iterator[object]:
        """After damage the nesting is unknown, so take every object that is recognised. Quotes in text are escaped."""
        whole = False
        while self._faults <= limits.FAULTS:
            found = _OBJECT.search(self._window, self._at)
            if not found:
                self._at = max(self._at, len(self._window) - 256)
                if not self._fill(_CHUNK):
                    return
                continue
            self._at = found.start()
            try:
                value = self._value()
            except _Broken as broken:
                if whole:
                    yield Damage(str(broken))
                whole = False
                continue
            if isinstance(value, dict) and self._known(value):
                whole = True
                yield value
        yield Damage("The file is damaged in too many places to read the rest. Download it again.")

    def _fill(self, length: int) -> bool:
        more = "" if self._ended else self._text.read(length)
        if more:
            self._window, self._at = self._window[self._at :] + more, 0
        self._ended = not more
        return bool(more)

    def _peek(self) -> str:
        while True:
            gap = _GAP.match(self._window, self._at)
            self._at = gap.end() if gap else self._at
            if self._at < len(self._window) or not self._fill(_CHUNK):
                return self._window[self._at : self._at + 1]

    def _value(self) -> object:
        if len(self._window) - self._at < _CHUNK // 4:
            self._fill(_CHUNK)
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._window, self._at)
                return value
            except json.JSONDecodeError as error:
                if error.pos < len(self._window) - _TOKEN and not error.msg.startswith("Unterminated"):
                    raise self._broken(error.pos - _TOKEN, "Its JSON is damaged. Download the export again.") from None
            except (RecursionError, ValueError):
                raise self._broken(
                    self._at + 1000, "Its JSON is nested too deeply or holds an endless number."
                ) from None
            held = len(self._window) - self._at
            if held >= limits.RECORD_CHARS:
                raise self._broken(len(self._window), f"It is over {size(limits.RECORD_CHARS)}, the limit for one.")
            if not self._fill(min(max(_CHUNK, held), limits.RECORD_CHARS - held + _TOKEN)):
                raise self._broken(len(self._window), "The file is cut off before its end. Download it again.")

    def _broken(self, resume: int, reason: str) -> _Broken:
        self._faults += 1
        self._at = min(max(self._at + 1, resume), len(self._window))
        return _Broken(reason)
