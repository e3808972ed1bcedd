"""The reads behind searching the history, for one space."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

from sqlalchemy import and_, case, func, select

from store.bound import IDS, Condition, chunks
from store.conversations import VISIBLE
from store.records import Author, Status
from store.search.filters import ENDED, SAID_AT, Filtering, Filters
from store.search.keywords import keyword_index
from store.tables.history import conversations, messages, sentence_vectors
from store.tables.memory import evidence, memories

LONGEST_PASSAGE = 5000
_IN_CONVERSATION = conversations.c.id == messages.c.conversation_id


@dataclass(frozen=True, slots=True)
class Passage:
    """A message as ranking sees it."""

    id: int
    conversation_id: int
    position: int
    author: str
    said_at: float | None
    spans: list[tuple[int, int]] | None
    vectors: bytes | None  # One for each span.
    text: str | None  # Only of one that has vectors, and only its start if it is very long.


class Finder(Filtering):
    async def with_words(self, terms: Sequence[str], limit: int, filters: Filters) -> dict[int, float]:
        """The best keyword scores of messages. Folded copies may be among them, which `passages` leaves out."""
        index = keyword_index(self.connection, self.space_id, messages)
        return await index.search(terms, limit, None if filters == Filters() else self.passing(filters))

    async def titled(self, terms: Sequence[str], limit: int) -> dict[int, str]:
        """The first message of each conversation whose title holds all the terms, with that title."""
        holds = [conversations.c.title.icontains(term, autoescape=True) for term in terms]
        # The sum keeps SQLite from walking all messages in the order of their ids, once for each title.
        first = select(func.min(messages.c.id + 0)).where(self.mine(messages, _IN_CONVERSATION)).scalar_subquery()
        query = select(first, conversations.c.title).where(self.mine(conversations, *holds)).limit(limit)
        return {key: title for key, title in await self.connection.execute(query) if key}

    async def passages(self, ids: Iterable[int], model: str | None, filters: Filters) -> list[Passage]:
        """Those of these messages that exist and pass the filters."""
        columns = (*messages.c["id", "conversation_id", "position", "author"], SAID_AT)
        text = case((sentence_vectors.c.id.is_not(None), func.substr(messages.c.text, 1, LONGEST_PASSAGE)))
        query = (
            select(*columns, *sentence_vectors.c["spans", "vectors"], text)
            .join_from(messages, conversations, _IN_CONVERSATION)
            .outerjoin(sentence_vectors, self._embedded_by(model))
            # In this form the planner is not tempted by the index on the column.
            .where(self.mine(messages, func.coalesce(conversations.c.folded_into, 0) == 0, *self.of_messages(filters)))
        )
        found: list[Passage] = []
        for some in chunks(sorted(ids)):
            found += starmap(
                Passage, (await self.connection.execute(query.where(messages.c.id.in_(IDS)), {"ids": some})).all()
            )
        return found

    def _embedded_by(self, model: str | None) -> Condition:
        same = and_(sentence_vectors.c.message_id == messages.c.id, sentence_vectors.c.model == (model or ""))
        return self.mine(sentence_vectors, same)

    async def unembedded(self, model: str, limit: int, after: int = 0) -> list[int]:
        """The person's messages that distilling will not come to, and that have no vectors by this model."""
        passed_by = (messages.c.id <= conversations.c.distilled_through) | ~conversations.c.claimed
        query = (
            select(messages.c.id)
            .join(conversations, _IN_CONVERSATION)
            .where(self.mine(messages, messages.c.id > after, messages.c.author == Author.PERSON, passed_by, VISIBLE))
            .where(~select(sentence_vectors.c.id).where(self._embedded_by(model)).exists())
        )
        return list(await self.connection.scalars(query.order_by(messages.c.id).limit(limit)))

    async def disowned(self, message_ids: Iterable[int]) -> list[tuple[int, int, int]]:
        """The message, start and end of the quotes in these messages whose memories were rejected or have ended."""
        over = memories.c.status.in_((Status.REJECTED, *ENDED))
        query = select(*evidence.c["message_id", "start", "end"]).join(memories, memories.c.id == evidence.c.memory_id)
        rows = await self.connection.execute(
            query.where(self.mine(evidence, evidence.c.message_id.in_(message_ids), over))
        )
        return [(row.message_id, row.start, row.end) for row in rows]

    async def messages_in(self, conversation_ids: Iterable[int]) -> list[int]:
        inside = self.mine(messages, messages.c.conversation_id.in_(list(conversation_ids)))
        return list(await self.connection.scalars(select(messages.c.id).where(inside)))

    async def superseded_in(self, conversation_ids: Iterable[int]) -> set[int]:
        """The superseded memories that quote these conversations."""
        inside = select(messages.c.id).where(self.mine(messages, messages.c.conversation_id.in_(conversation_ids)))
        query = select(memories.c.id).join_from(evidence, memories, memories.c.id == evidence.c.memory_id)
        quoting = self.mine(evidence, evidence.c.message_id.in_(inside), memories.c.status == Status.SUPERSEDED)
        return set(await self.connection.scalars(query.where(quoting)))

    async def has_vectors(self, model: str) -> bool:
        query = select(sentence_vectors.c.id).where(self.mine(sentence_vectors, sentence_vectors.c.model == model))
        return await self.connection.scalar(query.limit(1)) is not None
