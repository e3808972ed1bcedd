"""Looking through one space for words: to confirm that they are gone, and to point at those that are not."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from skills.forget.erasing import worded
from skills.forget.words import Needles, bare, fold, pattern, strings
from store.database import Own
from store.traces import Cell, Traces

# Table, row, column, which of the cell's strings, start and end.
Pointer = tuple[str, int, str, int, int, int]


@dataclass
class Sighting:
    """Where the words were seen."""

    needles: Needles
    rows: Counter[str] = field(default_factory=Counter)
    conversations: set[int] = field(default_factory=set)
    memories: set[int] = field(default_factory=set)
    pointers: dict[str, Pointer] = field(default_factory=dict)  # To one occurrence of each of the topics' words.

    def look(self, cell: Cell, conversation_id: int | None = None) -> None:
        if not self.needles.holds(worded(cell)):
            return
        self.rows[cell.table] += 1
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


async def look_for(own: Own, *sought: Needles) -> list[Sighting]:
    traces = Traces(own.tx.connection, own.space_id)
    sightings = [Sighting(each) for each in sought]

    def look(cells: Iterable[tuple[Cell, int | None]]) -> None:
        for cell, conversation_id in cells:
            for each in (each for each in sightings if each.needles):
                each.look(cell, conversation_id)

    async for batch in traces.messages():
        await asyncio.to_thread(look, ((Cell("messages", m.id, "text", m.text), m.conversation_id) for m in batch))
    await asyncio.to_thread(look, [(cell, None) for cell in await traces.cells()])
    return sightings


async def follow(own: Own, topics: Iterable[Iterable[Pointer]]) -> list[list[str]]:
    """The words that the pointers lead to now."""
    traces = Traces(own.tx.connection, own.space_id)

    async def word(table: str, row: int, column: str, number: int, start: int, end: int) -> str:
        return "".join(bare(fold(text)[start:end]) for text in _nth(await traces.value(table, row, column), number))

    return [[await word(*pointer) for pointer in topic] for topic in topics]


def _nth(value: Any, number: int) -> Iterator[str]:
    return (text for at, text in enumerate(strings(value)) if at == number)
