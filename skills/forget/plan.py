"""What one act of forgetting will do in one space. The preview shows it, and erasing carries it out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skills.forget import cells
from skills.forget.cells import Sought
from skills.memory import erasures
from skills.memory.evidence import FEWEST_FOR_PATTERN, adds_to, bears_on, is_pattern
from skills.text.echoes import Echo
from skills.text.fingerprints import digest
from skills.text.matching import tokens
from skills.text.spans import FORGOTTEN, Span, around, joined, meeting, moved, without
from skills.text.strings import count
from store.account import Holds
from store.database import SpaceTransaction
from store.records import Form, Memory, TaskStatus
from store.traces import Cell, Heading, Said

FEWEST_WORDS = 2  # A single word is no quote: finding it elsewhere says nothing.


class Mark(NamedTuple):
    """A message, with the words that must go, the sentences that should, and the errands that need not."""

    said: Said
    must: list[Span]
    should: Sequence[Span] = ()
    errands: Sequence[Span] = ()


@dataclass
class Cut:
    said: Said
    spans: list[Span]
    evidence: list[tuple[int, int, int]]  # What stays in the message: a memory's id, and its new start and end.


@dataclass
class Plan:
    space_id: int
    known: dict[int, Memory]
    folded: dict[int, int]
    headings: dict[int, Heading]
    newest: int  # The last message that was there to be read.
    sought: Sought = field(default_factory=Sought)
    telling: set[str] = field(default_factory=set)  # Words that give it away, which other conversations may have too.
    stating: dict[str, list[Echo]] = field(default_factory=dict)  # The named memories, by the letters of each quote.
    memories: set[int] = field(default_factory=set)
    asked: set[int] = field(default_factory=set)  # Of the memories, those that were named. The rest go with them.
    conversations: set[int] = field(default_factory=set)
    whole: set[int] = field(default_factory=set)  # Messages that go whole, from conversations that stay.
    branches: set[int] = field(default_factory=set)  # Conversations that share messages with what goes.
    cuts: dict[int, Cut] = field(default_factory=dict)
    titles: set[int] = field(default_factory=set)
    cells: list[Cell] = field(default_factory=list)  # Every other place that has the words.
    reworded: dict[int, str] = field(default_factory=dict)
    requoted: set[int] = field(default_factory=set)  # Memories that stay, with less evidence than they had.
    prints: set[str] = field(default_factory=set)
    task: int | None = None

    @classmethod
    async def of(cls, space_tx: SpaceTransaction) -> "Plan":
        traces = space_tx.traces
        known = {memory.id: memory for memory in await traces.memories()}
        folded, headings = await traces.folded_memories(), await traces.headings()
        return cls(space_tx.space_id, known, folded, headings, await traces.newest_message())

    async def fits(self, space_tx: SpaceTransaction) -> bool:
        """Whether the space is as it was when the plan was made. An import, for one, may have gone on."""
        now = await Plan.of(space_tx)
        if (now.newest, now.known, now.folded, now.headings) != (self.newest, self.known, self.folded, self.headings):
            return False
        texts = {key: each.text for key, (_, each) in (await space_tx.conversations.messages(self.cuts)).items()}
        return texts == {key: each.said.text for key, each in self.cuts.items()}

    def __bool__(self) -> bool:
        return bool(self.memories or self.conversations or self.cuts or self.titles or self.cells)

    def root(self, conversation_id: int) -> int:
        """The conversation that is in sight, of which this may be a folded copy."""
        while parent := self.headings[conversation_id].folded_into:
            conversation_id = parent
        return conversation_id

    def in_sight(self, conversation_ids: Iterable[int]) -> list[int]:
        return [each for each in conversation_ids if not self.headings[each].folded_into]

    def take(self, memory_ids: Iterable[int]) -> None:
        """Add these memories to what goes, with the repeats that were folded into them."""
        self.memories.update(memory_ids)
        while repeats := {key for key, kept in self.folded.items() if kept in self.memories} - self.memories:
            self.memories |= repeats

    def take_conversations(self, ids: Iterable[int]) -> None:
        roots = {self.root(each) for each in ids}
        self.conversations |= {each for each in self.headings if self.root(each) in roots}

    def take_messages(self, chat: Sequence[Said], places: Iterable[int]) -> None:
        """Add whole messages of one conversation. With the first goes the title, which is about how it began."""
        for at in places:
            if chat[at].text != FORGOTTEN:
                self.whole.add(chat[at].id)
            if at == 0 and self.headings[chat[0].conversation_id].title != FORGOTTEN:
                self.titles.add(chat[0].conversation_id)

    @property
    def going(self) -> list[Memory]:
        """The memories that are in sight and go."""
        return [self.known[each] for each in sorted(self.memories) if each not in self.folded]

    @property
    def touched(self) -> set[int]:
        """The conversations that stay, with less in them."""
        return ({each.said.conversation_id for each in self.cuts.values()} | self.titles) - self.conversations

    @property
    def board(self) -> list[Cell]:
        """The person's own tasks and comments that have the words."""
        return [each for each in self.cells if each.holds is Holds.TYPED]

    def signature(self, key: bytes) -> str:
        """Of what the person agrees to. More copies of the same passage, as an import brings, do not change it."""
        passages = {each.said.text[start:end] for each in self.cuts.values() for start, end in each.spans}
        titles = {self.headings[each].title for each in self.titles}
        board = [(each.table, each.id) for each in self.board]
        parts = (self.memories, self.conversations, passages, titles, board, [memory.text for memory in self.going])
        return digest(key, repr([sorted(each) for each in parts]).replace(",", "x"))

    def settle(self, marks: Iterable[Mark]) -> None:
        """Decide the cuts, and which other memories survive them. Their quotes are spared, unless they must go."""
        quoted: dict[int, list[tuple[Memory, Span]]] = {}
        for memory in self.known.values():
            for each in memory.evidence if memory.id not in self.memories else ():
                quoted.setdefault(each.message_id, []).append((memory, (each.start, each.end)))
        left: dict[int, list[str]] = {}
        for said, must, should, errands in marks:
            text, kept = said.text, []
            must = [(0, len(text))] if said.id in self.whole else joined(text, must)
            for memory, span in quoted.get(said.id, ()):
                pieces = [span]
                if holes := meeting(span, must):
                    self.requoted.add(memory.id)
                    pieces = [(a, b) for a, b in without(text, span, holes) if bears_on(memory.text, text[a:b])][:1]
                kept += [(memory.id, piece) for piece in pieces]
            spared = joined(text, [*errands, *(span for _, span in kept)])
            wider = (without(text, each, meeting(each, spared)) for each in {*should, *around(text, must)})
            if spans := joined(text, [*must, *(part for parts in wider for part in parts)]):
                self.cuts[said.id] = Cut(said, spans, [(key, *moved(span, spans)) for key, span in kept])
                for key, (start, end) in kept:
                    left.setdefault(key, []).append(text[start:end])
        for memory in [each for each in self.known.values() if each.id not in self.memories]:
            staying = [each for each in memory.evidence if each.conversation_id not in self.conversations]
            if len(staying) < len(memory.evidence) or memory.id in self.requoted:
                quotes = left.get(memory.id, []) + [e.quote for e in staying if e.message_id not in self.cuts]
                self._weigh(memory, quotes)
        self.take(())

    def _weigh(self, memory: Memory, quotes: list[str]) -> None:
        """Decide what becomes of a memory that loses quotes: it goes, or stays and says no more than the rest do."""
        unstated = is_unstated(memory)
        lost = [each.quote.rstrip(".!") for each in memory.evidence if each.quote not in quotes]
        if not quotes or (unstated and (len(quotes) < FEWEST_FOR_PATTERN or any(q in memory.text for q in lost))):
            self.memories.add(memory.id)
            return
        self.requoted.add(memory.id)
        if not unstated and adds_to(memory.text, "\n".join(quotes)):
            self.reworded[memory.id] = quotes[0]

    async def widen(self, space_tx: SpaceTransaction) -> None:
        """Look in every other place, also for the wordings and titles that go."""
        sought = self.sought
        sought.wordings = sought.named.adding(quotable(self.known[at].text for at in self.memories | {*self.reworded}))
        titles = {self.headings[each].title for each in self.conversations | self.titles}
        links = [each.key for at in self.conversations if (each := self.headings[at]).form == Form.SHARE and each.url]
        sought.derived = sought.wordings.adding([*quotable(titles), *links])
        sought.telling = sought.derived.adding((), [[word] for word in self.telling])
        tasks = await space_tx.tasks.all()
        sought.files = {each.id for each in tasks if (each.kind, each.status) == ("import", TaskStatus.DONE)}
        # A commitment's task goes with its memory, as its history does.
        following = {("tasks", each.id) for each in tasks if each.memory_id in self.memories}
        found = await cells.holding(space_tx, sought) if sought.telling else []
        self.cells = [each for each in found if (each.table, each.id) not in following]


def is_unstated(memory: Memory) -> bool:
    """Whether it is a pattern that its quotes only show, so that none of them could stand for it."""
    return is_pattern(memory) and adds_to(memory.text, "\n".join(each.quote for each in memory.evidence))


def quotable(texts: Iterable[str]) -> list[str]:
    return [each for each in texts if len(tokens(each)) >= FEWEST_WORDS]


def counts(plans: Sequence[Plan]) -> dict[str, int]:
    cuts = (each for plan in plans for each in plan.cuts.values() if plan.in_sight([each.said.conversation_id]))
    return {
        "memories": sum(len(plan.going) for plan in plans),
        "conversations": sum(len(plan.in_sight(plan.conversations)) for plan in plans),
        "passages": sum(len(each.spans) for each in cuts),
        "titles": sum(len(plan.in_sight(plan.titles)) for plan in plans),
        "board": sum(len(plan.board) for plan in plans),
    }


def summary(plans: Sequence[Plan]) -> str:
    places = len({plan.root(each) for plan in plans for each in plan.touched})
    return erasures.summary(counts(plans)) + (f" (cut from {count(places, 'conversation')})" if places else "")


def about_branches(plans: Sequence[Plan]) -> list[str]:
    said = []
    if cut := sum(len(plan.branches) for plan in plans if not plan.task):
        said.append(f"That includes the same messages in {count(cut, 'branch', 'branches')}. The rest there stays.")
    if kept := sum(len(plan.branches) for plan in plans if plan.task):
        said.append(f"The same messages stay in {count(kept, 'branch', 'branches')} that another import brought.")
    return said
