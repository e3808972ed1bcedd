"""Notices words under a role or a type that no reader knows. They are nobody's, but the report must count them."""

import re

from adapters.exports.fields import Json, records, string

_MACHINE = re.compile(
    r"system|developer|tool|function|info|error|warning|think|thought|reason|search|summary|compact|synthetic|inject"
    r"|shell|bash|skill|session|hook|subagent|\Acustom\Z|background|undo|delta|switched|image|file|reference|citation|tip",
    re.IGNORECASE,
)
_HOLDERS = ("message", "content", "contentChunks", "parts", "fragments", "steps", "output")


def is_unknown(kind: object) -> bool:
    """Of a role or a type that is not a speaker's."""
    return not _MACHINE.search(string(kind))


def hides_words(message: Json, spoken: tuple[str, ...] = ("text",)) -> bool:
    """Whether it has a block of words whose type is neither one of the `spoken` nor a machine's."""
    waiting = [message]
    while waiting:
        holder = waiting.pop()
        for block in records([each for name in _HOLDERS for each in _listed(holder.get(name))]):
            kind = string(block.get("type"))
            if is_unknown(kind):
                if kind and kind not in spoken and (string(block.get("text")) or string(block.get("content"))).strip():
                    return True
                waiting.append(block)
    return False


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
