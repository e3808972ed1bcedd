"""Every format that can be read. A new one is a module and a line here. The first that matches wins."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from adapters.exports import chatgpt, claude
from adapters.exports.fields import Json
from adapters.exports.files import File
from adapters.exports.reading import Reading
from skills.sources import Entry


class RecordFormat(NamedTuple):
    """Recognised by the keys of one JSON object: an element of an array, a line of JSONL, or a whole file."""

    matches: Callable[[Json], bool]
    read: Callable[[Json, Reading], Iterable[Entry]]


class FileFormat(NamedTuple):
    """Recognised by a file's first 64 KB of text. Its reader may raise Refusal, or yield nothing to pass it on."""

    matches: Callable[[File, str], bool]
    read: Callable[[File, Reading], Iterable[Entry]]


RECORDS = [
    RecordFormat(chatgpt.matches, chatgpt.read),
    RecordFormat(claude.is_conversation, claude.read_conversation),
    RecordFormat(claude.is_memories, claude.read_memories),
    RecordFormat(claude.is_project, claude.read_project),
    RecordFormat(claude.is_manifest, claude.read_manifest),
]

# Tried before a file is taken for JSON records.
FILES: list[FileFormat] = []

# Tried last, and not beside a vendor's export, where loose text is an attachment or a copy.
LOOSE: list[FileFormat] = []
