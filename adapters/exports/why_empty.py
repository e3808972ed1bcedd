"""Why something that was brought in gave nothing, and what to bring instead."""

import re

from adapters.exports.files import File
from adapters.exports.jsonstream import LOOKS_LIKE_JSON
from skills.core.replies import cmd

LIST_OF_CHATS = re.compile(r"conversations\b.*\.json|prod-grok-backend.*", re.IGNORECASE)
WHAT_TO_SEND = f"Import the zip that ChatGPT, Claude, Gemini or Grok gave you. {cmd('guide')} says how to get it."
_AS_TEXT = "If it holds a list of memories, save it as plain text and import that."
_BY_START = {
    b"7z\xbc\xaf": "That is a 7z archive, which I cannot open. Unpack it and import the folder, or zip that.",
    b"Rar!": "That is a RAR archive, which I cannot open. Unpack it and import the folder, or zip that.",
    b"%PDF": f"That is a PDF, not an export. {WHAT_TO_SEND}",
    b"{\\rtf": f"That is rich text, not an export. {_AS_TEXT}",
}
_BY_NAME = {
    r".*\.(?:docx|odt|pages)": f"That is a word processor's file, not an export. {_AS_TEXT}",
    r"(?:light_metadata|design_chats|frames|feedback)-\d+.*\.zip": "That part of Claude's export holds no chats that I "
    "read. Import its conversations, memories and projects zips.",
    r"gemini_(?:gems|scheduled_actions)_data\.html": "That Takeout holds Gemini's settings, not its chats. "
    "In Takeout, choose My Activity, then Gemini Apps.",
    r"chat\.html": "That chat.html holds no chats. Import the whole zip, or its conversations files.",
}
_EMPTY_LIST = re.compile(r'\s*(?:\{\s*"conversations"\s*:\s*\[\s*\]|\[\s*\]\s*\Z)')


def why(name: str, files: list[File]) -> str:
    """For the `files` under one path, none of which was recognised."""
    names = {name.lower(), *(file.name.name.lower() for file in files)}
    lists = (file for file in files if file.alone or LIST_OF_CHATS.fullmatch(file.name.name))
    if any(_EMPTY_LIST.match(file.head()) for file in lists):
        return "That export holds no conversations. Check that you exported from the right account."
    for pattern, reason in _BY_NAME.items():
        if any(re.fullmatch(pattern, each) for each in names):
            return reason
    if len(files) != 1 or not files[0].alone:
        return f"I found no conversations, memories or notes in there. {WHAT_TO_SEND}"
    start, head = files[0].start(), files[0].head().strip()
    if not head:
        return "That file is empty. Download it again."
    if other := next((reason for mark, reason in _BY_START.items() if start.startswith(mark)), None):
        return other
    if head.startswith("<") and name.lower().endswith((".zip", ".json")):
        return "That is a web page, not the export. The link may have expired: sign in, and download it again."
    if LOOKS_LIKE_JSON.match(head):
        return f"That JSON is not laid out as any export that I know. {WHAT_TO_SEND}"
    return f"That file is not an export that I know. {WHAT_TO_SEND}"
