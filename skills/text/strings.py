"""Small things done to text everywhere."""

import hashlib
import re
from datetime import UTC, datetime

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_CONTROLS = bytes(byte for byte in range(256) if _UNSTORABLE.match(chr(byte)))


def clean(text: str) -> str:
    """Text that is safe to store and to show: Unix line ends, no control characters, no lone surrogates."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Most text has none, and deleting bytes shows that three times sooner than the pattern does.
    raw = text.encode("latin-1", "ignore")
    if len(raw) == len(text) == len(raw.translate(None, _CONTROLS)):
        return text
    return _UNSTORABLE.sub("", text)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def checksum(text: str) -> str:
    """Unkeyed, so it hides only what cannot be guessed. A person's words get a fingerprint instead."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def count(number: int, noun: str, plural: str = "") -> str:
    """ "1 memory", "2,116 conversations"."""
    if number != 1:
        noun = plural or (noun[:-1] + "ies" if re.search("[^aeiou]y$", noun) else noun + "s")
    return f"{number:,} {noun}"


def day(time: float | None) -> str | None:
    """The ISO date in UTC."""
    return None if time is None else datetime.fromtimestamp(time, UTC).date().isoformat()


def size(length: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if length < 1024:
            return f"{length:.0f} {unit}"
        length /= 1024
    return f"{length:.1f} GB"
