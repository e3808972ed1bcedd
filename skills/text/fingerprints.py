"""Fingerprints: keyed digests that recognise a sentence without holding it, and so keep forgotten text out."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Protocol

from skills.text.matching import tokens
from skills.text.portraits import claims
from skills.text.sentences import split
from skills.text.spans import FORGOTTEN, Span, cut, sentences

_WORD = re.compile(r"[^\W_]+")

# Where words are kept out: a conversation's source and id, or one of the following.
Scope = tuple[str, str]
FILE_NAMES: Scope = ("file", "names")
_LINK_LABEL = re.compile(r"\[([^\[\]]+)\]\(")
_NUMBER = re.compile(r" \(memory \d+\)$")  # After the date, in our Markdown.
_BRANCH = " · "  # ChatGPT calls a branch "Branch · " and the title, in the person's language.
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Two conversations do not begin alike by chance for so many messages, or for one exchange of so many words.
_SHARED_MESSAGES, _SHARED_WORDS = 4, 30


class Turn(Protocol):
    @property
    def key(self) -> str: ...
    @property
    def said_at(self) -> float | None: ...
    @property
    def text(self) -> str: ...


def digest(key: bytes, text: str) -> str:
    """The fingerprint of a text, which is the same whatever the case, spacing and punctuation."""
    words = "".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
    return hashlib.blake2b(words.encode(), key=key, digest_size=16).hexdigest()


def digests(key: bytes, text: str) -> set[str]:
    """The fingerprints of the whole text and of each of its sentences."""
    return {digest(key, text)} | {digest(key, text[start:end]) for start, end in split(text)}


def unbranched(title: str) -> str:
    """The title that a branch shares with the conversation it came from."""
    return title.rpartition(_BRANCH)[2]


def _readings(sentence: str) -> list[str]:
    """Exports and agents' files put a date in brackets after a memory, and make a title the label of a link."""
    found = [sentence, unbranched(sentence)] if _BRANCH in sentence else [sentence]
    if "(" not in sentence:
        return found
    return [*found, _NUMBER.sub("", sentence).rpartition(" (")[0] or sentence, *_LINK_LABEL.findall(sentence)]


def conversation_fingerprint(key: bytes, source: str, name: str) -> str:
    return digest(key, f"conversation {source} {name}")


def echo_fingerprint(key: bytes, source: str, name: str, word: str = "") -> str:
    """The fingerprint of a word to keep out of one conversation. With no word, the mark that it has some."""
    return digest(key, f"echo {source} {name} {word}")


def portrait_fingerprint(key: bytes, claim: str) -> str:
    return digest(key, f"portrait {claim}")


def errand_fingerprint(key: bytes, errand: str) -> str:
    """The mark that this request stayed, though the sentence that it ended was forgotten."""
    return digest(key, f"errand spared {errand}")


def branches(sentence: str) -> Scope:
    """Every conversation in which the person says this. A branch of a chat has a new id, but the same beginning."""
    return "branch", sentence


def _exact(key: bytes, *parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), key=key, digest_size=16).hexdigest()


def message_fingerprint(key: bytes, scope: Scope, turn: Turn) -> str:
    """The fingerprint of a message by its id. A UUID is the same message in whichever conversation it stands."""
    return (
        _exact(key, turn.key, float(turn.said_at or 0)) if _UUID.fullmatch(turn.key) else _exact(key, scope, turn.key)
    )


def openings(key: bytes, turns: Sequence[Turn]) -> list[str]:
    """For each message, the fingerprint of all that has been said up to its end."""
    said = (digest(key, each.text) for each in turns)
    return list(accumulate(said, lambda before, each: _exact(key, before, each), initial=""))[1:]


def title_fingerprint(key: bytes, title: str, opening: str) -> str:
    """The fingerprint of a title together with the first message under it."""
    return _exact(key, "title", digest(key, unbranched(title)), opening)


class Forgotten:
    def __init__(self, key: bytes, fingerprints: set[str], inside: frozenset[Scope] = frozenset()) -> None:
        self.key = key
        self.fingerprints = fingerprints
        self.inside = inside

    def bars(self, source: str, key: str) -> bool:
        """Whether this whole conversation was forgotten."""
        return bool(self.fingerprints) and conversation_fingerprint(self.key, source, key) in self.fingerprints

    def copies(self, scope: Scope, title: str, turns: Sequence[Turn]) -> set[int]:
        """The places of the messages that were forgotten whole, here or where this conversation branched from."""
        key, known = self.key, self.fingerprints
        if not known or not turns:
            return set()
        found = {at for at, each in enumerate(turns) if message_fingerprint(key, scope, each) in known}
        if (first := openings(key, turns[:1])[0]) in known:
            shared = max(at for at, each in enumerate(openings(key, turns), 1) if each in known)
            long = shared > 1 and sum(len(tokens(each.text)) for each in turns[:shared]) >= _SHARED_WORDS
            many = sum(each.text != FORGOTTEN for each in turns[:shared]) >= _SHARED_MESSAGES
            if long or many or title_fingerprint(key, title, first) in known:
                found.update(range(shared))
        return found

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

    def portrays(self, entry: str) -> bool:
        """Whether it is a line of a portrait that told something since forgotten."""
        parts = [entry.partition(": ")[0], *claims(entry)]
        return any(portrait_fingerprint(self.key, each) in self.fingerprints for each in parts)

    def holds(self, text: str) -> bool:
        return bool(self.repeats(text))

    def spared(self, errand: str) -> bool:
        """Whether the request stayed when its sentence was forgotten, and has not been cut since."""
        return errand_fingerprint(self.key, errand) in self.fingerprints and not self.scrub(errand)[1]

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
