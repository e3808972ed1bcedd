"""Reads the state.db of a Hermes that may be running."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from skills.core.errors import Unavailable

_SESSION = ("id", "source", "title", "started_at", "chat_type", "thread_id", "parent_session_id")
_MESSAGE = ("id", "session_id", "role", "content", "timestamp", "observed")
_PROMPTS = {"sessions": ("id", "system_prompt"), "messages": ("session_id", "api_content")}
# Newer versions keep each distinct prompt once. One whose sessions are gone counts as a session.
_SHARED_PROMPTS = (
    "SELECT coalesce(sessions.id, hash), prompt FROM system_prompts LEFT JOIN sessions ON system_prompt_hash = hash"
)


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    """With no log beside it, SQLite is told not to make one, since Hermes might be shut out of a log of ours."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.Error as error:
        raise Unavailable(f"I cannot read {path}: {error}.") from error


def _columns(database: sqlite3.Connection, table: str, wanted: Collection[str]) -> str:
    """Older versions lack some."""
    present = {row["name"] for row in database.execute(f"PRAGMA table_info({table})")}
    return ", ".join(name if name in present else f"NULL AS {name}" for name in wanted)


def count_containing(path: Path, texts: Collection[str]) -> int:
    """How many sessions keep one of these in a prompt that was sent."""
    if not texts or not path.is_file():
        return 0
    with _reading(path) as database:
        queries = [
            f"SELECT * FROM (SELECT {_columns(database, table, (key, prompt))} FROM {table}) WHERE {prompt} > ''"
            for table, (key, prompt) in _PROMPTS.items()
        ]
        if database.execute("PRAGMA table_info(system_prompts)").fetchall():
            queries.append(_SHARED_PROMPTS)
        rows = (row for query in queries for row in database.execute(query))
        return len({key for key, prompt in rows if any(each in str(prompt) for each in texts)})


def copy(path: Path, to: Path, is_own: Callable[[Mapping[str, Any]], bool], since: float, after: float) -> int:
    if not path.is_file():
        return 0
    with _reading(path) as database, closing(sqlite3.connect(to)) as target, target:
        listed = database.execute(f"SELECT {_columns(database, 'sessions', (*_SESSION, 'user_id'))} FROM sessions")
        own = {row["id"]: row for row in listed if is_own(dict(row))}
        recent = database.execute("SELECT DISTINCT session_id FROM messages WHERE timestamp >= ?", [after])
        active = {row[0] for row in recent} & own.keys()
        target.execute(f"CREATE TABLE sessions ({', '.join(_SESSION)})")
        target.execute(f"CREATE TABLE messages ({', '.join(_MESSAGE)})")
        said = (
            f"SELECT {_columns(database, 'messages', _MESSAGE)} FROM messages "
            "WHERE session_id = ? AND timestamp >= ? AND role IN ('user', 'assistant')"
        )
        # The reader needs a compacted session's parent, to tell which turns were only carried over.
        for key in active | ({own[key]["parent_session_id"] for key in active} & own.keys()):
            target.execute(f"INSERT INTO sessions VALUES ({', '.join('?' * len(_SESSION))})", own[key][: len(_SESSION)])
            rows = map(tuple, database.execute(said, [key, since]))
            target.executemany(f"INSERT INTO messages VALUES ({', '.join('?' * len(_MESSAGE))})", rows)
        return len(active)
