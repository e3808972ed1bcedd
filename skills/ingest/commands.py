"""Starting an import, and answering its questions."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from skills.core.commands import FILE, LOCAL_ONLY, POSITIONAL, Arguments, Id, InSpace, Yes, command
from skills.core.context import Context
from skills.core.disk import expanded
from skills.core.errors import Blocked, FinalRefusal, Refusal
from skills.core.hooks import job
from skills.core.jobs import Job, resume, show, stop
from skills.core.replies import Reply, cmd
from skills.ingest import report
from skills.ingest.job import run_import
from skills.ingest.never_commands import change_rules
from skills.ingest.payload import ImportAnswers, ImportOptions, ImportPayload
from skills.ingest.starting import start_import

TOPIC = "Import"
EXAMPLE = Path(__file__).with_name("example.json")


class Import(Arguments):
    file: Annotated[list[Any], POSITIONAL, FILE] = Field([], description="The export, just as you got it.")
    after: date | None = Field(None, description="Only conversations begun on or after this day, as YYYY-MM-DD.")
    before: date | None = Field(None, description="Only conversations begun before this day, as YYYY-MM-DD.")
    limit: int | None = Field(None, ge=1, le=10**9, description="Only the first so many conversations in the file.")
    dry_run: bool = Field(False, description="Report what is in it, and store nothing.")
    no_distil: bool = Field(False, description="Only store the text and make it searchable by keyword.")
    account: str | None = Field(None, max_length=200, description="Your name, email or id, in a Team export.")
    example: bool = Field(False, description="Import a small, invented export, to try things out.")
    claude_code: Annotated[bool, LOCAL_ONLY] = Field(False, description="Import this machine's Claude Code logs.")
    report: Annotated[Path | None, LOCAL_ONLY] = Field(
        None, description="Write what became of each conversation to this file: Markdown, or JSON if it ends in .json."
    )
    space: InSpace = None
    yes: Yes = False


class Answer(Arguments):
    id: Id
    question: Literal["never", "trial", "account"]
    topics: list[str] = Field([])
    account: str | None = None


@command("import", "Bring in an export from ChatGPT, Claude or another assistant.", topic=TOPIC, creates=True)
async def import_(ctx: Context, args: Import) -> Reply:
    sources = args.file + ([EXAMPLE] if args.example else [])
    if args.claude_code:
        sources.append(folder := ctx.app.ports.exports().claude_code_folder())
        if not folder.is_dir():
            raise Refusal(f"Claude Code keeps no logs in {folder}. If they are elsewhere, name that folder.")
    if not sources:
        how = "Name the export's file or folder" if ctx.local else f"Attach the export, or use {cmd('upload')}"
        raise Refusal(
            f"{how}. {cmd('guide')} tells how to get one, and {cmd('import --example')} tries an invented one."
        )
    # Path.exists raises for a name that is too long.
    if all(isinstance(each, Path) and not os.path.exists(each) for each in sources):  # noqa: PTH110
        raise Refusal(f"There is no file or folder at {sources[0]}. Check the path.")
    if args.after and args.before and args.after >= args.before:
        raise Refusal("No day is both on or after --after and before --before. Swap or widen them.")
    if args.report:
        args.report = expanded(args.report).absolute()
        report.check_target(args.report)
    return await start_import(
        ctx, sources, ImportOptions.model_validate(args.model_dump(mode="json", exclude={"file"}))
    )


@job("import")
async def import_job(job: Job) -> Reply:
    try:
        return await run_import(job)
    except Refusal as refusal:
        if isinstance(refusal, Blocked) or not ImportPayload.of(job.task).uploads:
            raise
        # An upload that could not be read has been deleted, so there is nothing to try again.
        raise FinalRefusal(str(refusal)) from refusal


@command("import-answer", "Answer an import's question.", topic=TOPIC, where="buttons")
async def answer(ctx: Context, args: Answer) -> Reply:
    given = ImportAnswers.to(args.question, args.account)
    async with ctx.write() as space_tx:
        task = await space_tx.tasks.get(args.id)
        if (
            not task
            or not task.key
            or ImportAnswers.of(task).cover(args.question)
            or not await resume(space_tx, task, given)
        ):
            return Reply("That question has been answered.", private=False)
        await change_rules(ctx, space_tx, add=args.topics)
        await show(ctx.app, space_tx, task, Reply("Going on.", buttons=(stop(task),), private=False))
    kept_out = f"I will keep out {' and '.join(args.topics)}; {cmd('never')} changes that. " if args.topics else ""
    return Reply(f"{kept_out}The import goes on.", private=bool(args.topics), task=task.id)
