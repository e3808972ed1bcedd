"""Hermes's memory files, and its sessions: in its database, exported from that, or in files."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby

from adapters.exports import databases
from adapters.exports.fields import Json, identifier, moment, records, string, word
from adapters.exports.files import File
from adapters.exports.harness import Harness, Words
from adapters.exports.logs import Log, words
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.team import pick
from adapters.exports.transcript import Transcript, label
from adapters.exports.unplaced import hides_words, is_unknown
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry, Outcome, Skipped
from skills.text.strings import clean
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
_SESSION = {"id", "source", "user_id", "title", "started_at", "chat_type", "thread_id", "parent_session_id"}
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
    return databases.is_database(head) and (
        file.alone or file.name.name.lower() == "state.db" or "CREATE TABLE sessions" in head
    )


def read_database(file: File, reading: Reading) -> Iterator[Entry]:
    with databases.opened(file, reading, "Hermes") as database:
        columns = partial(databases.columns, database)
        if "id" not in columns("sessions") or not {"id", "session_id", "role", "content"} <= columns("messages"):
            raise Refusal("It is a database, but not Hermes's state.db. That one lies in the Hermes home folder.")
        listed = database.execute(f"SELECT {', '.join(columns('sessions') & _SESSION)} FROM sessions").fetchall()
        fields = columns("messages") & {"id", "session_id", "role", "content", "timestamp", "observed"}
        rows = database.execute(f"SELECT {', '.join(fields)} FROM messages ORDER BY session_id, id")
        yield from _sessions(listed, groupby(rows, lambda row: row["session_id"]), reading)


def is_export(item: Json) -> bool:
    """A line of `hermes sessions export`, or a file from the sessions folder."""
    exported = {"id", "source", "started_at"} <= item.keys()
    return isinstance(item.get("messages"), list) and (exported or {"session_id", "session_start"} <= item.keys())


def read_export(file: File, reading: Reading) -> Iterator[Entry]:
    home, log = reading.gatherer(Home), Log(file)
    listed = [_session(line) for line in Log(file) if is_export(line)]
    if any(session["id"] not in home.sessions for session in listed):
        # A session file does not say who spoke, and must not bring back those whom the database kept out.
        if home.shared and any("user_id" not in each and each["source"] != "cli" for each in listed):
            yield Skipped(Outcome.OPTED_OUT, SOURCE, label(listed[0]["id"]), "It may be another person's.")
            return
        lines = (line for line in log if is_export(line))
        yield from _sessions(listed, ((_session(line)["id"], records(line["messages"])) for line in lines), reading)
        yield from log.remarks()


def _session(line: Json) -> Json:
    """As a row of the database."""
    row = {name: line[name] for name in _SESSION & line.keys()}
    row["parent_session_id"] = identifier(line.get("parent_session_id"))
    row["id"], row["source"] = identifier(line.get("id"), line.get("session_id")), word(line.get("source"))
    if "session_start" in line:
        platform = word(line.get("platform")) or "cli"
        row |= {
            "source": platform,
            "started_at": line["session_start"],
            "chat_type": "" if platform == "cli" else "any",
        }
    return row


class Home:
    """A session may lie both in the database, which is read first, and in a file."""

    def __init__(self) -> None:
        self.sessions: set[str] = set()
        self.shared = False

    def finish(self) -> Iterator[Entry]:
        return iter(())


def _sessions(listed: list[Json], talks: Iterable[tuple[object, Iterable[Json]]], reading: Reading) -> Iterator[Entry]:
    people, home = _whose(listed, reading.wanted), reading.gatherer(Home)
    home.sessions |= {identifier(row["id"]) for row in listed}
    home.shared = home.shared or bool(people)
    silent = {row["id"]: row for row in listed}
    parents = {row.get("parent_session_id") for row in listed}
    said: dict[object, set[str]] = {}
    continued: list[tuple[object, Transcript]] = []
    for key, messages in talks:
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
        if key in parents:
            said[key] = {message.key for message in chat.messages}
        if (parent := session.get("parent_session_id")) and parent != key:
            continued.append((parent, chat))
        else:
            yield chat.finish()
    for parent, chat in continued:  # Compaction carries the last turns over into a new session.
        chat.messages = [message for message in chat.messages if message.key not in said.get(parent, ())]
        yield chat.finish()
    for key, session in silent.items():
        if not people or _user(session) == people:
            yield Transcript(SOURCE, identifier(key)).finish()


def _user(session: dict[str, object]) -> str:
    return label(identifier(session.get("user_id"))) or _TERMINAL


def _whose(sessions: list[dict[str, object]], wanted: str | None) -> str | None:
    """Everyone who talks to one Hermes shares its database."""
    people = Counter(_user(row) for row in sessions if row.get("source") not in _UNATTENDED)
    return pick(people, wanted) if len(people.keys() - {_TERMINAL}) > 1 else None


def _without_overheard(text: str) -> str:
    """Anyone in the channel can type the closing line, so only the last one counts."""
    for opening, last_line in _OVERHEARD:
        if found := opening.search(text):
            _, closed, typed = text[found.end() :].rpartition(last_line)
            text = text[: found.start()] + (typed.lstrip() if closed else "")
    return text


def _take(row: dict[str, object], chat: Transcript, shared: bool) -> None:
    whole = text = words(row.get("content"))
    role = word(row.get("role"))
    if role in ("user", "assistant"):
        chat.unplaced += not text and hides_words(row)
    else:
        chat.unplaced += bool(text) and is_unknown(role)
    if text.startswith("\x00json:"):
        text = ""
        with suppress(ValueError, RecursionError):
            text = words(json.loads(whole[6:]))
    if role == "user":
        text = _without_overheard(clean(text))
    text = without_spans(text, "memory-context", "think").strip()
    if role == "user" and (notes := _NOTES.match(text)):
        text = text[notes.end() :]
    if role not in ("user", "assistant") or _MACHINE.match(text):
        text = ""
    author = Author.ASSISTANT if role == "assistant" else Author.PERSON
    # In a shared thread anyone may have spoken, and the name in front is no proof of who.
    anothers = row.get("observed") or (shared and _SPEAKER.match(text))
    if author is Author.PERSON and (anothers or "[Content of " in text):
        author = Author.PASTED
    typed, doubtful = Harness().sort([text]) if author is Author.PERSON else Words(text)
    chat.add("", author, typed, said_at := moment(row.get("timestamp")))
    chat.add("", Author.PASTED, doubtful, said_at)
    chat.noise += max(0, len(whole) - len(text))
