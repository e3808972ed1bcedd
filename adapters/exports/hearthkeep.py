"""Hearthkeep's own JSONL export. The file may have been changed by anyone, so every field is read with care."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from adapters.exports.fields import Json, array, flag, moment, record, records, string, word
from adapters.exports.reading import Reading
from adapters.exports.transcript import label, safe_key
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry, Found, Outcome, Remark, Skipped
from skills.core.ports.saved import MARK, VERSION, Distilled, Saved, SavedMemory, SavedQuote, SavedSettings, SavedTask
from skills.text.strings import clean
from store.records import (
    Author,
    Change,
    Comment,
    Conversation,
    Destination,
    Durability,
    Form,
    Kind,
    Memory,
    Message,
    Sensitivity,
    Status,
    TaskStatus,
)

E = TypeVar("E", bound=StrEnum)
LONGEST_TEXT = 10_000  # Of a memory, a task or a comment: several times what the bot itself lets in.
_LATEST = 253_402_214_400  # The end of the year 9999, after which a time has no date.
_SOURCE = re.compile(r"[\w.-]{1,40}", re.ASCII)
_URL = re.compile(r"https?://[!-~]{1,2000}")
_DIGEST = re.compile("[0-9a-f]{32}")


def _text(value: object) -> str:
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise ValueError
    return clean(value)


def _words(value: object) -> str:
    if not (text := _text(value)).strip():
        raise ValueError
    return text


def _number(value: Any, most: float) -> float:
    """Other programs write 3 as 3.0 or as "3"."""
    if isinstance(value, bool) or not 0 <= float(value) <= most:
        raise ValueError
    return float(value)


def _time(value: Any) -> float | None:
    return None if value is None else moment(value) or _number(value, _LATEST)


def _id(value: Any) -> int | None:
    return None if value is None else int(_number(value, 2**53)) or None


def _choice(choices: type[E], value: object) -> E:
    return choices(word(value))


_FIELDS: dict[str, Callable[[Any], Any]] = {
    "text": _words,
    "kind": partial(_choice, Kind),
    "destination": partial(_choice, Destination),
    "confidence": lambda value: _number(value, 1),
    "status": partial(_choice, Status),
    "reason": _text,
    "project": lambda value: label(string(value)) or None,
    "durability": partial(_choice, Durability),
    "sensitivity": partial(_choice, Sensitivity),
    "superseded_by": _id,
    **dict.fromkeys(("subject", "topic"), lambda value: None if value is None else label(string(value))),
    **dict.fromkeys(("expires_at", "said_at", "ended_at"), _time),
    **dict.fromkeys(("inferred", "high_impact", "grants_power", "ask_first", "pinned"), flag),
}


def _fields(item: Json) -> Json:
    """Also for a line of history, whose values an undo would put back into the memory."""
    return {name: _FIELDS[name](value) for name, value in item.items() if name in _FIELDS}


def _memory(item: Json) -> SavedMemory:
    memory = Memory(**_fields(item), id=_id(item.get("id")) or 0)
    quotes = [
        SavedQuote(
            string(each.get("source")),
            safe_key(string(each.get("conversation"))),
            safe_key(string(each.get("message"))),
            _id(each.get("start")) or 0,
            _text(each.get("quote")),
        )
        for each in records(item.get("evidence"))
    ]
    history = [
        Change(
            0,
            memory.id,
            label(string(each.get("batch"))),
            _time(each.get("at")) or 0,
            label(string(each.get("by"))),
            label(string(each.get("action"))),
            _fields(record(each.get("before"))),
            _fields(record(each.get("after"))),
        )
        for each in records(item.get("history"))
    ]
    return SavedMemory(memory, quotes, list(filter(None, map(_id, array(item.get("contradicts"))))), history)


def _task(item: Json) -> SavedTask:
    comments = [
        Comment(_time(each.get("at")) or 0, label(string(each.get("by"))), _text(each.get("text")))
        for each in records(item.get("comments"))
    ]
    dates = _time(item.get("created_at")) or 0, _time(item.get("due_at"))
    return SavedTask(
        _words(item["title"]), _choice(TaskStatus, item["status"]), *dates, _id(item.get("memory_id")), comments
    )


def _conversation(item: Json) -> Conversation:
    messages = {}
    for each in records(item["messages"]):
        hints = {label(name): label(string(value)) for name, value in record(each.get("hints")).items()}
        key, text = safe_key(_words(each["key"])), clean(string(each.get("text")))
        if text.strip():
            messages[key] = Message(
                key, _choice(Author, each["author"]), text, _time(each.get("said_at")), hints or None
            )
    if not _SOURCE.fullmatch(item["source"]):
        raise ValueError
    return Conversation(
        source=item["source"],
        key=safe_key(_words(item["key"])),
        title=label(string(item.get("title"))) or "Untitled",
        messages=list(messages.values()),
        started_at=_time(item.get("started_at")),
        url=item["url"] if _URL.fullmatch(string(item.get("url"))) else None,
        project=label(string(item.get("project"))) or None,
        form=_choice(Form, item.get("form", Form.CHAT)),
        claimed=flag(item.get("claimed", True)),
    )


class Exports:
    """Ids hold only within one export, and an import may bring several."""

    def __init__(self) -> None:
        self.all: list[Saved] = []
        self.ends = 0

    def begin(self) -> None:
        self.all.append(Saved())

    def finish(self) -> Iterator[Entry]:
        if self.ends < len(self.all):
            yield Remark("That Hearthkeep export is cut off before its end. I took what is there. Export it again.")
        yield from (each for each in self.all if each != Saved())


def matches(item: Json) -> bool:
    return word(item.get(MARK)) in ("export", "settings", "memory", "task", "fingerprints", "conversation", "end")


def read(item: Json, reading: Reading) -> Iterator[Entry]:
    exports, sort = reading.gatherer(Exports), word(item[MARK])
    if sort == "export" and str(item.get("version")).removesuffix(".0") != str(VERSION):
        raise Refusal("It was written by a newer Hearthkeep. Update this one, then import it again.")
    if sort == "export" or not exports.all:
        exports.begin()
    try:
        yield from _take(sort, item, exports)
    except (ValueError, TypeError, KeyError, OverflowError):
        key = label(f"{sort} {item.get('id') or item.get('key') or ''}")
        yield Skipped(Outcome.FAILED, "hearthkeep", key, "A field of it is missing, too long or of the wrong sort.")


def _take(sort: str, item: Json, exports: Exports) -> Iterator[Entry]:
    saved = exports.all[-1]
    if sort == "memory":
        saved.memories.append(_memory(item))
    elif sort == "settings":
        rules = [_text(each) for each in array(item.get("never"))]
        saved.settings = SavedSettings(rules, word(item.get("mode")), label(string(item.get("time_zone"))))
    elif sort == "task":
        saved.tasks.append(_task(item))
    elif sort == "fingerprints":
        saved.installation = string(item.get("installation"))
        saved.forgotten, saved.rejected = (
            [each for each in array(item.get(reason)) if _DIGEST.fullmatch(string(each))]
            for reason in ("forgotten", "rejected")
        )
    elif sort == "end":
        exports.ends += 1
    elif sort == "conversation":
        found = _conversation(item)
        if not found.messages:
            yield Skipped(Outcome.EMPTY, found.source, found.key, "It holds no text.")
            return
        if flag(item.get("distilled")):
            needs_model = flag(item.get("needs_model"))
            saved.distilled.append(Distilled(found.source, found.key, len(found.messages), needs_model))
        yield Found(found)
