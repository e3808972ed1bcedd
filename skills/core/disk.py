"""Files: the folders in a profile's own, writing one in one step, and reading text and typed paths."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterable
from pathlib import Path
from typing import BinaryIO

from skills.core.errors import Refusal

PRIVATE = 0o600
_LONGEST_KEY_FILE = 10_000
# With more code pages to choose from, short notes in Windows-1252 are often taken for another.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5"),
)

# The folders that the bot keeps for itself inside a profile's own.
UPLOADS = "uploads"
INBOX = "inbox"
ORIGINALS = "originals"
KEYS = "keys"
PICTURES = "pictures"
EXPORTS = "exports"

GIVEN = (UPLOADS, INBOX, ORIGINALS)  # What the person gave us, as against what we wrote.
RESERVED = (*GIVEN, KEYS, PICTURES, EXPORTS)


def _create(path: Path, mode: int) -> BinaryIO:
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb")


def write_whole(path: Path, content: str | bytes, mode: int = PRIVATE) -> None:
    """Replace the file in one step. If that fails, it stays as it was."""
    draft = path.with_name(f".{secrets.token_hex(6)}.new")
    try:
        with _create(draft, mode) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


async def write_stream(path: Path, chunks: AsyncIterable[bytes], limit: int, too_large: Refusal) -> None:
    """A private file of at most `limit` bytes. If it breaks off or is too large, nothing is left."""
    try:
        with _create(path, PRIVATE) as file:
            async for chunk in chunks:
                if file.tell() + len(chunk) > limit:
                    raise too_large
                await asyncio.to_thread(file.write, chunk)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def expanded(typed: str | Path) -> Path:
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise Refusal(f"I cannot find the home folder in {typed}. Give the whole path.") from None


def encoding_of(raw: bytes) -> str:
    """The name of a codec. What is not text at all counts as UTF-8."""
    import chardet

    found = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(raw: bytes) -> str:
    return raw.decode(encoding_of(raw), "replace")


def read_key(name: str) -> str:
    """From a file that the operator names."""
    try:
        with expanded(name).open("rb") as file:
            return decode(file.read(_LONGEST_KEY_FILE)).strip()
    except OSError as error:
        raise Refusal(f"I cannot read that file: {error.strerror}. Check it.") from None
