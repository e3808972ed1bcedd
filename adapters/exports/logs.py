"""What the logs of coding agents have in common."""

import json
from collections.abc import Iterator

from adapters.exports.fields import Json, records, string
from adapters.exports.files import File
from skills.sources import Remark
from skills.text import count

_DECODER = json.JSONDecoder(strict=False)


class Log:
    """The objects of a JSONL file. A log that is still being written may end in the middle of a line."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._unreadable = 0

    def __iter__(self) -> Iterator[Json]:
        for line in self._file.lines():
            if line is not None and not line.strip():
                continue
            try:
                value = _DECODER.decode((line or "").strip("\ufeff, "))
            except (ValueError, RecursionError):
                self._unreadable += 1
            else:
                if isinstance(value, dict):
                    yield value

    def remarks(self) -> Iterator[Remark]:
        if self._unreadable:
            yield Remark(f"I skipped {count(self._unreadable, 'damaged or unfinished line')} in a log.")


def words(content: object) -> str:
    """The text of a message, which is a string or a list of blocks."""
    blocks = (block for block in records(content) if string(block.get("type")).lower().endswith("text"))
    return string(content) or "\n\n".join(string(block.get("text")) for block in blocks)


def project_of(folder: object) -> str:
    """The name of the working folder, unless that is only someone's home."""
    parts = [part for part in string(folder).replace("\\", "/").split("/") if part]
    at_home = parts == ["root"] or (len(parts) <= 3 and parts[-2:-1] in (["home"], ["Users"]))
    return parts[-1] if parts and not at_home else ""
