"""Microsoft Copilot's activity history: a table with a row for each message, newest first."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import dropwhile

from adapters.exports import limits
from adapters.exports.dates import written_date
from adapters.exports.fields import digest, moment, word
from adapters.exports.files import File
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry, Remark
from skills.text.strings import count
from store.records import Author

SOURCE = "copilot"

_COLUMNS = {"conversation": "title", "chatname": "title", "time": "time", "createdat": "time", "author": "author"} | {
    "message": "text",
    "messagecontent": "text",
}
_AUTHORS = {"human": Author.PERSON, "user": Author.PERSON, "ai": Author.ASSISTANT, "copilot": Author.ASSISTANT}
_HOUR = re.compile(r"[ ,]\d\d?:\d\d.*")
_SUGGESTION = re.compile(r"\[([^\[\]\n]*)\]\(ca://[^()\s]*\)")


def _header(line: str) -> tuple[str, list[str]] | None:
    """The delimiter and the columns, as a spreadsheet may have saved them."""
    for delimiter in ",;\t|":
        names = [_COLUMNS.get(word(name.strip('\ufeff" \n')), "") for name in line[:300].split(delimiter)]
        if set(_COLUMNS.values()) <= set(names):
            return delimiter, names
    return None


def _time(cell: str) -> float | None:
    """The table of chat activity has the month first. A spreadsheet that rewrites a date drops its offset."""
    for hour in ("%H:%M:%S", "%I:%M:%S %p") if "/" in cell else ():
        with suppress(ValueError):
            return moment(datetime.strptime(cell, f"%m/%d/%Y {hour} %z").timestamp())
    return moment(cell) or written_date(_HOUR.sub("", cell))


def matches(file: File, head: str) -> bool:
    return file.name.suffix.lower() != ".md" and any(map(_header, head.split("\n", 8)[:8]))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    lines = dropwhile(lambda line: not _header(line), (f"{line or ''}\n" for line in file.lines()))
    delimiter, names = _header(next(lines, "")) or (",", [])
    csv.field_size_limit(limits.RECORD_CHARS)
    chats: dict[str, list[tuple[Author, str, float | None]]] = {}
    strays = undated = 0
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
            if author := _AUTHORS.get(word(row["author"])):
                said_at = _time(row["time"].strip())
                undated += bool(row["time"].strip()) and not said_at
                chats.setdefault(row["title"].strip(), []).append((author, row["text"], said_at))
            else:
                strays += bool(row["text"].strip())
    except csv.Error:
        raise Refusal("Its rows are damaged. Download it again.") from None
    for title, rows in chats.items():
        chat = Transcript(SOURCE, digest(title), title)
        # A reply has its prompt's time, so the rows cannot be sorted.
        first, last = rows[0], rows[-1]
        turned = (first[2] or 0, first[0] is Author.ASSISTANT) < (last[2] or 0, last[0] is Author.ASSISTANT)
        for author, text, said_at in rows if turned else reversed(rows):
            chat.add("", author, _SUGGESTION.sub(r"\1", text), said_at)
        yield chat.finish()
    if undated:
        yield Remark(
            f"I could not tell the date of {count(undated, 'row')} of Copilot's history. A spreadsheet may have "
            "rewritten them: to keep the dates, import the file just as you downloaded it."
        )
    if strays:
        yield Remark(f"I skipped {count(strays, 'row')} of Copilot's history whose author is neither Human nor AI.")
