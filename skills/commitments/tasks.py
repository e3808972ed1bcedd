"""Keeping a commitment's task in step with its memory."""

from typing import Any

from skills.core.jobs import BOT
from skills.text.strings import day
from store.database import SpaceTransaction
from store.records import Destination, Memory, Sensitivity, Status, TaskStatus
from store.tasks import OPEN


def is_commitment(memory: Memory | None) -> bool:
    """Whether a memory belongs on the board. One whose day has passed is still to be done."""
    return bool(
        memory and memory.destination == Destination.SCHEDULED_TASK and memory.status in (Status.ACTIVE, Status.EXPIRED)
    )


def key_of(memory_id: int) -> str:
    return f"commitment:{memory_id}"


def _title(memory: Memory) -> str:
    # The board is shown in messages that are kept, also where sensitive text may not be.
    return memory.text if memory.sensitivity == Sensitivity.NONE else f"A sensitive commitment (memory {memory.id})"


async def follow(space_tx: SpaceTransaction, memory_id: int, memory: Memory | None) -> None:
    """Add, change or delete a memory's task. `memory` is as it is now, or None if it is being erased."""
    key = key_of(memory_id)
    if not (task := await space_tx.tasks.keyed(key)):
        if memory and is_commitment(memory) and memory.status == Status.ACTIVE:
            await space_tx.tasks.add(_title(memory), key=key, due_at=memory.expires_at, memory_id=memory.id)
        return
    values: dict[str, Any] = {}
    if memory is None:
        await space_tx.tasks.delete(task.id)
        return
    if (task.title, task.due_at) != (_title(memory), memory.expires_at):
        values |= {"title": _title(memory), "due_at": memory.expires_at}
    if task.due_at != memory.expires_at:
        await space_tx.tasks.comment(task.id, BOT, f"Now due {day(memory.expires_at) or 'on no day'}.")
    if not is_commitment(memory) and task.status in OPEN:
        values |= {"status": TaskStatus.CANCELLED, "state": task.state | {"follows": True}}
        await space_tx.tasks.comment(
            task.id, BOT, f"Cancelled: memory {memory.id} is no longer a commitment that you keep."
        )
    elif is_commitment(memory) and task.status == TaskStatus.CANCELLED and task.state.get("follows"):
        values |= {"status": TaskStatus.TODO, "state": task.state | {"follows": False}}
        await space_tx.tasks.comment(task.id, BOT, f"Open again, as memory {memory.id} is back.")
    if values:
        await space_tx.tasks.update(task.id, **values)
        # A reminder that is still in the queue would now be wrong.
        unsent = [post for post in await space_tx.posts.showing([memory.id]) if not post.message and not post.card]
        if unsent and task.state.get("reminded"):
            await space_tx.posts.withdraw(post.id for post in unsent)
            await space_tx.tasks.update(task.id, state=values.get("state", task.state) | {"reminded": None})
