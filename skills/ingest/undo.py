"""Takes an import back: its messages, and the memories that rest on nothing else."""

from collections import Counter

from skills.board.jobs import BOT, Job
from skills.fingerprints import digest
from skills.replies import Reply
from skills.review.changes import Editor, editing
from skills.text import count
from store.bound import chunks
from store.imports import Imports
from store.memories import typed
from store.records import Author, Memory, Status

BATCH = 20


async def run_undo(job: Job) -> Reply:
    task_id = job.payload["task"]
    tally = Counter[str](job.state.get("undone", {}))
    async with job.app.db.reading(job.space_id) as own:
        touched = await Imports(own.tx.connection, own.space_id).touched(task_id)
    total = tally["conversations"] + len(touched)
    for some in chunks(touched, BATCH):
        await job.progress("Undoing", tally["conversations"] / total)
        async with job.step() as own, editing(job.app, own, BOT, deal=False) as editor:
            imports = Imports(own.tx.connection, own.space_id)
            going = await imports.message_ids(task_id, some)
            for memory_id in await imports.quoting(task_id, some):
                # Read one by one, because erasing one memory can restore another.
                if memory := await own.memories.get(memory_id):
                    tally["memories"] += await _release(editor, imports, memory, going)
            await imports.take_back(task_id, some)
            tally["conversations"] += len(some)
            job.state["undone"] = dict(tally)
    async with job.step() as own, editing(job.app, own, BOT):
        # Without its key, the same file starts a task of its own, from the beginning.
        await own.tasks.update(task_id, key=None, state={}, result=None)
        await own.tasks.comment(task_id, BOT, "Undone.")
    data = {name: tally[name] for name in ("conversations", "memories")}
    text = f"I took back {count(data['conversations'], 'conversation')} and {count(data['memories'], 'memory')}."
    return Reply(f"{text} You can import it again.", "Import undone", private=False, data=data | {"task": task_id})


async def _release(editor: Editor, imports: Imports, memory: Memory, going: set[int]) -> bool:
    """Whether the memory was erased."""
    own = editor.own
    if staying := {each.conversation_id for each in memory.evidence if each.message_id not in going}:
        lost = {each.conversation_id for each in memory.evidence if each.author == Author.PERSON} - staying
        history = await own.memories.history(memory.id)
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
    for loser in await own.memories.some(await imports.superseded_by(memory.id)):
        changes = [
            each for each in await own.memories.history(loser.id) if each.after.get("superseded_by") == memory.id
        ]
        if memory.superseded_by not in (None, loser.id):
            await editor.change(loser, "relinked", superseded_by=memory.superseded_by)
        elif changes and loser.status == Status.SUPERSEDED:
            await editor.change(loser, "restored", **typed(changes[-1].before))
    if memory.status == Status.REJECTED:
        await own.fingerprints.add([digest(editor.app.db.key, memory.text)], "rejected")
    editor.touched.update(memory.conflicts_with)
    await editor.erase(memory)
    return True
