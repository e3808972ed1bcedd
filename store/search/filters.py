"""What a search is narrowed to, and the rows that this leaves."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, func, select

from store.bound import Bound, Condition, Query
from store.records import Author, Kind, Status
from store.tables.history import conversations, messages
from store.tables.memory import evidence, memories

SAID_AT = func.coalesce(messages.c.said_at, conversations.c.started_at)
ENDED = (Status.SUPERSEDED, Status.EXPIRED)


@dataclass(frozen=True)
class Filters:
    since: float | None = None  # Said at or after this time.
    until: float | None = None  # Said before this time.
    source: str | None = None  # "chatgpt", "claude", …
    kind: Kind | None = None  # For the history: messages that are evidence of a memory of this kind.
    project: str | None = None  # Memories: this project's and the global ones. History: this project's alone.
    author: Author | None = None  # History only.
    as_of: float | None = None  # What was true, or had been said, just before this time.
    superseded: bool = False  # Memories only: those that were replaced or have expired, too.

    @property
    def before(self) -> float | None:
        return min((each for each in (self.until, self.as_of) if each is not None), default=None)


class Filtering(Bound):
    def of_conversations(self, filters: Filters) -> list[Condition]:
        named = {"source": filters.source, "project": filters.project}
        return [func.lower(conversations.c[name]) == func.lower(value) for name, value in named.items() if value]

    def of_messages(self, filters: Filters) -> list[Condition]:
        """Conditions on a message joined with its conversation."""
        return self.of_conversations(filters) + self._of_message(filters, SAID_AT)

    def _of_message(self, filters: Filters, said_at: ColumnElement[Any]) -> list[Condition]:
        conditions = []
        if filters.since is not None:
            conditions.append(said_at >= filters.since)
        if filters.before is not None:
            conditions.append(said_at < filters.before)
        if filters.author:
            conditions.append(messages.c.author == filters.author)
        if filters.kind:
            kept = (memories.c.kind == filters.kind, memories.c.status != Status.REJECTED)
            quoted = select(evidence.c.message_id).join(memories, memories.c.id == evidence.c.memory_id)
            conditions.append(messages.c.id.in_(quoted.where(self.mine(evidence, *kept))))
        return conditions

    def passing(self, filters: Filters) -> Query:
        """The ids of the messages that pass. With no join, this reads little but the index of messages."""
        started = select(conversations.c.started_at).where(conversations.c.id == messages.c.conversation_id)
        conditions = self._of_message(filters, func.coalesce(messages.c.said_at, started.scalar_subquery()))
        if named := self.of_conversations(filters):
            chosen = select(conversations.c.id).where(self.mine(conversations, *named))
            conditions.append(messages.c.conversation_id.in_(chosen))
        return select(messages.c.id).where(self.mine(messages, *conditions))

    def of_memories(self, filters: Filters, now: float) -> list[Condition]:
        conditions = [memories.c.folded_into.is_(None), *_standing(filters, now)]
        if filters.kind:
            conditions.append(memories.c.kind == filters.kind)
        if filters.project:
            same = func.lower(memories.c.project) == func.lower(filters.project)
            conditions.append(memories.c.project.is_(None) | same)
        if said := self.of_messages(Filters(filters.since, filters.until, filters.source)):
            quoted = (
                select(evidence.c.memory_id)
                .join(messages, messages.c.id == evidence.c.message_id)
                .join(conversations, conversations.c.id == messages.c.conversation_id)
            )
            conditions.append(memories.c.id.in_(quoted.where(self.mine(evidence, *said))))
        return conditions


def _standing(filters: Filters, now: float) -> list[Condition]:
    moment = now if filters.as_of is None else filters.as_of
    begun = [] if filters.as_of is None else [func.coalesce(memories.c.said_at, 0) < moment]
    active, ended = memories.c.status == Status.ACTIVE, memories.c.status.in_(ENDED)
    if filters.superseded:
        return [*begun, active | ended]
    if filters.as_of is not None:
        active |= ended & (func.coalesce(memories.c.ended_at, memories.c.expires_at) >= moment)
    # An expiry is the last second of its day, and a day asked about ends at the midnight after it.
    return [*begun, active, memories.c.expires_at.is_(None) | (memories.c.expires_at >= moment - 1)]
