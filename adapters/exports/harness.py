"""Tells what a person typed to an agent from what its harness filed under the same role.

What a harness is known to add is dropped. New wrappers keep appearing, so whatever else looks like one is set apart:
it is kept as pasted text, since a person may have written it, but never counts as said. So is the prose around it,
which a harness may have written too, unless someone speaks of themselves in it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from adapters.exports.spans import without_spans
from skills.text.english import ME
from skills.text.strings import clean

_NEVER = re.compile(r"(?!)")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,2000})?/?>|^ {0,3}```", re.MULTILINE)
_HTML = re.compile(
    r"a|b|i|p|u|h[1-6]|html|head|body|div|span|script|style|link|meta|ul|ol|li|table|tr|td|th|form|input|button|label"
    r"|select|img|br|svg|pre|code|em|strong|nav|header|footer|main|section|article|template|iframe|video"
)
_BANNER = re.compile(
    r"<[\w:.-]+(?:\s[^<>]{0,2000})?/?>[ \t]*\n"  # A wrapper that is empty, or was cut off.
    r"|<[A-Za-z]+[-_][\w-]+(?:\s[^<>]{0,2000})?>\w"
    r"|\[[^\[\]\n]{0,80}\b(?i:system|automat|schedul|cron|heartbeat|notif|reminder|hook|sub-?agent|background|harness)"
    r"[^\[\]\n]{0,200}\](?!\()"
    r"|\[[A-Za-z][^\[\]\n]{0,200} [^\[\]\n]{1,200}\]:?[ \t]*\n"
    r"|(?:[A-Z]{2,20} ){2,8}[A-Z]{2,20}:[ \t]*\n"
)
_SIGNATURE = re.compile(r"^(?:<!-- ?[A-Z]+_[A-Z_]+ ?-->|<<<[A-Z_]{3,}.*>>>)[ \t]*$", re.MULTILINE)
_FRAMING = re.compile(r"\b(?:above|below|following|the user)\b", re.IGNORECASE)


class Words(NamedTuple):
    typed: str = ""
    doubtful: str = ""


@dataclass(frozen=True, slots=True)
class Harness:
    spans: tuple[str, ...] = ()  # The tags in which it adds text to a message.
    machine: re.Pattern[str] = _NEVER  # How a block begins that is wholly its own.
    notes: re.Pattern[str] = _NEVER  # What else it puts around the typed words.
    quoting: re.Pattern[str] = _NEVER  # How a block begins that hands the model's own text back to it.
    around: str = ""  # The tag that it puts around the typed words. Where that is present, the rest is its own.
    ending: str = ""  # The line after which all is its own.

    def sort(self, blocks: Iterable[str]) -> Words:
        whole = "\n\n".join(blocks := list(map(clean, blocks)))  # The patterns know only Unix line ends.
        if self.around and f"<{self.around}>" in whole:
            # An attached file, which comes first, may hold the tag too.
            blocks = [
                without_spans(whole, *self.spans).rpartition(f"<{self.around}>")[2].partition(f"</{self.around}>")[0]
            ]
        elif self.ending and self.ending in whole:
            blocks = [whole.partition(self.ending)[0]]
        typed: list[str] = []
        doubtful: list[str] = []
        for block in blocks:
            text = self.notes.sub("", without_spans(block, *self.spans)).strip()
            if self.machine.match(text):
                continue
            rest, wrapped = _unwrapped(text)
            banner = _BANNER.match(rest) and not (rest[0] == "<" and _HTML.fullmatch(re.split(r"[\s/>]", rest[1:])[0]))
            if self.machine.match(rest):
                continue
            if banner or self.quoting.match(rest) or _SIGNATURE.search(rest) or (wrapped and not _is_personal(rest)):
                doubtful.append(text)
            else:
                typed.append(rest)
                doubtful += wrapped
        return Words("\n\n".join(filter(None, typed)), "\n\n".join(doubtful))


def _is_personal(prose: str) -> bool:
    words = re.findall(r"[\w./-]*\w", prose.lower())
    return not (ME - {"id", "ill"}).isdisjoint(words) and not _FRAMING.search(prose)


def _unwrapped(text: str) -> tuple[str, list[str]]:
    """The text less its wrappers, and those. Tags in code, in HTML and most in mid-sentence were typed."""
    if "<" not in text:
        return text, []
    tags = list(_TAG.finditer(text))
    # A wrapper may hold code, and tags of its own name.
    ends: dict[int, int] = {}
    waiting: dict[str, list[int]] = {}
    for tag in tags:
        if tag[1] and waiting.get(tag[2]):
            ends[waiting[tag[2]].pop()] = tag.end()
        elif tag[2] and not tag[1]:
            waiting.setdefault(tag[2], []).append(tag.start())
    kept, wrapped, at, fenced = [], [], 0, False
    for tag in tags:
        start, name = tag.start(), tag[2]
        if start < at:
            continue
        if name is None:
            fenced = not fenced
        elif not (tag[1] or fenced or _HTML.fullmatch(name)):
            before, compound = text[max(at, start - 8) : start].rpartition("\n")[2], "-" in name or "_" in name
            if start in ends:  # No element of a web page has an underscore in its name.
                named = compound and (ends[start] == len(text) or ("_" in name and not before.endswith("`")))
                wraps = named or not before.strip()
            else:  # It was cut off, or stands for all that follows.
                wraps = compound and not before and text[tag.end() : tag.end() + 1] in ("\n", "")
            if wraps:
                kept.append(text[at:start])
                wrapped.append(text[start : (at := ends.get(start, len(text)))])
    return "".join([*kept, text[at:]]).strip(), wrapped
