"""Fingerprints: keyed digests that recognise a sentence without holding it, and so keep forgotten text out."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from skills.text.matching import tokens
from skills.text.sentences import split
from skills.text.spans import Span, cut, sentences

_WORD = re.compile(r"[^\W_]+")

# Where words are kept out: a conversation's source and id, or one of the following.
Scope = tuple[str, str]
FILE_NAMES: Scope = ("file", "names")
_LINK_LABEL = re.compile(r"\[([^\[\]]+)\]\(")


def digest(key: bytes, text: str) -> str:
    """The fingerprint of a text, which is the same whatever the case, spacing and punctuation."""
    words = "".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    return hashlib.blake2b(words.encode(), key=key, digest_size=16).hexdigest()


def digests(key: bytes, text: str) -> set[str]:
    """The fingerprints of the whole text and of each of its sentences."""
    return {digest(key, text)} | {digest(key, text[start:end]) for start, end in split(text)}


def _readings(sentence: str) -> list[str]:
    """Exports and agents' files put a date in brackets after a memory, and make a title the label of a link."""
    if "(" not in sentence:
        return [sentence]
    return [sentence, sentence.rpartition(" (")[0] or sentence, *_LINK_LABEL.findall(sentence)]


def conversation_fingerprint(key: bytes, source: str, name: str) -> str:
    return digest(key, f"conversation {source} {name}")


def echo_fingerprint(key: bytes, source: str, name: str, word: str = "") -> str:
    """The fingerprint of a word to keep out of one conversation. With no word, the mark that it has some."""
    return digest(key, f"echo {source} {name} {word}")


def branches(sentence: str) -> Scope:
    """Every conversation in which the person says this. A branch of a chat has a new id, but the same beginning."""
    return "branch", sentence


class Forgotten:
    def __init__(self, key: bytes, fingerprints: set[str], inside: frozenset[Scope] = frozenset()) -> None:
        self.key = key
        self.fingerprints = fingerprints
        self.inside = inside

    def bars(self, source: str, key: str) -> bool:
        """Whether this whole conversation was forgotten."""
        return bool(self.fingerprints) and conversation_fingerprint(self.key, source, key) in self.fingerprints

    def within(self, source: str, key: str) -> "Forgotten":
        """A copy that also knows the words forgotten in one conversation, which may have repeated them since."""
        echoes = bool(self.fingerprints) and echo_fingerprint(self.key, source, key) in self.fingerprints
        return Forgotten(self.key, self.fingerprints, self.inside | {(source, key)}) if echoes else self

    def after(self, said: Iterable[str]) -> "Forgotten":
        """For a conversation in which the person says these."""
        found = self
        for text in said:
            for start, end in self.repeats(text):
                found = found.within(*branches(text[start:end]))
        return found

    def repeats(self, text: str) -> list[Span]:
        """The sentences that were forgotten."""
        spans = sentences(text) if self.fingerprints else ()
        return [(start, end) for start, end in spans if self._knows(text[start:end])]

    def _knows(self, sentence: str) -> bool:
        return any(digest(self.key, each) in self.fingerprints for each in _readings(sentence))

    def holds(self, text: str) -> bool:
        return bool(self.repeats(text))

    def echoes(self, text: str) -> list[Span]:
        """The sentences with a word that was forgotten in this conversation."""
        barred = {
            word
            for scope in self.inside
            for word in tokens(text)
            if echo_fingerprint(self.key, *scope, word) in self.fingerprints
        }
        return [(start, end) for start, end in (sentences(text) if barred else ()) if barred & tokens(text[start:end])]

    def scrub(self, text: str) -> tuple[str, int]:
        """The text with each forgotten sentence replaced, and how many there were."""
        spans = {*self.repeats(text), *self.echoes(text)}
        return cut(text, spans) if spans else text, len(spans)
