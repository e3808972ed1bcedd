"""ChatGPT's "Manage memories" list, copied from its dialog or saved as JSON or CSV. Nothing marks an entry as one.

Each form is rewritten as lines with a label, which the reader of pasted lists then takes like any other.
"""

import csv
import io
import json
import re
from collections import Counter
from contextlib import suppress
from itertools import chain, takewhile
from statistics import median

from adapters.exports import limits
from adapters.exports.dates import written_date
from adapters.exports.fields import Json, array, moment, record, string
from adapters.exports.listing import ABOUT_THEM, STATUS, TALK
from adapters.exports.outline import BULLET, RULE, heading_of
from skills.text.language import ENGLISH, language_of
from skills.text.strings import day, squeeze

OF_MEMORY = re.compile(
    r"m[eé]m[oó]r|remember|erinnerung|souvenir|recuerdo|ricordi|herinnering|geheugen|minne|pami[eę]|памят|воспомин"
    r"|记忆|記憶|メモリ|메모리|기억",
    re.IGNORECASE,
)
_BUTTON = re.compile(
    r"(?:(?:saved|search|manage|delete(?: all)?|clear(?: \w+['’]s)?) )?memor(?:y|ies)(?: (?:is )?full)?"
    r"|learn more|delete(?: all)?|manage|close|cancel|forget|\d+ ?% full|(?:saved|updated) (?:on )?.{0,12}\d[\d ,]*",
    re.IGNORECASE,
)
_FULL_STOP = re.compile(r"[.!。！।؟][\"'”’»)）」]*\Z")
_MYSELF = re.compile(r"(?:I|[Mm]y|[Ww]e|[Ii]ch|[Mm]eine?|[Jj]e|Yo|Ik|Io|Eu|Я)\b|[Jj]['’]|我|私|僕")
_NO_NAME = re.compile(r"The|This|That|These|There|It|An?|In|On|If|What|How|Do|Buy|Line|Step|Item")
_TEXT_FIELD = re.compile(r"(?:saved )?memor(?:y|ies)(?:[ _](?:text|content))?|entry|content|text|fact", re.IGNORECASE)
_OTHER_FIELD = re.compile(r"date|kind|category|confidence|destination|reason", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"(?:\w+_)?id|(?:created|updated|saved|last)\w*|date|time\w*|status|labels", re.IGNORECASE)
_SIZE = re.compile(r"\d|[!-~]+(?: \||\Z)")  # A computer's memory is a column too, of numbers or single words.
_JSON_START = re.compile(r'^(?=\{\s*"|\[\s*[{"])', re.MULTILINE)
_USUAL_LENGTH = 400


class Sentences:
    """A text seen as an entry on each line, between the labels of a dialog."""

    def __init__(self, text: str) -> None:
        self._lines = _unwrapped(text)
        filled = {number: line for number, line in enumerate(self._lines) if line and not RULE.fullmatch(line)}
        self._headings = sum(heading_of(line) is not None for line in filled.values())
        self._bullets = sum(bool(BULLET.match(line)) for line in filled.values())
        said = {
            number: line
            for number, line in filled.items()
            if not (BULLET.match(line) or TALK.match(line) or STATUS.match(line) or line.startswith("```"))
            and heading_of(line) is None
        }
        self._labels = _labels(said)
        self._entries = {n: line for n, line in said.items() if n not in self._labels and not line.endswith("?")}
        self._in_dialog = any(OF_MEMORY.search(filled[number]) for number in self._labels) and len(self._labels) > 1

    def are_memories(self, *, named: bool = False, fewest: int = 3, any_language: bool = False) -> bool:
        """A list that is `named` as one needs little else. Another must not read like a letter, a diary or a story."""
        entries = list(self._entries.values())
        if len(entries) < 2 or self._headings > 1 or self._bullets > len(entries):
            return False
        if 3 * sum(bool(_MYSELF.match(each)) for each in entries) > len(entries):
            return False
        sentences = 2 * sum(bool(_FULL_STOP.search(each)) for each in entries) > len(entries)
        words = Counter(found[0] for each in entries if (found := re.match(r"[^\W\d]+", each)) and each[0].isupper())
        name = max((word for word in words if not _NO_NAME.fullmatch(word)), key=words.__getitem__, default="")
        alike = sum(bool(ABOUT_THEM.fullmatch(each) or (words[name] > 1 and each.startswith(name))) for each in entries)
        if named or self._in_dialog:
            return sentences or (named and all(" " in each for each in entries)) or 2 * alike > len(entries)
        if len(entries) < fewest or not sentences or median(map(len, entries)) > _USUAL_LENGTH:
            return False
        return 2 * alike > len(entries) or (any_language and language_of([" ".join(entries)]) != ENGLISH)

    def labelled(self) -> str:
        lines, introduced = [], False
        for number, line in enumerate(self._lines):
            if number in self._entries:
                lines.append(f"[unknown] {line}")
                introduced = line.endswith(":")
            elif number not in self._labels:
                lines.append(f"  {line}" if introduced and BULLET.match(line) else line)
        return "\n".join(lines)


def _unwrapped(text: str) -> list[str]:
    lines: list[list[str]] = []
    for line in map(str.strip, text.split("\n")):
        if line[:1].islower() and lines and len(lines[-1][-1]) > 40 and not _FULL_STOP.search(lines[-1][-1]):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(pieces) for pieces in lines]


def _labels(lines: dict[int, str]) -> set[int]:
    """In any language, a dialog's own words stand above and below its list, or beside every entry."""
    stops = {number for number, line in lines.items() if _FULL_STOP.search(line)}
    times, openings = Counter(lines.values()), Counter(line.split()[0] for line in lines.values())

    def is_short(number: int) -> bool:
        line = lines[number]
        bare = len(stops) > 1 and number not in stops and not line.endswith(":") and not ABOUT_THEM.fullmatch(line)
        return bare and len(line.split()) <= 5 and len(line) <= 40

    def explains(number: int, below_label: bool) -> bool:
        line = lines[number]
        if line.endswith("Learn more") or (line.startswith("ChatGPT") and not line.startswith("ChatGPT should")):
            return True
        like_an_entry = ABOUT_THEM.fullmatch(line) or openings[line.split()[0]] > 1
        return bool(OF_MEMORY.search(line)) and not like_an_entry and (below_label or number not in stops)

    labels = {n for n, line in lines.items() if _BUTTON.fullmatch(line) or (times[line] > 1 and is_short(n))}
    for number in lines:
        if not (number in labels or is_short(number) or explains(number, number - 1 in labels)):
            break
        labels.add(number)
    labels.update(takewhile(lambda number: number in labels or is_short(number), reversed(lines)))
    return labels


def are_columns(names: list[str]) -> bool:
    """Of a table of memories, and not of any other table in a note."""
    text = next(filter(_TEXT_FIELD.fullmatch, names), "")
    return bool(text and (OF_MEMORY.search(text) or len(list(filter(_OTHER_FIELD.match, names))) > 1))


def row(fields: Json) -> str:
    values = {name: squeeze(str(value)) for name, value in fields.items() if isinstance(value, str | float)}
    text = next((value for name, value in values.items() if _TEXT_FIELD.fullmatch(name)), "")
    named = ((_OTHER_FIELD.match(name), value) for name, value in values.items())
    times = [value for name, value in fields.items() if re.match("(?i)updated|created|saved(?! memor)", name)]
    saved = day(moment(*times, *(written_date(string(each)) for each in times)))
    return f"[{saved or 'unknown'}] {text}" + "".join(f" | {name[0]}: {value}" for name, value in named if name)


def from_json(text: str, named: bool) -> str | None:
    """The text with a line for each memory in place of its JSON, if that is a list of them."""
    if found := _JSON_START.search(text):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, found.start())
            lists = [("", value), *record(value).items()]
            if _is_memory(value, named) and not any(array(each) for _, each in lists):  # One on each line.
                lists, end = [("", list(map(json.loads, text[found.start() :].strip("`\n ").split("\n"))))], len(text)
            for name, items in ((name, array(each)) for name, each in lists):
                rows = [{"text": each} if isinstance(each, str) else record(each) for each in items]
                if rows and _is_memory(items[0], named or bool(OF_MEMORY.search(name))):
                    return "\n".join([text[: found.start()], *map(row, rows), text[end:]])
    return None


def from_table(text: str, named: bool) -> str:
    """A line for each row of a spreadsheet's file, if that holds memories. A title may stand above its columns."""
    csv.field_size_limit(limits.RECORD_CHARS)
    lines = [line for line in io.StringIO(text.lstrip("\ufeff")) if not line.startswith("```")]
    headers = (
        (sum(map(bool, names)), -number, delimiter, names)
        for number, line in enumerate(lines[:8])
        for delimiter in ",;\t|"
        if are_columns(names := [name.strip('" \n') for name in line.split(delimiter)])
        or (named and _is_memory(dict.fromkeys(names), named))
    )
    if header := max(headers, default=None):
        _, number, delimiter, names = header
        rows = csv.reader(lines[1 - number :], delimiter=delimiter, skipinitialspace=True)
        last = len(names) - 1  # In that column, a delimiter is part of the sentence.
        cells = ([*each[:last], f"{delimiter} ".join(filter(None, each[last:]))] for each in rows if any(each))
        found = [row(dict(zip(names, each, strict=False))) for each in cells]
        sizes = sum(bool(_SIZE.match(each.partition("] ")[2])) for each in found)
        return "\n".join(found) if 2 * sizes <= len(found) else ""
    bare = list(csv.reader(lines)) if named else []
    return "\n".join(chain(*bare)) if all(len(each) < 2 for each in bare) else ""


def _is_memory(item: object, named: bool) -> bool:
    names = list(record(item))
    if are_columns(names) or (named and isinstance(item, str)):
        return True
    if not any(map(_TEXT_FIELD.fullmatch, names)) or {"role", "author", "sender"} & set(names):
        return False
    return named or ("content" in names and all(each == "content" or _BOOKKEEPING.fullmatch(each) for each in names))
