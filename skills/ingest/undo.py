"""Takes an import back: its messages, and the memories that rest on nothing else."""

from collections import Counter

from skills.core.hooks import UNDO_FOLLOWERS
from skills.core.jobs import BOT, Job, Payload
from skills.core.replies import Reply
from skills.memory.changes import Editor, editing
from skills.memory.erasures import schedule_sweep
from skills.memory.repeats import was_merged
from skills.text.fingerprints import digest
from skills.text.strings import count
from store.bound import chunks
from store.imports import Imports
from store.memories import typed
from store.records import Author, Memory, Status

BATCH = 20


class UndoPayload(Payload):
    task: int  # The import to take back.


async def run_undo(job: Job) -> Reply:
    task_id = UndoPayload.of(job.task).task
    tally = Counter[str](job.state.get("undone", {}))
    async with job.app.db.reading(job.space_id) as space_tx:
        touched = await space_tx.imports.touched(task_id)
    total = tally["conversations"] + len(touched)
    for some in chunks(touched, BATCH):
        await job.progress("Undoing", tally["conversations"] / total)
        async with job.step() as space_tx, editing(job.app, space_tx, BOT, deal=False) as editor:
            imports = space_tx.imports
            going = await imports.message_ids(task_id, some)
            for memory_id in await imports.quoting(task_id, some):
                # Read one by one, because erasing one memory can restore another.
                if memory := await space_tx.memories.get(memory_id):
                    tally["memories"] += await _release(editor, imports, memory, going)
            await imports.take_back(task_id, some)
            await space_tx.model_cache.forget(some)
            await schedule_sweep(space_tx.tx, indexes=[job.space_id])
            tally["conversations"] += len(some)
            job.state["undone"] = dict(tally)
    async with job.step() as space_tx, editing(job.app, space_tx, BOT):
        # Without its key, the same file starts a task of its own, from the beginning.
        await space_tx.tasks.update(task_id, key=None, state={}, result=None)
        await space_tx.tasks.comment(task_id, BOT, "Undone.")
    for follower in UNDO_FOLLOWERS:
        await follower(job)
    data = {name: tally[name] for name in ("conversations", "memories")}
    text = f"I took back {count(data['conversations'], 'conversation')} and {count(data['memories'], 'memory')}."
    return Reply(f"{text} You can import it again.", "Import undone", private=False, data=data | {"task": task_id})


async def _release(editor: Editor, imports: Imports, memory: Memory, going: set[int]) -> bool:
    """Erase a memory that rests only on these messages, or else lower its confidence. Returns whether it went."""
    space_tx = editor.space_tx
    losers = await space_tx.memories.some(await imports.superseded_by(memory.id))
    # The quotes that it got from a memory that said less do not bear it out.
    borrowed = {each.message_id for loser in losers if was_merged(loser) for each in loser.evidence}
    if staying := {each.conversation_id for each in memory.evidence if each.message_id not in going | borrowed}:
        lost = {each.conversation_id for each in memory.evidence if each.author == Author.PERSON} - staying
        history = await space_tx.memories.history(memory.id)
        earlier = [
            each.before["confidence"] for each in history if each.action == "confirmed" and "confidence" in each.before
        ]
        lower = sorted({value for value in earlier if isinstance(value, float) and value < memory.confidence})
        if lost and lower:
            times = (each.said_at for each in memory.evidence if each.message_id not in going and each.said_at)
            said_at = min(times, default=memory.said_at)
            await editor.change(memory, "unconfirmed", confidence=lower[-len(lost) :][0], said_at=said_at)
        editor.touched.add(memory.id)
        return False
    for loser in losers:
        changes = [
            each for each in await space_tx.memories.history(loser.id) if each.after.get("superseded_by") == memory.id
        ]
        if memory.superseded_by not in (None, loser.id):
            await editor.change(loser, "relinked", superseded_by=memory.superseded_by)
        elif changes and loser.status == Status.SUPERSEDED:
            await editor.change(loser, "restored", **typed(changes[-1].before))
    if memory.status == Status.REJECTED:
        await space_tx.fingerprints.add([digest(editor.app.db.key, memory.text)], "rejected")
    editor.touched.update(memory.conflicts_with)
    await editor.erase(memory)
    return True
