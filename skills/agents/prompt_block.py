"""Memories as a block for a prompt, within a budget of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

from skills.core.app import App
from skills.core.ports.chat_models import tokens
from skills.memory.disclosure import by_value, is_detail, leaving, line, permission
from skills.procedures import library
from store.records import Destination, Memory
from store.search.filters import Filters

HEADING = "What the user has approved for you to know, in their own words. Each line ends with its date and limits."
FEWEST_TOKENS = 50
MOST_RECALLED = 10
_SPARE = 30  # Recalled beyond the limit, in case the best ones must be held back.


@dataclass(frozen=True)
class Block:
    text: str
    memories: list[Memory]
    left_out: int

    @property
    def tokens(self) -> int:
        return tokens(self.text) if self.text else 0


def within(memories: Sequence[Memory], budget: int, *, admits_gaps: bool = True) -> Block:
    """A block of as many memories as fit the budget, the earlier first. None is cut short, as its limits come last."""

    def drawn(lines: Sequence[str], rest: int) -> str:
        return "\n".join([HEADING, *lines, *([f"({rest:,} more did not fit.)"] if rest and admits_gaps else [])])

    chosen: list[Memory] = []
    lines: list[str] = []
    room = budget - tokens(drawn([], len(memories)))
    for memory in memories:
        entry = f"- {line(memory)}"
        if (cost := tokens(f"\n{entry}")) <= room:
            room -= cost
            chosen.append(memory)
            lines.append(entry)
    rest = len(memories) - len(chosen)
    return Block(drawn(lines, rest) if chosen else "", chosen, rest)


async def recalled(app: App, space_id: int, query: str, filters: Filters, limit: int) -> tuple[list[Memory], str]:
    """What fits the query and may leave, best first, with a caveat. The household's memories are another space's."""
    from skills.recall.memories import recall_memories  # It loads NumPy.

    found = await recall_memories(app, space_id, query, filters, limit=limit + _SPARE, shared=False)
    async with app.db.reading(space_id) as space_tx:
        granted = await permission(space_tx)
    hits = [each for each in found.hits if granted.allows(each.memory)][:limit]
    # An agent that has been told a procedure is using it, which keeps it out of the archive.
    if hits and hits[0].close and hits[0].memory.destination in (Destination.SKILL, Destination.ARCHIVE):
        async with app.db.writing(space_id) as space_tx:
            await library.used(app, space_tx, hits[0].memory.id)
    return [each.memory for each in hits], found.caveat


async def standing(app: App, space_id: int, project: str | None, *, recalls: bool) -> list[Memory]:
    """What an agent should know whatever the question, the most valuable first.

    Project notes need their project's name. Those that have none come last, and not at all if the agent `recalls`.
    """
    async with app.db.reading(space_id) as space_tx:
        going = (await leaving(space_tx)).memories
    scopes = ("", (project or "").casefold())
    kept = [m for m in going if m.destination != Destination.ARCHIVE and (m.project or "").casefold() in scopes]
    kept = [each for each in kept if each.project or not (recalls and is_detail(each))]
    return sorted(by_value(kept), key=lambda each: (not each.pinned, not each.project, is_detail(each)))


async def context(app: App, space_id: int, query: str, project: str | None, budget: int) -> Block:
    """The block for a space. With a query, what fits it comes straight after what is pinned."""
    memories = await standing(app, space_id, project, recalls=False)
    if query:
        fitting, _ = await recalled(app, space_id, query, Filters(project=project), MOST_RECALLED)
        ordered = [*(each for each in memories if each.pinned), *fitting, *memories]
        memories = list({each.id: each for each in ordered}.values())
    return within(memories, budget)
