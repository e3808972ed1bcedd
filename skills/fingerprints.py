"""Fingerprints: keyed digests that recognise a sentence without holding it."""

import hashlib
import re
import unicodedata

from skills.distil.sentences import split

_WORD = re.compile(r"[^\W_]+")


def digest(key: bytes, text: str) -> str:
    """The same whatever the case, spacing and punctuation."""
    words = "".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    return hashlib.blake2b(words.encode(), key=key, digest_size=16).hexdigest()


def digests(key: bytes, text: str) -> set[str]:
    """Of the whole text, and of each of its sentences."""
    return {digest(key, text)} | {digest(key, text[start:end]) for start, end in split(text)}
