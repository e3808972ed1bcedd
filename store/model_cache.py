"""One space's cache of model answers, by the digest of what was asked, and the queue for asking again."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import select

from store.bound import Bound, chunks
from store.conversations import VISIBLE
from store.tables.history import conversations
from store.tables.model_cache import model_answers


class ModelCache(Bound):
    async def get(self, digests: Iterable[str]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for some in chunks(digests):
            query = select(model_answers.c.digest, model_answers.c.claims).where(
                self.mine(model_answers, model_answers.c.digest.in_(some))
            )
            found |= {row.digest: row.claims for row in await self.connection.execute(query)}
        return found

    async def put(self, answers: Sequence[tuple[int, str, Any]]) -> None:
        """Store answers, each as a conversation's id, a digest and the claims."""
        names = ("conversation_id", "digest", "claims")
        await self._insert_new(model_answers, [dict(zip(names, each, strict=True)) for each in answers])

    async def forget(self, conversation_ids: Iterable[int]) -> None:
        """Delete the answers about these conversations. They quote them, so they must go when any of their words do."""
        for some in chunks(conversation_ids):
            await self._delete(model_answers, model_answers.c.conversation_id.in_(some))

    async def read_again(self, *, only_foreign: bool) -> int:
        """Put distilled conversations back among those that wait."""
        chosen = conversations.c.needs_model if only_foreign else conversations.c.claimed
        return await self._update(conversations, VISIBLE, chosen, waiting=True, distilled_through=0)
