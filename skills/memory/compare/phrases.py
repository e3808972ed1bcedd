"""Finds any of a few thousand phrases in a sentence, in one pass over its words.

Besides words, a phrase may hold these marks. All but the first catch what they match as the phrase's value.
    _  any word     !  any word that carries meaning     #  a number     %  an occupation
    ^  a name       *  the next run of words that carry meaning          ~  those in the rest of the clause
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from skills.memory.compare.vocabulary import ASIDES, LIGHT, OCCUPATIONS, TIMES
from skills.text.wording import Wording, ends_clause, listed, number, stem

Tag = TypeVar("Tag")

_MARKS = frozenset("_!#%^*~")
_LONGEST_VALUE = 4
_IRREGULAR = listed("left sold bought lost went gone took taken paid rebuilt rewrote moving windows")
# Each has the stem of another word that phrases hold: "quite" is not "quit", nor "notes" "not".
_UNSTEMMED = listed(
    "quite note notes noted noting hat hats news care cares caring plane planes cute cane win wins winning theme tub"
)


@dataclass(slots=True)
class _Node(Generic[Tag]):
    words: dict[str, "_Node[Tag]"] = field(default_factory=dict)
    marks: dict[str, "_Node[Tag]"] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Found(Generic[Tag]):
    tag: Tag
    start: int
    value: tuple[str, ...]


def split(phrases: str) -> list[str]:
    """The entries of a comma-separated list. A comma after a bar or a bracket is a word."""
    return [" ".join(each.split()) for each in re.split(r"(?<![|( ]),\s+", phrases) if each.strip()]


def _keeps_tense(word: str) -> bool:
    """The tense tells a change from a habit: "I started" from "I start", "I left" from "I leave"."""
    return word.endswith("ed") or word in _IRREGULAR


def _key(word: str) -> str:
    return "=" + word.removesuffix("s") if word in _UNSTEMMED else stem(word)


def _spellings(phrase: str) -> Iterator[list[str]]:
    if inner := re.search(r"\(([^()]*)\)", phrase):
        for choice in inner[1].split("|"):
            yield from _spellings(f"{phrase[: inner.start()]} {choice} {phrase[inner.end() :]}")
    else:
        yield phrase.split()


class Sentence:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self.words = [word for word in wording.words if word not in ASIDES and word not in "$£€¥₹"]
        self.stems = [stem(word) for word in self.words]

    def catch(self, mark: str, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Where the mark may end if it begins at `at`, and what it catches."""
        word, root = self.words[at], self.stems[at]
        if mark == "_":
            if not ends_clause(word):
                yield at + 1, ()
        elif mark == "#":
            if value := number(word):
                yield at + 1, (value,)
        elif mark == "%":
            if root in OCCUPATIONS and not word.endswith(("ing", "ed")):
                yield at + 1, (root,)
        elif mark == "!":
            if root in self.wording.stems and root not in LIGHT:
                yield at + 1, (root,)
        elif mark == "~":
            yield from self._clause(at)
        else:
            known, end = self.wording.names if mark == "^" else self.wording.stems, at
            while end < min(len(self.words), at + _LONGEST_VALUE) and self.stems[end] in known:
                if self.stems[end] in TIMES:
                    break
                end += 1
            if end > at:
                yield end, tuple(self.stems[at:end])

    def _clause(self, at: int) -> Iterator[tuple[int, tuple[str, ...]]]:
        if self.words[at] == "out":  # "Sold out", "left out".
            return
        caught: list[str] = []
        end = at
        while end < len(self.words) and not ends_clause(self.words[end]) and len(caught) < _LONGEST_VALUE:
            word = self.words[end]
            if word in ("any", "anymore", "these") and caught:
                break
            if caught and word in ("for", "with", "to", "in", "after", "as", "at", "on", "i", "last"):
                break
            if self.stems[end] in self.wording.stems and self.stems[end] not in LIGHT:
                caught.append(self.stems[end])
            end += 1
        if caught:
            yield end, tuple(caught)


class Phrases(Generic[Tag]):
    def __init__(self) -> None:
        self._root: _Node[Tag] = _Node()

    def add(self, phrase: str, tag: Tag) -> None:
        for words in _spellings(phrase):
            node = self._root
            for word in words:
                key = word if word in _MARKS or _keeps_tense(word) else _key(word)
                node = (node.marks if word in _MARKS else node.words).setdefault(key, _Node())
            if tag not in node.tags:
                node.tags.append(tag)

    def find(self, sentence: Sentence) -> list[Found[Tag]]:
        found: list[Found[Tag]] = []
        length, keys = len(sentence.words), list(map(_key, sentence.words))
        paths: list[tuple[_Node[Tag], int, int, tuple[str, ...]]] = [(self._root, at, at, ()) for at in range(length)]
        while paths:
            node, start, at, value = paths.pop()
            if node.tags:
                found += [Found(tag, start, value) for tag in node.tags]
            if at == length:
                continue
            word, root = sentence.words[at], keys[at]
            if following := node.words.get(root):
                paths.append((following, start, at + 1, value))
            if word != root and _keeps_tense(word) and (following := node.words.get(word)):
                paths.append((following, start, at + 1, value))
            for mark, following in node.marks.items():
                for end, caught in sentence.catch(mark, at):
                    paths.append((following, start, end, caught or value))
        return found
