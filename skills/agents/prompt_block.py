"""What an agent is told, within a budget of tokens: the portrait or its core, and what bears on a message."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from skills.core.app import App
from skills.core.ports.chat_models import tokens
from skills.memory import disclosure, portrait
from skills.memory.portrait import Rewording, rewordings
from skills.memory.showing import last_said
from skills.procedures import library
from skills.recall.results import MemoryHit
from skills.text.strings import day, squeeze
from store.records import Destination, Memory
from store.search.filters import Filters

BEARING = "What the user has approved that bears on this:"
HELD_BACK = "Something about health or money bears on this, but is not released to you. Ask the user if it matters."
NOT_ALL = "Some facts about health or money are not released to you, so do not assume that there are none."
FEWEST_TOKENS = 50
MOST_RECALLED = 5  # Even within the budget, more would bury what matters.
_SPARE = 30  # Recalled beyond the limit, in case the best ones must be held back.


@dataclass(frozen=True)
class Block:
    text: str
    memories: list[Memory]
    left_out: int

    @property
    def tokens(self) -> int:
        return tokens(self.text) if self.text else 0


@dataclass(frozen=True)
class Recalled:
    hits: list[MemoryHit] = field(default_factory=list)  # Those that are close and may leave, best first.
    held_back: bool = False  # A sensitive one is close too.
    caveat: str = ""


def _cost(lines: Sequence[str]) -> int:
    return sum(tokens(f"{each}\n") for each in lines)


def _line(hit: MemoryHit) -> str:
    if hit.shared:
        return squeeze(f"- {hit.memory.reason.rstrip('.')}, in their words: {disclosure.line(hit.memory)}")
    said = day(last_said(hit.memory))
    return squeeze(f"- {portrait.line_of(hit.memory)}" + (f" (said {said})" if said else ""))


def within(found: Recalled, budget: int) -> Block:
    """As many hits as fit the budget, the better first. None is cut short, as its limits come last."""
    warning = [HELD_BACK] if found.held_back and _cost([HELD_BACK]) <= budget else []
    lines, told = [BEARING], []
    for hit in found.hits:
        if _cost([*lines, line := _line(hit), *warning]) <= budget:
            lines.append(line)
            told.append(hit.memory)
    return Block("\n".join([*(lines if told else []), *warning]), told, len(found.hits) - len(told))


async def recalled(app: App, space_id: int, query: str, filters: Filters, limit: int) -> Recalled:
    from skills.recall.memories import recall_memories  # It loads NumPy.

    async with app.db.reading(space_id) as space_tx:
        shared = await disclosure.sends_household(space_tx)
    found = await recall_memories(app, space_id, query, filters, limit=limit + _SPARE, shared=shared)
    close = [each for each in found.hits if each.close]
    async with app.db.reading(space_id) as space_tx:
        own = await disclosure.permission(space_tx)
        common = await disclosure.household_permission(space_tx.tx) if any(each.shared for each in close) else own
    judged = [(each, common if each.shared else own) for each in close]
    hits = [each for each, granted in judged if granted.allows(each.memory)][:limit]
    # An agent that has been told a procedure is using it, which keeps it out of the archive.
    if hits and not hits[0].shared and hits[0].memory.destination in (Destination.SKILL, Destination.ARCHIVE):
        async with app.db.writing(space_id) as space_tx:
            await library.used(app, space_tx, hits[0].memory.id)
    return Recalled(hits, any(granted.withholds(each.memory) for each, granted in judged), found.caveat)


async def for_turn(app: App, space_id: int, message: str, budget: int) -> str:
    """What bears on a message, which is often nothing."""
    return within(await recalled(app, space_id, message, Filters(), MOST_RECALLED), budget).text


async def _standing(app: App, space_id: int, project: str | None) -> tuple[list[Memory], list[Rewording], bool]:
    """What an agent may know unasked, how a model has reworded it, and whether any of the core is held back."""
    async with app.db.reading(space_id) as space_tx:
        going, reworded = await disclosure.leaving(space_tx), await rewordings.load(space_tx)
    scopes = ("", (project or "").casefold())
    kept = [each for each in going.memories if (each.project or "").casefold() in scopes]
    kept = [each for each in kept if each.pinned or not disclosure.is_contact(each)]
    return kept, reworded, any(map(portrait.is_core, going.withheld))


async def core(app: App, space_id: int, budget: int) -> str:
    """What an agent must never get wrong, for the start of a conversation."""
    memories, reworded, partial = await _standing(app, space_id, None)
    warning = [NOT_ALL] if partial else []
    room = budget - _cost([portrait.HEADING, *warning])
    drawn = await asyncio.to_thread(portrait.core, memories, room, measure=tokens, reworded=reworded)
    return "\n".join([portrait.HEADING, drawn.text, *warning] if drawn.lines else warning)


async def context(app: App, space_id: int, query: str, project: str | None, budget: int) -> Block:
    """The portrait, and after it what bears on the query. Only what is pinned has a better claim to the budget."""
    memories, reworded, partial = await _standing(app, space_id, project)
    found = await recalled(app, space_id, query, Filters(project=project), MOST_RECALLED) if query else Recalled()
    room = budget - _cost([_gap(len(memories) + len(found.hits))])
    pinned = portrait.assemble([each for each in memories if each.pinned], None).text
    bearing = within(found, room - (_cost([portrait.HEADING, pinned]) if pinned else 0))
    # In a small block the warning would crowd out the facts.
    warning = [NOT_ALL] if partial and not found.held_back and budget >= 4 * _cost([NOT_ALL]) else []
    room -= bearing.tokens + _cost([portrait.HEADING, *warning])
    told = {each.id for each in bearing.memories}
    rest, first = [m for m in memories if m.id not in told], {each.id for each in memories if each.project}
    drawn = await asyncio.to_thread(portrait.assemble, rest, room, measure=tokens, first=first, reworded=reworded)
    told |= {each.id for each in drawn.memories}
    left_out = len({each.id for each in (*drawn.left_out, *(hit.memory for hit in found.hits))} - told)
    parts = [portrait.HEADING if drawn.lines else "", drawn.text, *warning, bearing.text]
    text = "\n".join(filter(None, [*parts, _gap(left_out) if left_out and told else ""]))
    return Block(text, [*drawn.memories, *bearing.memories], left_out)


def _gap(left_out: int) -> str:
    return f"({left_out:,} more did not fit.)"
