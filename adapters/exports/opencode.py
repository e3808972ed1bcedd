"""OpenCode's database, read as the exports that `opencode export` would make of it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from adapters.exports import databases
from adapters.exports.declared import OPENCODE
from adapters.exports.fields import Json, record, string
from adapters.exports.files import File
from adapters.exports.reading import Reading
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry

_COLUMNS = {
    "session": {"id", "parent_id", "title", "directory", "time_created"},
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "data"},
}
_PARTS = """
    SELECT message.id, message.data AS info, part.data AS part FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


def matches(file: File, head: str) -> bool:
    return databases.is_database(head) and ("opencode" in file.name.name.lower() or "CREATE TABLE `part`" in head)


def read(file: File, reading: Reading) -> Iterator[Entry]:
    with databases.opened(file, reading, "OpenCode") as database:
        if any(not names <= databases.columns(database, table) for table, names in _COLUMNS.items()):
            raise Refusal("Its tables are not laid out as I know them. Import what opencode export prints.")
        for row in database.execute(f"SELECT {', '.join(_COLUMNS['session'])} FROM session ORDER BY id").fetchall():
            info = row | {"parentID": row["parent_id"], "time": {"created": row["time_created"]}}
            yield from OPENCODE.read({"info": info, "messages": list(_messages(database, row["id"]))}, reading)


def _messages(database: sqlite3.Connection, session: object) -> Iterator[Json]:
    for (key, info), rows in groupby(database.execute(_PARTS, [session]), lambda row: (row["id"], row["info"])):
        yield {"info": _parsed(info) | {"id": key}, "parts": [_parsed(row["part"]) for row in rows]}


def _parsed(data: object) -> Json:
    with suppress(ValueError, RecursionError):
        return record(json.loads(string(data)))
    return {}
