"""A person's turns as sentences and clauses, each with the frame around it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skills.distil.builtin.anchors import Anchor, anchor
from skills.distil.builtin.clauses import cut
from skills.distil.builtin.frames import Frame, Frames, is_code
from skills.distil.builtin.language import is_foreign
from skills.distil.builtin.patterns import matched
from skills.distil.builtin.words import words
from skills.distil.sentences import split

# Beyond this a message is a pasted document, whoever its "I" is. Keywords still find the rest.
READ = 20_000
BRIEF = 300


@dataclass(slots=True, eq=False)
class Clause:
    start: int  # In the message.
    end: int
    text: str
    words: list[str]
    frames: frozenset[Frame]
    patterns: list[str]
    anchor: Anchor
    chance: float = 0.0  # That it is worth keeping.
    joins: float = 0.0  # That it belongs with the clause before it, if that one is kept.
    row: int = -1  # In the head's input, if it is judged.


@dataclass(slots=True, eq=False)
class Sentence:
    start: int
    end: int
    text: str
    clauses: list[Clause]


@dataclass(slots=True, eq=False)
class Turn:
    text: str
    sentences: list[Sentence]
    frames: Frames
    foreign: bool
    earlier: "Turn | None"


def turns(texts: Iterable[str]) -> Iterator[Turn]:
    """What one person said in one conversation, in order."""
    earlier = None
    for whole in texts:
        text = whole[:READ]
        frames = Frames(text, earlier.frames if earlier else None)
        earlier = Turn(whole, list(_sentences(text, frames, len(whole) > READ)), frames, is_foreign(text), earlier)
        yield earlier


def _sentences(text: str, frames: Frames, cut_short: bool) -> Iterator[Sentence]:
    for start, end in split(text)[: -1 if cut_short else None]:
        said = text[start:end]
        if is_code(said):
            continue
        clauses = []
        for a, b in cut(said):
            found = words(said[a:b])
            patterns = matched(found)
            tie = anchor(said[a:b], found, patterns, first=not a, informal=said[0].islower(), brief=len(text) < BRIEF)
            clauses.append(
                Clause(start + a, start + b, said[a:b], found, frames.around(start + a, start + b), patterns, tie)
            )
        if Frame.CODE not in clauses[0].frames:
            yield Sentence(start, end, said, clauses)
