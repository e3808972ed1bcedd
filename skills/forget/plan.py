"""What one act of forgetting will do. The preview shows it, and erasing carries it out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from skills.memory.evidence import FEWEST_FOR_PATTERN, adds_to, bears_on, is_pattern
from skills.text.fingerprints import digest
from skills.text.matching import Needles, tokens
from skills.text.spans import Span, joined, moved, overlaps, sentences, without
from store.records import Memory
from store.traces import Heading, Said, Traces

FEWEST_WORDS = 2  # A single word is no quote: finding it elsewhere says nothing.


@dataclass
class Cut:
    said: Said
    spans: list[Span]
    evidence: list[tuple[int, int, int]]  # What stays in the message: a memory's id, and its new start and end.


@dataclass
class Plan:
    known: dict[int, Memory]
    folded: dict[int, int]
    headings: dict[int, Heading]
    needles: Needles = field(default_factory=Needles)
    wordings: Needles = field(default_factory=Needles)  # With the text of every memory that goes: for the board.
    derived: Needles = field(default_factory=Needles)  # With titles as well: for whatever the bot itself wrote.
    board: set[tuple[str, int]] = field(default_factory=set)  # The person's own tasks and comments that have them.
    telling: set[str] = field(default_factory=set)  # Words that give it away, which other conversations may have too.
    memories: set[int] = field(default_factory=set)
    asked: set[int] = field(default_factory=set)  # Of the memories, those that were named. The rest go with them.
    conversations: set[int] = field(default_factory=set)
    cuts: dict[int, Cut] = field(default_factory=dict)
    titles: dict[int, str] = field(default_factory=dict)
    reworded: dict[int, str] = field(default_factory=dict)
    requoted: set[int] = field(default_factory=set)  # Memories that stay, with less evidence than they had.
    prints: set[str] = field(default_factory=set)
    task: int | None = None

    @classmethod
    async def of(cls, traces: Traces) -> "Plan":
        known = {memory.id: memory for memory in await traces.memories()}
        return cls(known, await traces.folded_memories(), await traces.headings())

    def __bool__(self) -> bool:
        return bool(self.memories or self.conversations or self.cuts or self.titles or self.board)

    def root(self, conversation_id: int) -> int:
        """The conversation that is in sight, of which this may be a folded copy."""
        while parent := self.headings[conversation_id].folded_into:
            conversation_id = parent
        return conversation_id

    def take(self, memory_ids: Iterable[int]) -> None:
        """Add these memories to what goes, with the repeats that were folded into them."""
        self.memories.update(memory_ids)
        while repeats := {key for key, kept in self.folded.items() if kept in self.memories} - self.memories:
            self.memories |= repeats

    def take_conversations(self, ids: Iterable[int]) -> None:
        roots = {self.root(each) for each in ids}
        self.conversations |= {each for each in self.headings if self.root(each) in roots}

    @property
    def going(self) -> list[Memory]:
        """The memories that are in sight and go."""
        return [self.known[each] for each in sorted(self.memories) if each not in self.folded]

    @property
    def touched(self) -> set[int]:
        """The conversations that stay, with less in them."""
        return ({each.said.conversation_id for each in self.cuts.values()} | self.titles.keys()) - self.conversations

    def signature(self, key: bytes) -> str:
        cuts = sorted((each.said.id, len(each.said.text), each.spans) for each in self.cuts.values())
        texts = [memory.text for memory in self.going]
        parts = (
            sorted(self.memories),
            sorted(self.conversations),
            cuts,
            sorted(self.titles),
            sorted(self.board),
            texts,
        )
        return digest(key, repr(parts).replace(",", "x"))

    def settle(self, marks: Sequence[tuple[Said, list[Span], list[Span]]]) -> None:
        """Decide the cuts, and which other memories survive them.

        Each mark is a message with the words that must go and the sentences that should. The quotes of other memories
        are spared from the second kind.
        """
        quoted: dict[int, list[tuple[Memory, Span]]] = {}
        for memory in self.known.values():
            for each in memory.evidence if memory.id not in self.memories else ():
                quoted.setdefault(each.message_id, []).append((memory, (each.start, each.end)))
        left: dict[int, list[str]] = {}
        for said, must, should in marks:
            text, kept = said.text, []
            must = joined(text, must)
            for memory, span in quoted.get(said.id, ()):
                pieces = [span]
                if overlaps(span, must):
                    self.requoted.add(memory.id)
                    pieces = [(a, b) for a, b in without(text, span, must) if bears_on(memory.text, text[a:b])][:1]
                kept += [(memory.id, piece) for piece in pieces]
            around = [each for each in sentences(text) if overlaps(each, must)]
            spared = [span for _, span in kept]
            spans = joined(text, [*must, *(part for each in should + around for part in without(text, each, spared))])
            if spans:
                self.cuts[said.id] = Cut(said, spans, [(key, *moved(span, spans)) for key, span in kept])
                for key, (start, end) in kept:
                    left.setdefault(key, []).append(text[start:end])
        for memory in [each for each in self.known.values() if each.id not in self.memories]:
            staying = [each for each in memory.evidence if each.conversation_id not in self.conversations]
            if len(staying) < len(memory.evidence) or memory.id in self.requoted:
                quotes = left.get(memory.id, []) + [e.quote for e in staying if e.message_id not in self.cuts]
                self._weigh(memory, quotes)

    def _weigh(self, memory: Memory, quotes: list[str]) -> None:
        """Decide what becomes of a memory that loses quotes: it goes, or stays and says no more than the rest do."""
        unstated = is_unstated(memory)
        lost = [each.quote.rstrip(".!") for each in memory.evidence if each.quote not in quotes]
        if not quotes or (unstated and (len(quotes) < FEWEST_FOR_PATTERN or any(q in memory.text for q in lost))):
            self.take([memory.id])
            return
        self.requoted.add(memory.id)
        if not unstated and adds_to(memory.text, "\n".join(quotes)):
            self.reworded[memory.id] = quotes[0]


def is_unstated(memory: Memory) -> bool:
    """Whether it is a pattern that its quotes only show, so that none of them could stand for it."""
    return is_pattern(memory) and adds_to(memory.text, "\n".join(each.quote for each in memory.evidence))


def quotable(texts: Iterable[str]) -> list[str]:
    return [each for each in texts if len(tokens(each)) >= FEWEST_WORDS]
