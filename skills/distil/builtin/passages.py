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
from skills.distil.builtin.words import words
from skills.text.english import ME, among
from skills.text.sentences import split

# Beyond this a message is a pasted document, whoever its "I" is. Keywords still find the rest.
READ = 20_000
TERSE = 300
_PRAISE = among("thanks thank great helpful good perfect awesome interesting fascinating amazing cool nice ok okay wow")
_COURTESIES = _PRAISE | among("""! that thats this these those it its is are was sound sounds look looks a an the all
    some so much very really super quite for you your and of lot again to know hear oh yes yeah idea ideas tip tips
    advice point points suggestion suggestions recommendation recommendations list information info help explanation
    options detailed""")


@dataclass(eq=False)
class Clause:
    """Its grammar is worked out on first use, which is while the embedder runs."""

    start: int  # In the message.
    end: int
    text: str
    setting: Frames
    first: bool  # In its sentence.
    informal: bool  # Its sentence opens in lower case.
    terse: bool  # Its message is short, and it is no item of a list.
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

    @cached_property
    def frames(self) -> frozenset[Frame]:
        own = self.anchor is Anchor.PATTERN and self.opening in (grammar.Opening.SELF, grammar.Opening.MINE)
        return self.setting.around(self.start, self.end, states_a_fact=own)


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
    longest: int  # Of this turn and those before it.


def turns(texts: Iterable[str]) -> Iterator[Turn]:
    """What one person said in one conversation, in order."""
    earlier = None
    for whole in texts:
        text = whole[:READ]
        frames = Frames(text, earlier.frames if earlier else None)
        sentences = list(_sentences(text, frames, len(whole) > READ))
        longest = max(len(whole), earlier.longest if earlier else 0)
        earlier = Turn(whole, sentences, frames, is_foreign(text), earlier, longest)
        yield earlier


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The sentences of one message that distilling embeds."""
    (turn,) = turns([text])
    return [(each.start, each.end) for each in turn.sentences]


def _is_courtesy(sentence: str) -> bool:
    """Nobody searches for "That's really helpful, thanks!", and it says nothing about them."""
    return len(sentence) < 80 and _COURTESIES.issuperset(found := words(sentence)) and not _PRAISE.isdisjoint(found)


def _sentences(text: str, frames: Frames, cut_short: bool) -> Iterator[Sentence]:
    for start, end in split(text)[: -1 if cut_short else None]:
        said = text[start:end]
        if _is_courtesy(said) or is_code(said) or frames.encloses(Frame.CODE, (start + end) // 2):
            continue
        informal, terse = said[0].islower(), len(text) < TERSE and said[0].isalnum()
        clauses = [Clause(start + a, start + b, said[a:b], frames, not a, informal, terse) for a, b in cut(said)]
        yield Sentence(start, end, said, clauses)
