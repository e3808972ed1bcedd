"""One space's proposals from consolidation."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from sqlalchemy import select

from store.bound import Bound
from store.tables.dreams import proposals
from store.tables.memory import conflicts, evidence

Action = Literal["merge", "supersede", "expire", "shorten", "restore", "keep", "widen", "load"]
State = Literal["open", "applied", "skipped", "outdated", "undone"]


@dataclass(slots=True)
class Proposal:
    """One line of a diff."""

    action: Action
    memory_id: int
    cites: list[int]  # The messages whose quotes bear it out.
    other_id: int | None = None  # The memory that stays, where this one gives way to it.
    text: str | None = None  # The shorter wording.
    digest: str = ""  # Of what is proposed, so that a line that was turned down is not put again.
    basis: str = ""  # Of its memories as they were, so that it is not applied to something else.
    dream: int = 0  # The task that proposed it.
    state: State = "open"
    batch: str | None = None  # Of the changes that applying it made.
    lent: list[int] = field(default_factory=list)  # The messages whose evidence a merge gave to the other memory.
    id: int = 0


class Proposals(Bound):
    async def add(self, proposal: Proposal) -> None:
        values = {name: value for name, value in asdict(proposal).items() if name != "id"}
        proposal.id = await self._insert(proposals, **values)

    async def all(self, *states: State) -> list[Proposal]:
        rows = await self._select(proposals, proposals.c.state.in_(states))
        return [Proposal(**{each.name: getattr(row, each.name) for each in fields(Proposal)}) for row in rows]

    async def update(self, proposal_id: int, **values: Any) -> None:
        await self._update(proposals, proposals.c.id == proposal_id, **values)

    async def drop_undecided(self) -> None:
        await self._delete(proposals, proposals.c.state.in_(("open", "outdated")))

    async def weighed_pairs(self) -> set[frozenset[int]]:
        """The memories that have been put to their owner as a conflict."""
        query = select(*conflicts.c["old_id", "new_id"]).where(self.mine(conflicts))
        return {frozenset(row) for row in await self.connection.execute(query)}

    async def take_back_evidence(self, memory_id: int, message_ids: Iterable[int]) -> None:
        await self._delete(evidence, evidence.c.memory_id == memory_id, evidence.c.message_id.in_(message_ids))
