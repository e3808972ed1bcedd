"""Taking your memories away as files."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from skills.core.app import App
from skills.core.commands import LOCAL_ONLY, Arguments, Id, InSpace, Yes, command
from skills.core.context import Context
from skills.core.disk import EXPORTS, expanded
from skills.core.errors import Refusal
from skills.core.hooks import chore, restores
from skills.core.jobs import Job, resume
from skills.core.ports.saved import Saved
from skills.core.replies import Reply, cmd
from skills.export import copies
from skills.ingest.payload import RestoreAnswer
from store.records import TaskStatus

TOPIC = "Agents"
Format = Literal["jsonl", "markdown", "obsidian", "gbrain", "openclaw", "hermes"]


class Export(Arguments):
    format: Format = Field("jsonl", description="jsonl holds everything. The others hold your active memories.")
    to: Annotated[str | None, LOCAL_ONLY] = Field(None, description="The folder to write in.")
    sensitive: bool = Field(False, description="Include memories about health or money.")
    conversations: bool = Field(False, description="Include whole conversations, in markdown or obsidian.")
    yes: Yes = False
    space: InSpace = None


class Answer(Arguments):
    id: Id
    trusted: bool


@command("export", "Take your memories away as files.", topic=TOPIC)
async def export(ctx: Context, args: Export) -> Reply:
    from skills.export import writing  # Slow to load.

    if args.conversations and args.format not in ("jsonl", "markdown", "obsidian"):
        raise Refusal(f"The {args.format} format has no place for conversations. Use markdown, obsidian or jsonl.")
    order = writing.Order(args.format, args.sensitive, args.conversations)
    if not ctx.local:
        if args.format == "hermes":
            raise Refusal(
                "Hermes's files are written in place. Ask the operator for “hearthkeep connect hermes”, "
                f"and see what would fit with {cmd('budget')}."
            )
        return await writing.to_chat(ctx, order)
    if not args.to:
        raise Refusal("Say where it should go: add --to FOLDER.")
    root = Path(os.path.realpath(expanded(args.to)))  # Path.resolve would raise on a loop of links.
    if args.format != "hermes":
        return await writing.to_folder(ctx, order, root)
    if args.sensitive:
        raise Refusal(f"For Hermes, {cmd('send-sensitive on')} decides that. Leave out --sensitive.")
    from skills.agents.hermes.export import export_hermes  # Slow to load.

    return await export_hermes(ctx, root)


@command("restore-answer", "Say whether an export's decisions stand.", topic=TOPIC, where="buttons")
async def answer(ctx: Context, args: Answer) -> Reply:
    async with ctx.write() as space_tx:
        task = await space_tx.tasks.get(args.id)
        if (
            not task
            or task.status != TaskStatus.REVIEW
            or not await resume(space_tx, task, RestoreAnswer(trusted=args.trusted))
        ):
            raise Refusal(f"That question is answered already. See {cmd('board')}.")
    text = "Restoring your memories as they were." if args.trusted else "Those memories will wait for your review."
    return Reply(text, private=False, replaces=True, task=task.id)


@chore(3600)
async def _clear_old(app: App) -> None:
    for folder in app.options.data.glob(f"profiles/*/{EXPORTS}"):
        copies.clear(folder)


@restores
async def _restore(job: Job, saved: list[Saved]) -> None:
    from skills.export.restoring import restore  # It loads NumPy.

    await restore(job, saved)
