"""Judges the files in a folder or archive by name: which to open, and which cannot hold chats."""

import re
from pathlib import PurePosixPath

_PACKED = {"", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".zstd"}
_TEXT = {".json", ".jsonl", ".ndjson", ".txt", ".md", ".markdown", ".csv", ".tsv"}
_PAGES = {".html", ".htm", ".mhtml", ".mht", ".webarchive"}
_DATABASES = {".db", ".db-wal", ".sqlite", ".sqlite-wal"}
_SUFFIX = re.compile(r"\.(?:[a-z][a-z0-9-]{0,9}|7z)")  # Anything else is part of a title, as in "Plan v2.5 for May".
_FOLDER = re.compile(r"__macosx|\.git|\.trash|\.venv|node_modules|prod-mc-asset-server|dalle-generations")
# The Privacy Portal's billing and account folders, and what tools and subagents wrote. Notes may lie in such folders.
_FOLDER_BUT_FOR_NOTES = re.compile(r"Financial|User Profile|tool-results|subagents")
_ATTACHMENTS = re.compile(r"chat-[0-9a-f-]{36}-files")
# Media, attachments, copies of the same chats, and account, billing and sign-in details.
_FILE = re.compile(
    r".*\.(?:png|jpe?g|gif|webp|hei[cf]|avif|bmp|tiff?|svg|ico|mp[34]|m4[av]|mov|webm|mkv|avi|wav|ogg|opus|flac|aac"
    r"|css|woff2?|ttf|lock|(?:db|sqlite)-shm)|\._.*|\.ds_store|thumbs\.db|\.env"
    r"|file[-_](?=[a-z]*\d)[a-z0-9]{6,}.*|file-[a-z]{20,}.*|files_.*-files-\d+\.zip"
    r"|(user|login_history|auth|\.credentials|prod-mc-.*|shared_conversations|model_comparisons)\.json"
)
_ZIP = re.compile(r"(?:design_chats|frames|feedback)-\d{3}\.zip")  # What Claude made, not what was said.
# Settings, indexes, code and the like, which come with an export or lie in an agent's home.
_COMPANION = re.compile(
    r"\..*|(?:users|projects|user_settings|export_manifest|message_feedback|sora|shopping|library_files"
    r"|conversation_asset_file_names|sessions(?:-index)?|settings|config)\.json|session_index\.jsonl"
    r"|(?:report|archive_browser)\.html|(?:licen[cs]e|readme)(?:\.\w+)?|.*\.(?:(?:db|sqlite)-wal|toml|py|js|ts|sh|canvas|base)"
    r"|(?:agents|soul|tools|identity|heartbeat|dreams|bootstrap|boot|skill|claude)\.md|(?:config|workspace)\.yaml"
)


def _suffix(name: PurePosixPath) -> str:
    return name.suffix.lower() if _SUFFIX.fullmatch(name.suffix.lower()) else ""


def is_unwanted_folder(name: str) -> bool:
    return bool(_FOLDER.fullmatch(name.lower()) or _ATTACHMENTS.fullmatch(name))


def is_unwanted(outer: PurePosixPath, inner: PurePosixPath) -> bool:
    folders = inner.parts[:-1]
    return bool(
        _FILE.fullmatch(inner.name.lower())
        or _ZIP.fullmatch(outer.name)
        or any(map(is_unwanted_folder, folders))
        or (_suffix(inner) != ".md" and any(map(_FOLDER_BUT_FOR_NOTES.fullmatch, folders)))
    )


def is_readable(name: PurePosixPath) -> bool:
    """OpenClaw only renames a session that its owner has deleted."""
    return _suffix(name) in _PACKED | _TEXT | _PAGES | _DATABASES and ".jsonl.deleted." not in name.name


def may_be_packed(name: PurePosixPath) -> bool:
    return _suffix(name) in _PACKED


def may_hold_chats(name: PurePosixPath) -> bool:
    return not _COMPANION.fullmatch(name.name.lower())
