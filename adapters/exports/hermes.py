"""Hermes's memory files and its session database."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

from adapters.exports.archives import room
from adapters.exports.fields import identifier, moment, string
from adapters.exports.files import File
from adapters.exports.logs import words
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.transcript import Transcript, label
from skills.core.errors import Refusal
from skills.core.ports.exports import Account, Entry, Outcome, WhichAccount
from store.records import Author, Destination, Form

SOURCE = "hermes"

_DELIMITER = re.compile(r"^[ \t]*§[ \t]*$", re.MULTILINE)
_MACHINE = re.compile(r"\[(?:CONTEXT COMPACTION|CONTEXT SUMMARY|SYSTEM\b|System\b|IMPORTANT:|Your active task list)")
# What Hermes puts before the typed words, such as its own description of a picture.
_NOTES = re.compile(
    r"""(?: \[Replying\ to[^"\n]{0,40}".{0,500}"\]\n\s*  # The quoted message may itself hold a bracket.
          | \[(?:System\ note:|Note:|The\ user\ (?:sent|attached)|If\ you\ need\ a\ closer|Replying\ to
               |Triggering\ message|Messages\ prefixed\ with) .*? (?:\]\n\s*|\Z) )++""",
    re.DOTALL | re.VERBOSE,
)
# How what others said in a channel begins, and the line that ends it.
_OVERHEARD = (
    (re.compile(r"^\[(?:Recent channel messages|Context around the replied-to message)\]$", re.M), "\n[New message]"),
    (re.compile(r"\[Thread context — prior messages"), "\n[End of thread context]"),
)
_SPEAKER = re.compile(r"\[([^\[\]\n]{1,80})\] ")
_TERMINAL = "terminal"  # Stands for the user of sessions that name none.
_UNATTENDED = ("cron", "subagent", "tool", "delegate", "kanban", "webhook")


def is_memory(file: File, head: str) -> bool:
    named = file.name.name.lower() in ("memory.md", "user.md") and file.name.parent.name.lower() == "memories"
    return named or (
        file.name.suffix.lower() in (".md", ".txt", "") and head[:1] not in "{<" and bool(_DELIMITER.search(head))
    )


def read_memory(file: File, reading: Reading) -> Iterator[Entry]:
    about_user = "user" in file.name.stem.lower()
    name = "USER.md" if about_user else "MEMORY.md"
    summary = Transcript(SOURCE, name, f"Hermes's {name}", Form.SUMMARY)
    destination = Destination.USER_PROFILE if about_user else Destination.AGENT_MEMORY
    for entry in _DELIMITER.split(file.text()):
        summary.add("", Author.ASSISTANT, entry, hints={"destination": destination})
    yield summary.finish()


def is_database(file: File, head: str) -> bool:
    return head.startswith("SQLite format 3\x00") and (
        file.alone or file.name.name.lower() == "state.db" or "CREATE TABLE sessions" in head
    )


def read_database(file: File, reading: Reading) -> Iterator[Entry]:
    with room(), tempfile.TemporaryDirectory(dir=reading.scratch) as folder:
        try:
            with closing(_copy(file, reading, Path(folder, "state.db"))) as database:
                yield from _sessions(database, reading)
        except sqlite3.Error as error:
            raise Refusal("The database is damaged. Stop Hermes, copy state.db again and import that.") from error


def _copy(file: File, reading: Reading, copy: Path) -> sqlite3.Connection:
    """Even reading a database can leave files beside it, so it is copied, unless Hermes has it open anyway."""
    live = file.path and file.path.with_name(file.path.name + "-wal").exists()
    if file.path and live and file.path.with_name(file.path.name + "-shm").exists():
        address = f"{file.path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as running, closing(sqlite3.connect(copy)) as target:
            running.backup(target)
    else:
        with file.open() as source, copy.open("wb") as kept:
            shutil.copyfileobj(source, kept)
        if file.path and live:
            shutil.copyfile(f"{file.path}-wal", f"{copy}-wal")
        for log in (each for each in reading.files if str(each.name) == f"{file.name}-wal"):
            with log.open() as source, Path(f"{copy}-wal").open("wb") as kept:
                shutil.copyfileobj(source, kept)
    database = sqlite3.connect(copy)
    database.text_factory = lambda data: data.decode(errors="replace")
    database.row_factory = lambda cursor, row: {
        column[0]: value for column, value in zip(cursor.description, row, strict=True)
    }
    database.execute("PRAGMA trusted_schema = OFF")
    return database


def _sessions(database: sqlite3.Connection, reading: Reading) -> Iterator[Entry]:
    def columns(table: str) -> set[str]:
        # A view of the same name, or a computed column, could run for ever.
        real = database.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? AND rootpage", [table])
        found = database.execute(f"PRAGMA table_xinfo({table})").fetchall() if real.fetchone() else []
        return set() if any(row["hidden"] for row in found) else {row["name"] for row in found}

    if "id" not in columns("sessions") or not {"id", "session_id", "role", "content"} <= columns("messages"):
        raise Refusal("It is a database, but not Hermes's state.db. That one lies in the Hermes home folder.")
    wanted = {"id", "source", "user_id", "title", "started_at", "chat_type", "thread_id", "parent_session_id"}
    listed = database.execute(f"SELECT {', '.join(columns('sessions') & wanted)} FROM sessions").fetchall()
    sessions = {row["id"]: row for row in listed}
    people = _whose(listed, reading.wanted)
    fields = columns("messages") & {"id", "session_id", "role", "content", "timestamp", "observed"}
    rows = database.execute(f"SELECT {', '.join(fields)} FROM messages ORDER BY session_id, id")
    said: dict[object, set[str]] = {}
    silent = dict(sessions)
    for key, messages in groupby(rows, lambda row: row["session_id"]):
        session = silent.pop(key, {})
        if people and _user(session) != people:
            continue
        chat = Transcript(SOURCE, identifier(key), string(session.get("title")))
        chat.started_at = moment(session.get("started_at"))
        if session.get("source") in _UNATTENDED:
            yield chat.skip(Outcome.EMPTY, "It was a scheduled job or an agent's own work. You typed nothing in it.")
            continue
        shared = session.get("chat_type") not in (None, "", "dm") or bool(session.get("thread_id"))
        for message in messages:
            _take(message, chat, shared)
        # Compaction carries the last turns over into a new session.
        said[key] = {message.key for message in chat.messages}
        carried = (
            said.get(session.get("parent_session_id"), set()) if session.get("parent_session_id") != key else set()
        )
        chat.messages = [message for message in chat.messages if message.key not in carried]
        yield chat.finish()
    for key, session in silent.items():
        if not people or _user(session) == people:
            yield Transcript(SOURCE, identifier(key)).finish()


def _user(session: dict[str, object]) -> str:
    return label(identifier(session.get("user_id"))) or _TERMINAL


def _whose(sessions: list[dict[str, object]], wanted: str | None) -> str | None:
    """Everyone who talks to one Hermes shares its database."""
    people = Counter(_user(row) for row in sessions if row.get("source") not in _UNATTENDED)
    if len(people.keys() - {_TERMINAL}) < 2:
        return None
    if wanted not in people:
        raise WhichAccount([Account(key, key, number) for key, number in people.most_common()])
    return wanted


def _without_overheard(text: str) -> str:
    """Anyone in the channel can type the closing line, so only the last one counts."""
    for opening, last_line in _OVERHEARD:
        if found := opening.search(text):
            _, closed, typed = text[found.end() :].rpartition(last_line)
            text = text[: found.start()] + (typed.lstrip() if closed else "")
    return text


def _take(row: dict[str, object], chat: Transcript, shared: bool) -> None:
    whole = text = string(row["content"])
    if text.startswith("\x00json:"):
        text = ""
        with suppress(ValueError, RecursionError):
            text = words(json.loads(whole[6:]))
    if row["role"] == "user":
        text = _without_overheard(text)
    text = without_spans(text, "memory-context", "think").strip()
    if row["role"] == "user" and (notes := _NOTES.match(text)):
        text = text[notes.end() :]
    if row["role"] not in ("user", "assistant") or _MACHINE.match(text):
        text = ""
    author = Author.ASSISTANT if row["role"] == "assistant" else Author.PERSON
    # In a shared thread anyone may have spoken, and the name in front is no proof of who.
    anothers = row.get("observed") or (shared and _SPEAKER.match(text))
    if author is Author.PERSON and (anothers or "[Content of " in text):
        author = Author.PASTED
    chat.add("", author, text, moment(row.get("timestamp")))
    chat.noise += max(0, len(whole) - len(text))
