"""A person's turns as sentences and clauses, each with the frame around it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from skills.distil.builtin import grammar
from skills.distil.builtin.anchors import Anchor, anchor
from skills.distil.builtin.clauses import cut
from skills.distil.builtin.frames import Frame, Frames, is_code
from skills.distil.builtin.language import is_foreign
from skills.distil.builtin.patterns import matched
from skills.distil.builtin.words import ME, words
from skills.distil.sentences import split

# Beyond this a message is a pasted document, whoever its "I" is. Keywords still find the rest.
READ = 20_000
TERSE = 300


@dataclass(eq=False)
class Clause:
    """Its grammar is worked out on first use, which is while the embedder runs."""

    start: int  # In the message.
    end: int
    text: str
    frames: frozenset[Frame]
    first: bool  # In its sentence.
    informal: bool  # Its sentence opens in lower case.
    terse: bool  # Its message is short.
    chance: float = 0.0  # That it is worth keeping.
    joins: float = 0.0  # That it belongs with the clause before it, if that one is kept.
    row: int = -1  # In the head's verdicts, if it was judged.

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def opening(self) -> grammar.Opening:
        return grammar.opening(self.words)

    @cached_property
    def patterns(self) -> list[str]:
        impersonal = self.opening is grammar.Opening.REQUEST and ME.isdisjoint(self.words)
        return [] if impersonal and not grammar.is_standing(self.words) else matched(self.words)

    @cached_property
    def anchor(self) -> Anchor:
        return anchor(self.text, self.words, self.patterns, first=self.first, informal=self.informal, brief=self.terse)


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
        informal, terse = said[0].islower(), len(text) < TERSE
        clauses = [
            Clause(start + a, start + b, said[a:b], frames.around(start + a, start + b), not a, informal, terse)
            for a, b in cut(said)
        ]
        if Frame.CODE not in clauses[0].frames:
            yield Sentence(start, end, said, clauses)
