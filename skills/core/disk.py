"""Files: the folders in a profile's own, writing a file in one step, and reading the paths that an operator types."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterable
from pathlib import Path
from typing import BinaryIO

from skills.core.errors import Refusal
from skills.text.decoding import decode

PRIVATE = 0o600
_LONGEST_KEY_FILE = 10_000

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


def read_key(name: str) -> str:
    """From a file that the operator names."""
    try:
        with expanded(name).open("rb") as file:
            return decode(file.read(_LONGEST_KEY_FILE)).strip()
    except OSError as error:
        raise Refusal(f"I cannot read that file: {error.strerror}. Check it.") from None
