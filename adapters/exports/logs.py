"""What the logs of coding agents have in common."""

import json
import re
from collections.abc import Iterable, Iterator

from adapters.exports.fields import Json, records, string, word
from adapters.exports.files import File
from adapters.exports.spans import without_spans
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


def texts(content: object) -> list[str]:
    """Of a message, which is a string or a list of blocks."""
    blocks = (block for block in records(content) if word(block.get("type")).endswith("text"))
    return [content] if isinstance(content, str) else [string(block.get("text")) for block in blocks]


def words(content: object) -> str:
    return "\n\n".join(texts(content))


def typed_in(pieces: Iterable[str], added: Iterable[str], machine: re.Pattern[str]) -> str:
    """A harness puts its own text in spans, or in blocks of their own, before or after what was typed."""
    bare = (without_spans(piece, *added).strip() for piece in pieces)
    return "\n\n".join(piece for piece in bare if piece and not machine.match(piece))


def project_of(folder: object) -> str:
    """The name of the working folder, unless that is only someone's home."""
    parts = [part for part in string(folder).replace("\\", "/").split("/") if part]
    at_home = parts == ["root"] or (len(parts) <= 3 and parts[-2:-1] in (["home"], ["Users"]))
    return parts[-1] if parts and not at_home else ""
