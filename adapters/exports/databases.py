"""Opens an agent's SQLite database without touching it."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from adapters.exports.archives import room
from adapters.exports.fields import Json, record
from adapters.exports.files import File
from adapters.exports.reading import Reading
from skills.core.errors import Refusal


def is_database(head: str) -> bool:
    return head.startswith("SQLite format 3\x00")


@contextmanager
def opened(file: File, reading: Reading, agent: str) -> Iterator[sqlite3.Connection]:
    """Its rows are dictionaries."""
    with room(), tempfile.TemporaryDirectory(dir=reading.scratch) as folder:
        try:
            with closing(_copy(file, reading, Path(folder, "copy.db"))) as database:
                yield database
        except sqlite3.Error as error:
            raise Refusal(f"The database is damaged. Stop {agent}, copy it again and import that.") from error


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """None for a view of that name, or a table with a computed column: either could run for ever."""
    real = database.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? AND rootpage", [table])
    found = database.execute(f"PRAGMA table_xinfo({table})").fetchall() if real.fetchone() else []
    return set() if any(row["hidden"] for row in found) else {row["name"] for row in found}


def has(database: sqlite3.Connection, tables: dict[str, set[str]]) -> bool:
    return all(names <= columns(database, table) for table, names in tables.items())


def parsed(cell: object) -> Json:
    """A cell that holds a JSON object."""
    with suppress(ValueError, RecursionError):
        return record(json.loads(cell)) if isinstance(cell, str | bytes) else {}
    return {}


def _copy(file: File, reading: Reading, copy: Path) -> sqlite3.Connection:
    """Even reading a database can leave files beside it, so it is copied, unless its agent has it open anyway."""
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
