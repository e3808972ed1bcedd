"""Every format that can be read. A new one is a declaration, or else a module and a line here.

The first that matches wins.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from adapters.exports import (
    chatgpt,
    claude,
    claude_code,
    codex,
    copilot,
    gemini,
    gemini_html,
    grok,
    hearthkeep,
    hermes,
    message_lists,
    notes,
    openclaw,
    opencode,
    pasted,
    porter,
    saved_chats,
)
from adapters.exports.declared import SHAPES
from adapters.exports.fields import Json
from adapters.exports.files import File
from adapters.exports.reading import Reading
from adapters.shares import saved
from skills.core.ports.exports import Entry


class RecordFormat(NamedTuple):
    """Recognised by the keys of one JSON object: an element of an array, a line of JSONL, or a whole file."""

    matches: Callable[[Json], bool]
    read: Callable[[Json, Reading], Iterable[Entry]]
    is_export: bool = True  # Which comes with attachments and copies beside it.


class FileFormat(NamedTuple):
    """Recognised by a file's first 64 KB of text. Its reader may raise Refusal."""

    matches: Callable[[File, str], bool]
    read: Callable[[File, Reading], Iterable[Entry]]
    is_export: bool = True


class LogFormat(NamedTuple):
    """Recognised by a file's first record, and read as a whole."""

    matches: Callable[[Json], bool]
    read: Callable[[File, Reading], Iterable[Entry]]


RECORDS = [
    RecordFormat(hearthkeep.matches, hearthkeep.read),
    RecordFormat(saved.is_payload, saved.read_payload, is_export=False),  # It has an export's keys too.
    RecordFormat(chatgpt.matches, chatgpt.read),
    RecordFormat(claude.is_conversation, claude.read_conversation),
    RecordFormat(claude.is_memories, claude.read_memories),
    RecordFormat(claude.is_project, claude.read_project),
    RecordFormat(claude.is_manifest, claude.read_manifest),
    RecordFormat(grok.matches, grok.read),
    RecordFormat(gemini.is_activity, gemini.read_activity),
    RecordFormat(gemini.is_workspace, gemini.read_workspace),
    RecordFormat(porter.matches, porter.read),
    *(RecordFormat(each.matches, each.read, is_export=not each.place) for each in SHAPES if each.messages),
]

LOGS = [
    LogFormat(hermes.is_export, hermes.read_export),
    *(LogFormat(each.matches, each.read_log) for each in SHAPES if not each.messages),
]

# Tried before a file is taken for JSON records.
FILES = [
    FileFormat(saved.is_gemini_payload, saved.read_gemini_payload, is_export=False),
    FileFormat(codex.matches, codex.read),
    FileFormat(claude_code.matches, claude_code.read),
    FileFormat(claude_code.is_memory, claude_code.read_memory),
    FileFormat(gemini_html.matches, gemini_html.read),
    FileFormat(copilot.matches, copilot.read),
    FileFormat(openclaw.matches, openclaw.read),
    FileFormat(opencode.matches, opencode.read),
    FileFormat(hermes.is_database, hermes.read_database),
    FileFormat(hermes.is_memory, hermes.read_memory),
]

# Tried last, and beside a vendor's export only if it stands out.
# A reader here that yields nothing passes the file on to the next.
LOOSE = [
    FileFormat(notes.is_our_page, notes.skip_our_page),
    FileFormat(saved.is_markdown, saved.read_markdown_file),
    FileFormat(saved.is_page, saved.read_page_file),
    FileFormat(notes.is_memory, notes.read_memory),
    FileFormat(pasted.is_json, pasted.read_json),
    FileFormat(pasted.is_table, pasted.read_table),
    FileFormat(message_lists.matches, message_lists.read),
    FileFormat(saved_chats.matches, saved_chats.read),
    FileFormat(pasted.matches, pasted.read),
    FileFormat(notes.is_note, notes.read_note),
]

_MEANT = re.compile(
    r".*/(?:MEMORY\.md|USER\.md|memory/\d{4}-\d\d-\d\d[^/]*\.md|(?i:[^/]*memories[^/]*\.(?:txt|md|json|csv)|message\.txt|memory\.json))"
)


def stands_out(file: File) -> bool:
    """Beside an export, most loose text is an attachment or a copy. These were put there to be read."""
    if _MEANT.fullmatch(str(file.name)):
        return True
    head = file.head()
    return saved.is_surely_a_share(head) or saved_chats.is_chat(file, head)
