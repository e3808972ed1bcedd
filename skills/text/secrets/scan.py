"""A text in forms that are quick to search. Each has one byte for each character, so offsets carry over."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from string import ascii_letters

from skills.text.spans import Span

_BARE = (unicodedata.normalize("NFD", chr(byte))[0] for byte in range(256))
_LETTERS = bytes(ord(each.lower() if each in ascii_letters else " ") for each in _BARE)
_COMMON = {b"has", b"into", b"number", b"national", b"safe", b"security", b"enable", b"social", b"word"}
# Every phrase of every `Cues`, by its least common word, so that one pass over a text serves them all.
_PHRASES: dict[bytes, list[tuple["Cues", str, bytes]]] = {}
_CUE_WORDS: set[bytes] = set()


def letters_of(text: str) -> bytes:
    """Lower-case letters without their accents, and a space for everything else."""
    return text.encode("latin-1", "replace").translate(_LETTERS)


class Cues:
    """Words and phrases that every scan from now on looks for."""

    def __init__(self, phrases: Iterable[str]) -> None:
        for phrase in phrases:
            letters = letters_of(phrase).strip()
            word = max(letters.split(), key=lambda each: (each not in _COMMON, len(each)))
            _PHRASES.setdefault(word, []).append((self, phrase, letters))
            _CUE_WORDS.add(word)


class Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = text.encode("latin-1", "replace")
        self.letters = self.plain.translate(_LETTERS)
        self.words = self.letters.split()
        self.cues: dict[Cues, list[tuple[str, int, int]]] = {}  # Each that is there, with its start and end.
        for word in _CUE_WORDS.intersection(self.words):
            for cues, phrase, letters in _PHRASES[word]:
                for at in self.places(letters):
                    if self.letters[max(0, at - 1) : at + len(letters) + 1].strip() == letters:
                        self.cues.setdefault(cues, []).append((phrase, at, at + len(letters)))

    def places(self, piece: bytes) -> list[int]:
        """Where these letters are, even inside a word."""
        found, at = [], self.letters.find(piece)
        while at >= 0:
            found.append(at)
            at = self.letters.find(piece, at + len(piece))
        return found


def around(classes: bytes, cue: bytes, matters: Callable[[int, int], object]) -> Iterator[Span]:
    """Stretches that cover each run of the cue that matters, with room on both sides. They never overlap much."""
    start, end, at = 0, 0, classes.find(cue)
    while at >= 0:
        stop = classes.find(b" ", at)
        stop = len(classes) if stop < 0 else stop
        if end and at < end + 60:
            end = stop
        elif matters(at, stop):
            if end:
                yield start, end + 40
            start, end = max(0, at - 60), stop
        at = classes.find(cue, stop)
    if end:
        yield start, end + 40
