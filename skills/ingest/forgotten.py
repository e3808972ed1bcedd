"""Keeps what a person has forgotten from coming back with a later import."""

from skills.distil.sentences import split
from skills.fingerprints import digest

FORGOTTEN = "[forgotten]"


class Forgotten:
    def __init__(self, key: bytes, fingerprints: set[str]) -> None:
        self.key = key
        self.fingerprints = fingerprints

    def bars(self, source: str, key: str) -> bool:
        """Whether this whole conversation was forgotten."""
        return bool(self.fingerprints) and digest(self.key, f"conversation {source} {key}") in self.fingerprints

    def scrub(self, text: str) -> tuple[str, int]:
        """The text with each forgotten sentence replaced, and how many there were."""
        kept, at = [], 0
        for start, end in split(text) if self.fingerprints else ():
            if digest(self.key, text[start:end]) in self.fingerprints:
                kept.append(text[at:start])
                at = end
        return FORGOTTEN.join([*kept, text[at:]]), len(kept)
