"""Asking for an import to be taken back."""

from typing import Annotated

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, Id, InSpace, Yes, command, question
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import job
from skills.core.jobs import Job, show, start
from skills.core.replies import Reply, cmd
from skills.ingest.undo import UndoPayload, run_undo
from skills.text.strings import count
from store.database import SpaceTransaction
from store.records import Task, TaskStatus
from store.tasks import OPEN

TOPIC = "Import"


class UndoImport(Arguments):
    task: Annotated[Id | None, POSITIONAL] = Field(None, description="The import's task. Leave it out for the latest.")
    space: InSpace = None
    yes: Yes = False


async def _undoable(space_tx: SpaceTransaction, task_id: int | None) -> Task:
    stored = await space_tx.imports.latest()
    if task_id is not None:
        stored = [task_id] if task_id in stored else []
    for each in stored:
        if (task := await space_tx.tasks.get(each)) and task.kind == "import":
            return task
    which = "No import has" if task_id is None else f"Task {task_id} is not an import that has"
    raise Refusal(f"{which} anything stored in this space, so there is nothing to undo. See {cmd('board')}.")


@command("undo-import", "Take an import back, so that it can be run again clean.", topic=TOPIC)
async def undo_import(ctx: Context, args: UndoImport) -> Reply:
    async with ctx.read() as space_tx:
        task = await _undoable(space_tx, args.task)
        conversations = len(await space_tx.imports.touched(task.id))
    if not args.yes:
        text = (
            f"This removes what it added to {count(conversations, 'conversation')}, and the memories that rest on "
            "nothing else, even those that you approved or edited. What you rejected or forgot stays that way."
        )
        return question(Reply(text, f"Undo task {task.id}, {task.title}?"), "Undo it", "undo-import", task=task.id)
    async with ctx.write() as space_tx:
        if (now := await space_tx.tasks.get(task.id)) and now.status in OPEN:
            await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, result=None)
            await show(ctx.app, space_tx, now, Reply("Stopped, to be undone.", private=False))
    return await start(ctx, "undo-import", f"undo-import:{task.id}", f"Undo task {task.id}", UndoPayload(task=task.id))


@job("undo-import")
async def undo_job(job: Job) -> Reply:
    return await run_undo(job)
