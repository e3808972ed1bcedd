"""OpenCode's database, read as the exports that `opencode export` would make of it."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

from adapters.exports import databases
from adapters.exports.databases import parsed
from adapters.exports.declared_agents import OPENCODE
from adapters.exports.fields import Json
from adapters.exports.files import File
from adapters.exports.reading import Reading
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry

_SESSION = {"id", "parent_id", "title", "directory", "time_created"}
_FIRST = {
    "session": _SESSION,
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "data"},
}
_SECOND = {"session_v2": _SESSION, "session_message": {"id", "session_id", "type", "seq", "time_created", "data"}}
_PARTS = """
    SELECT message.id, message.data AS info, part.data AS part FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_MESSAGES = "SELECT id, type, time_created, data FROM session_message WHERE session_id = ? ORDER BY seq"


def matches(file: File, head: str) -> bool:
    tables = "CREATE TABLE `part`" in head or "CREATE TABLE `session_v2`" in head
    return databases.is_database(head) and ("opencode" in file.name.name.lower() or tables)


def read(file: File, reading: Reading) -> Iterator[Entry]:
    """Version 2 has tables of its own. It copies sessions from those of version 1, and leaves them standing."""
    with databases.opened(file, reading, "OpenCode") as database:
        sessions: dict[object, Json] = {}
        layouts = (("session", _FIRST, _with_parts), ("session_v2", _SECOND, _whole))
        if not (present := [each for each in layouts if databases.has(database, each[1])]):
            raise Refusal("Its tables are not laid out as I know them. Import what opencode export prints.")
        for table, _, _ in present:
            for row in database.execute(f"SELECT {', '.join(_SESSION)} FROM {table} ORDER BY id").fetchall():
                sessions[row["id"]] = row | {"parentID": row["parent_id"], "time": {"created": row["time_created"]}}
        for key, info in sessions.items():
            found = (list(reader(database, key)) for _, _, reader in reversed(present))
            yield from OPENCODE.read({"info": info, "messages": next(filter(None, found), [])}, reading)


def _with_parts(database: sqlite3.Connection, session: object) -> Iterator[Json]:
    for (key, info), rows in groupby(database.execute(_PARTS, [session]), lambda row: (row["id"], row["info"])):
        yield {"info": parsed(info) | {"id": key}, "parts": [parsed(row["part"]) for row in rows]}


def _whole(database: sqlite3.Connection, session: object) -> Iterator[Json]:
    for row in database.execute(_MESSAGES, [session]):
        data, info = (
            parsed(row["data"]),
            {"id": row["id"], "role": row["type"], "time": {"created": row["time_created"]}},
        )
        yield {"info": info, "parts": data.get("content") or [{"type": "text", "text": data.get("text")}]}
