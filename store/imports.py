"""What an import would add to a space, and taking back what one did add."""

from collections.abc import Sequence

from sqlalchemy import func, select

from store.conversations import Conversations
from store.records import Conversation
from store.tables.history import conversations, messages
from store.tables.memory import evidence, memories


class Imports(Conversations):
    async def would_gain(self, batch: Sequence[Conversation]) -> list[int]:
        """What `add` would return, with nothing written."""
        ids = await self._ids(each.key for each in batch)
        return [len(positions) for positions in await self._new(batch, ids)]

    async def latest(self) -> list[int]:
        """The tasks whose messages are stored, the latest first."""
        query = select(messages.c.task_id).where(self.mine(messages, messages.c.task_id.is_not(None)))
        query = query.group_by(messages.c.task_id).order_by(func.max(messages.c.id).desc())
        return list(await self.connection.scalars(query))

    async def touched(self, task_id: int) -> list[int]:
        """The conversations to which this task added messages."""
        query = select(messages.c.conversation_id).where(self.mine(messages, messages.c.task_id == task_id))
        return list(await self.connection.scalars(query.distinct().order_by(messages.c.conversation_id)))

    async def message_ids(self, task_id: int, conversation_ids: Sequence[int]) -> set[int]:
        chosen = self.mine(messages, messages.c.conversation_id.in_(conversation_ids), messages.c.task_id == task_id)
        return set(await self.connection.scalars(select(messages.c.id).where(chosen)))

    async def quoting(self, task_id: int, conversation_ids: Sequence[int] | None = None) -> list[int]:
        """The memories with evidence in this task's messages."""
        query = select(evidence.c.memory_id).join(messages, messages.c.id == evidence.c.message_id)
        query = query.where(self.mine(evidence, messages.c.task_id == task_id))
        if conversation_ids is not None:
            query = query.where(self.mine(messages, messages.c.conversation_id.in_(conversation_ids)))
        return list(await self.connection.scalars(query.distinct()))

    async def superseded_by(self, memory_id: int) -> list[int]:
        query = select(memories.c.id).where(self.mine(memories, memories.c.superseded_by == memory_id))
        return list(await self.connection.scalars(query))

    async def take_back(self, task_id: int, conversation_ids: Sequence[int]) -> None:
        """Delete the task's messages from these conversations, and the conversations that are then empty."""
        chosen = messages.c.conversation_id.in_(conversation_ids) & (messages.c.task_id == task_id)
        await self.index.remove(chosen)
        await self._delete(messages, chosen)
        left = select(messages.c.id).where(self.mine(messages, messages.c.conversation_id == conversations.c.id))
        empty = self.mine(conversations, conversations.c.id.in_(conversation_ids), ~left.exists())
        await self.delete(list(await self.connection.scalars(select(conversations.c.id).where(empty))))
