"""What the logs of coding agents have in common."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from adapters.exports.fields import Json, record, records, string, word
from adapters.exports.files import File
from adapters.exports.jsonstream import Damage, Records, unfenced
from skills.core.ports.exports import Remark
from skills.text.strings import count

_DECODER = json.JSONDecoder(strict=False)
_RESAVED = re.compile(r"\s*(?:\[|\{[ \t]*\n)")  # As a list, or indented.


def may_be_log(head: str) -> bool:
    """A list is a log saved anew only if its own elements have a type. An export has types deep inside."""
    head = head.lstrip()
    if not head.startswith("["):
        return head.startswith("{")
    with suppress(ValueError, RecursionError):
        return "type" in record(_DECODER.raw_decode(head[1:].lstrip())[0])
    return False


class Log:
    """The objects of a JSONL file. A log that is still being written may end in the middle of a line."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._unreadable = 0

    def __iter__(self) -> Iterator[Json]:
        return self._values() if _RESAVED.match(unfenced(self._file.head())) else self._lines()

    def _values(self) -> Iterator[Json]:
        with self._file.stream() as text:
            for value in Records(text, lambda each: "type" in each and "timestamp" in each):
                self._unreadable += isinstance(value, Damage)
                if isinstance(value, dict):
                    yield value

    def _lines(self) -> Iterator[Json]:
        for line in self._file.lines():
            if line is not None and (not line.strip() or line.startswith(("```", "~~~", "//"))):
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


def texts(content: object) -> list[str]:
    """Of a message, which is a string or a list of blocks."""
    blocks = (block for block in records(content) if word(block.get("type")).endswith("text"))
    return [content] if isinstance(content, str) else [string(block.get("text")) for block in blocks]


def words(content: object) -> str:
    return "\n\n".join(texts(content))


def project_of(folder: object) -> str:
    """The name of the working folder, unless that is only someone's home."""
    parts = [part for part in string(folder).replace("\\", "/").split("/") if part]
    at_home = parts == ["root"] or (len(parts) <= 3 and parts[-2:-1] in (["home"], ["Users"]))
    return parts[-1] if parts and not at_home else ""
