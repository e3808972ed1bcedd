"""The order of the review queue, and how far a person has got through it."""

from dataclasses import dataclass, field
from typing import Literal

from skills.memory import portrait
from store.database import SpaceTransaction

_ROUND, _RANKS = "review round", "review ranks"
_CORE = 2  # Added to the importance, which is at most 1.
FEW = 10  # With no more than this left after the important ones, a pause is not worth its message.


async def line_up(space_tx: SpaceTransaction, *, save: bool = False) -> tuple[list[int], list[int]]:
    """The ids of what waits, by importance: those for the core of the portrait, and the rest.

    Ranking a memory takes far longer than reading its rank, so a write transaction should `save` them.
    """
    queued, known = await space_tx.memories.queued(), dict(await space_tx.notes.get(_RANKS) or ())
    ranks = {each: known[each] for each in queued if each in known}
    for memory in (new := await space_tx.memories.some(each for each in queued if each not in known)):
        ranks[memory.id] = round(portrait.importance(memory), 3) + (_CORE if portrait.is_core(memory) else 0)
    if save and (new or (known and not queued)):
        await space_tx.notes.put(_RANKS, list(ranks.items()) or None)
    ordered = sorted(ranks, key=lambda each: (-ranks[each], each))
    first = sum(rank >= _CORE for rank in ranks.values())
    return ordered[:first], ordered[first:]


@dataclass
class Round:
    """One pass through the cards. It holds only ids, and is kept as a note of the space."""

    dealt: list[int] = field(default_factory=list)  # In order, which gives each card its place.
    total: int = 0  # 0 while an import is still finding more.
    shown_total: int = 0  # The total on the oldest card that is out.
    stage: Literal["", "core", "rest"] = ""  # Empty until a card is out, and again after a pause.
    later: list[int] = field(default_factory=list)  # Skipped or put off. They get no new card.
    paged: float = 0  # When a memory was last decided on a page.

    @classmethod
    async def of(cls, space_tx: SpaceTransaction) -> "Round":
        return cls(**await space_tx.notes.get(_ROUND) or {})

    async def save(self, space_tx: SpaceTransaction) -> None:
        note = None if self == Round() else vars(self)
        if note != await space_tx.notes.get(_ROUND):
            await space_tx.notes.put(_ROUND, note)

    def place(self, memory_id: int) -> int | None:
        """Its card's number, where there are several."""
        return self.dealt.index(memory_id) + 1 if self.total > 1 and memory_id in self.dealt else None

    def restart(self) -> None:
        self.dealt, self.total, self.shown_total, self.stage = [], 0, 0, ""
