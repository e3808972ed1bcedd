"""Tells an export from the other files that people share, without importing it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from adapters.exports import claude, pasted
from adapters.exports.files import File
from adapters.exports.jsonstream import Records
from adapters.exports.reader import read_all
from skills.core.errors import Refusal
from skills.core.ports.exports import Found, Likeness, Skipped, WhichAccount
from skills.core.ports.saved import Saved

# What ChatGPT, Claude and Grok call their downloads, and a browser's "(1)".
_VENDORS_NAME = re.compile(
    r"(?:(?:conversations(?:-\d+)?|prod-grok-backend)(?:[ _]?\(\d+\))?\.json"
    r"|(?:[0-9a-f]{64}-\d{4}-\d\d-\d\d|data-\d{4}(?:-\d\d){5}|data-[0-9a-f-]{36}-|conversations-\d{3}).*\.zip)",
    re.IGNORECASE,
)
# A zip that has lost its end still names its first files.
_CUT_OFF = re.compile(rb"PK\x03\x04.*conversations(?:-\d+)?\.json", re.DOTALL)
_ABOUT_MEMORIES = re.compile(r"memor(?:y|ies)|more remain|imported from", re.IGNORECASE)


def named_like_export(name: str) -> bool:
    return _VENDORS_NAME.fullmatch(name) is not None


def likeness(path: Path, name: str) -> Likeness:
    """It blocks, and reads only as far as the first conversation."""
    if named_like_export(name):  # A damaged one is as private as a whole one.
        return "export"
    found: Likeness = "other"
    try:
        for source in _sources(path, name):
            if source != "obsidian" and (source != "pasted" or _lists_memories(_file(path, name))):
                return "export"
            found = "notes"
    except WhichAccount:
        return "export"
    except Refusal:
        file = _file(path, name)
        return "export" if _CUT_OFF.match(file.start()) or _is_manifest(file) else "other"
    return found


def _sources(path: Path, name: str) -> Iterator[str]:
    for entry in read_all([(path, name)], scratch=path.parent):
        if isinstance(entry, Saved):
            yield "hearthkeep"
        elif isinstance(entry, Found):
            yield entry.conversation.source
        elif isinstance(entry, Skipped) and entry.source != "file":
            yield entry.source


def _file(path: Path, name: str) -> File:
    return File(PurePosixPath(name), path.stat().st_size, lambda: path.open("rb"))


def _lists_memories(file: File) -> bool:
    """A diary, a log and a shopping list are read as such a list too, if someone asks for that."""
    head = file.head()
    return pasted.is_reply(head) and _ABOUT_MEMORIES.search(f"{file.name} {head}") is not None


def _is_manifest(file: File) -> bool:
    """It holds no chats, but the links to all of them."""
    with suppress(Refusal), file.stream() as text:
        first = next(iter(Records(text, claude.is_manifest)), None)
        return isinstance(first, dict) and claude.is_manifest(first)
    return False
