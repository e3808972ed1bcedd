"""Putting a stored history back in the queue, to be read by today's distiller."""

from skills.core.context import Context
from skills.core.jobs import BOT
from skills.memory.changes import editing
from store.database import SpaceTransaction
from store.records import Author, Form, Memory, Status

STEP = 100
_READ_AGAIN = (Form.CHAT, Form.SHARE, Form.INSTRUCTIONS)


async def start_over(ctx: Context) -> None:
    """Proposals that nobody has answered make way for new ones. Whatever was kept, changed or rejected stays."""
    async with ctx.write() as space_tx:
        # First, so that a crash in what follows can only leave too many proposals.
        await space_tx.model_cache.read_again(only_foreign=False)
        waiting = [each.id for each in await space_tx.memories.all([Status.PENDING], bare=True) if each.task_id]
    for at in range(0, len(waiting), STEP):
        async with ctx.write() as space_tx, editing(ctx.app, space_tx, BOT, deal=False) as editor:
            for memory in await space_tx.memories.some(waiting[at : at + STEP]):
                if await _is_unanswered(space_tx, memory):
                    await editor.erase(memory)


async def _is_unanswered(space_tx: SpaceTransaction, memory: Memory) -> bool:
    """Found in the person's chats, where it can be found again, and touched by nobody since."""
    sources = await space_tx.conversations.get({each.conversation_id for each in memory.evidence})
    return (
        memory.status == Status.PENDING
        and any(each.author == Author.PERSON for each in memory.evidence)
        and all(each.form in _READ_AGAIN and each.claimed for each in sources)
        and all(change.by == BOT for change in await space_tx.memories.history(memory.id))
    )
