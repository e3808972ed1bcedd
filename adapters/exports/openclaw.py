"""OpenClaw's database, whose rows are the lines that its session files used to hold."""

import sqlite3
from collections.abc import Iterator

from adapters.exports import databases, limits
from adapters.exports.declared_agents import OPENCLAW
from adapters.exports.fields import Json, identifier, record
from adapters.exports.files import File, zstd
from adapters.exports.reading import Reading
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry

_TABLES = {"session_windows": {"session_id"}, "transcript_events": {"session_id", "seq", "event_json"}}
_UNATTENDED = ("spawned_by", "hook_external_content_source")


def matches(file: File, head: str) -> bool:
    return databases.is_database(head) and ("openclaw-agent" in file.name.name.lower() or "transcript_events" in head)


def read(file: File, reading: Reading) -> Iterator[Entry]:
    with databases.opened(file, reading, "OpenClaw") as database:
        if not databases.has(database, _TABLES):
            raise Refusal("Its tables are not laid out as I know OpenClaw's. Import its workspace folder instead.")
        for session in database.execute("SELECT * FROM session_windows ORDER BY session_id").fetchall():
            header = {"id": identifier(session["session_id"]), "unattended": any(map(session.get, _UNATTENDED))}
            yield OPENCLAW.read_lines(_lines(database, session, header), "")


def _lines(database: sqlite3.Connection, session: Json, header: Json) -> Iterator[Json]:
    yield header
    rows = database.execute(
        "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq", [session["session_id"]]
    )
    for row in rows:
        packed = row.get("event_zstd")
        line = databases.parsed(
            zstd.ZstdDecompressor().decompress(packed, limits.RECORD_CHARS) if packed else row["event_json"]
        )
        if session.get("chat_type") not in (None, "direct"):  # Anyone in a group may have spoken.
            record(line.get("message")).setdefault("senderIsOwner", False)
        yield line
