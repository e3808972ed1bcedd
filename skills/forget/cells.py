"""Finding words in a space's rows, in every place that `store/account.py` lists."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skills.core.jobs import BOT
from skills.text.fingerprints import digest
from skills.text.matching import Needles, bare, fold, pattern, strings, words
from skills.text.spans import around
from skills.text.strings import count
from store.account import Holds
from store.database import SpaceTransaction
from store.records import Task, TaskStatus
from store.traces import Cell

# Table, row, column, which of the cell's strings, start and end.
Pointer = tuple[str, int, str, int, int, int]

WORDED = ("text", "project", "subject")  # Of the fields in a memory's history.


@dataclass
class Sought:
    """What is looked for in the cells. `finds` is the one rule of what is planned, erased and read back there.

    The further a place is from the person's own typing, the less it takes to cut it.
    """

    named: Needles = field(default_factory=Needles)  # The topics, and the words of the memories that were named.
    wordings: Needles = field(default_factory=Needles)  # With the text of every memory that goes.
    derived: Needles = field(default_factory=Needles)  # With titles and the ids of shares as well.
    telling: Needles = field(default_factory=Needles)  # With single words that give it away.
    files: set[int] = field(default_factory=set)  # Finished imports, whose file names can give it away.

    def needles(self, cell: Cell) -> Needles:
        names_file = cell.table == "tasks" and cell.id in self.files and cell.column in ("title", "payload")
        # A button can hold a question that was asked about it, and losing a button loses nothing.
        if names_file or cell.table == "actions":
            return self.telling
        if cell.holds is Holds.SOURCE or cell.column in ("project", "subject"):
            return self.named
        return self.wordings if cell.holds is Holds.TYPED else self.derived

    def finds(self, cell: Cell) -> bool:
        return self.needles(cell).holds(cell.words)

    def sentences(self, cell: Cell) -> Iterator[str]:
        """Those that go from a cell."""
        needles = self.needles(cell)
        return (text[start:end] for text in strings(cell.words) for start, end in around(text, needles.find(text)))


async def read(space_tx: SpaceTransaction) -> list[Cell]:
    """The cells, told apart by their rows: the bot has tasks and comments too, whose stock words are nobody's."""
    traces = space_tx.traces
    jobs = {each.id: each for each in await space_tx.tasks.all() if each.kind}
    bots = await traces.comments_by(BOT)

    def narrowed(cell: Cell) -> Cell:
        if cell.table == "tasks" and cell.id in jobs:
            return replace(cell, holds=Holds.REPORT, words=_in_job(cell, jobs[cell.id]))
        if cell.table == "comments" and cell.id in bots:
            return replace(cell, holds=Holds.REPORT)
        if cell.table == "changes":
            return replace(cell, words=[in_field(name, cell.value.get(name)) for name in WORDED])
        return replace(cell, words=in_field(cell.column, cell.value)) if cell.column == "subject" else cell

    return [each for each in map(narrowed, await traces.cells()) if each.words]


def _in_job(cell: Cell, job: Task) -> Any:
    if cell.column == "title":  # "Dream", or "Import" and what it was given.
        given = {word for text in strings(job.payload) for word in words(text)}
        return " ".join(word for word in words(cell.value) if word in given)
    # A checkpoint is ids and counts. A finished one may name the files that were written.
    return None if cell.column == "state" and job.status != TaskStatus.DONE else cell.value


def in_field(name: str, value: Any) -> Any:
    """Of a subject such as "child:Wilf", only the name."""
    return value.partition(":")[2] if name == "subject" and value else value


async def holding(space_tx: SpaceTransaction, sought: Sought) -> list[Cell]:
    cells = await read(space_tx)
    return await asyncio.to_thread(lambda: [c for c in cells if c.holds is not Holds.SOURCE and sought.finds(c)])


@dataclass
class Sighting:
    """Where the words were seen."""

    needles: Needles
    rows: Counter[str] = field(default_factory=Counter)
    conversations: set[int] = field(default_factory=set)
    memories: set[int] = field(default_factory=set)
    typed: int = 0  # The person's own tasks and comments.
    pointers: dict[str, Pointer] = field(default_factory=dict)  # To one occurrence of each of the topics' words.

    def look(self, cell: Cell, conversation_id: int | None = None) -> None:
        if not self.needles.holds(cell.words):
            return
        self.rows[cell.table] += 1
        self.typed += cell.holds is Holds.TYPED
        if cell.table == "conversations" or conversation_id:
            self.conversations.add(conversation_id or cell.id)
        elif cell.table == "memories":
            self.memories.add(cell.id)
        for number, text in enumerate(strings(cell.value)):
            for word in {word for topic in self.needles.topics for word in topic} - self.pointers.keys():
                if found := pattern((word,)).search(fold(text)):
                    self.pointers[word] = (cell.table, cell.id, cell.column, number, *found.span(1))

    @property
    def topics(self) -> list[list[Pointer]]:
        """The topics that were seen, as a button may hold them: with no word in them."""
        seen = [topic for topic in sorted(self.needles.topics) if all(word in self.pointers for word in topic)]
        return [[self.pointers[word] for word in topic] for topic in seen]


async def look_for(space_tx: SpaceTransaction, *sought: Needles) -> list[Sighting]:
    traces = space_tx.traces
    sightings = [Sighting(each) for each in sought]

    def look(found: Iterable[tuple[Cell, int | None]]) -> None:
        for cell, conversation_id in found:
            for each in (each for each in sightings if each.needles):
                each.look(cell, conversation_id)

    if any(sought):
        async for batch in traces.messages(await traces.headings()):
            said = (each for chat in batch for each in chat)
            found = ((Cell("messages", m.id, "text", m.text, Holds.SOURCE, m.text), m.conversation_id) for m in said)
            await asyncio.to_thread(look, found)
        await asyncio.to_thread(look, [(cell, None) for cell in await read(space_tx)])
    return sightings


async def follow(spaces: Sequence[SpaceTransaction], topics: Iterable[Iterable[Pointer]]) -> list[list[str]]:
    """The words that the pointers lead to now, in whichever of a person's spaces has the row."""

    async def word(table: str, row: int, column: str, number: int, start: int, end: int) -> str:
        value = [await each.traces.value(table, row, column) for each in spaces]
        return "".join(bare(fold(text)[start:end]) for text in _nth(value, number))

    return [[await word(*pointer) for pointer in topic] for topic in topics]


def _nth(value: Any, number: int) -> Iterator[str]:
    return (text for at, text in enumerate(strings(value)) if at == number)


def whereabouts(sighting: Sighting) -> str:
    """In how many conversations, memories and board entries the words were seen, as a phrase."""
    numbers = {"conversation": len(sighting.conversations), "memory": len(sighting.memories)}
    numbers["board entry"] = sighting.typed
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)


def topics_fingerprint(key: bytes, topics: Iterable[Iterable[str]]) -> str:
    return digest(key, repr(sorted(map(list, topics))))[:6]


def button_arguments(key: bytes, sighting: Sighting) -> dict[str, Any]:
    """A button's arguments for the topics that were seen."""
    seen = [topic for topic in sighting.needles.topics if all(word in sighting.pointers for word in topic)]
    return {"places": sighting.topics, "check": topics_fingerprint(key, seen)}
