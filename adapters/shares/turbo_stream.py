"""React Router's turbo-stream: a flat table whose entries refer to each other by number."""

import json
import re
from typing import Any

from adapters.shares.provider import LARGEST, decoded
from skills.share import failures

_CHUNK = re.compile(r'streamController\.enqueue\(\s*(?=")')
_DEEPEST = 100


def decode(page: str) -> Any:
    """The value that the page streams to its own scripts, or None."""
    chunks, position, decoder = [], 0, json.JSONDecoder()
    while found := _CHUNK.search(page, position):
        try:
            chunk, position = decoder.raw_decode(page, found.end())
        except ValueError:
            break
        chunks.append(chunk)
    table = decoded("".join(chunks).partition("\n")[0])
    return _Table(table).entry(0, 0)[0] if isinstance(table, list) else None


class _Table:
    def __init__(self, entries: list[Any]) -> None:
        self._entries = entries
        self._built: dict[int, tuple[Any, int]] = {}

    def entry(self, number: Any, depth: int) -> tuple[Any, int]:
        """An entry and its size when written out. Entries are shared, so a small table can stand for a vast value."""
        if not isinstance(number, int) or not 0 <= number < len(self._entries) or depth > _DEEPEST:
            return None, 1
        if number not in self._built:
            self._built[number] = None, 1  # What a reference back to this entry finds.
            self._built[number] = self._build(self._entries[number], depth + 1)
            # The chat is there twice, as a tree and as a list.
            if self._built[number][1] > 2 * LARGEST:
                raise failures.too_large()
        return self._built[number]

    def _build(self, raw: Any, depth: int) -> tuple[Any, int]:
        if isinstance(raw, list):
            if raw and isinstance(raw[0], str):
                # A tagged value. Only an object without a prototype can hold any of the chat.
                is_object = raw[0] == "N" and len(raw) > 1 and isinstance(raw[1], dict)
                return self._build(raw[1], depth) if is_object else (None, 1)
            items = [self.entry(number, depth) for number in raw]
            return [value for value, _ in items], 1 + sum(size for _, size in items)
        if isinstance(raw, dict):
            fields = {}
            for key, number in raw.items():
                name = self.entry(int(key[1:]), depth)[0] if re.fullmatch(r"_[0-9]{1,9}", key) else None
                if isinstance(name, str):
                    fields[name] = self.entry(number, depth)
            return {name: value for name, (value, _) in fields.items()}, 1 + sum(size for _, size in fields.values())
        return raw, 1 + len(raw) if isinstance(raw, str) else 1
