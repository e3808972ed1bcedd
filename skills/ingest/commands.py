"""Starting an import, answering its questions, and taking one back."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from skills.board.jobs import Job, job, resume, show, start, stop
from skills.context import Context
from skills.declare import FILE, LOCAL_ONLY, POSITIONAL, Arguments, Id, InSpace, Yes, command, question
from skills.errors import Refusal
from skills.ingest import report
from skills.ingest.intake import RULES
from skills.ingest.job import run_import
from skills.ingest.never import MOST_RULES, TOPICS, rule
from skills.ingest.ports import Exports
from skills.ingest.starting import start_import
from skills.ingest.undo import run_undo
from skills.replies import Button, Item, Reply, cmd
from skills.text import count
from store.database import Own
from store.imports import Imports
from store.records import Task, TaskStatus
from store.tasks import OPEN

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


class UndoImport(Arguments):
    task: Annotated[Id | None, POSITIONAL] = Field(None, description="The import's task. Leave it out for the latest.")
    space: InSpace = None
    yes: Yes = False


class NeverRule(Arguments):
    words: Annotated[str, POSITIONAL] = Field("", description="Topics, words or phrases, with commas between.")
    remove: bool = Field(False, description="Take these rules away instead.")


@command("import", "Bring in an export from ChatGPT, Claude or another assistant.", topic=TOPIC, creates=True)
async def import_(ctx: Context, args: Import) -> Reply:
    sources = args.file + [EXAMPLE] * args.example
    if args.claude_code:
        sources.append(folder := ctx.app.port(Exports).claude_code_folder())
        if not folder.is_dir():
            raise Refusal(f"Claude Code keeps no logs in {folder}. If they are elsewhere, name that folder.")
    if not sources:
        how = "Name the export's file or folder" if ctx.local else f"Attach the export, or use {cmd('upload')}"
        raise Refusal(
            f"{how}. {cmd('guide')} tells how to get one, and {cmd('import --example')} tries an invented one."
        )
    if all(isinstance(each, Path) and not each.exists() for each in sources):
        raise Refusal(f"There is no file or folder at {sources[0]}. Check the path.")
    if args.after and args.before and args.after >= args.before:
        raise Refusal("No day is both on or after --after and before --before. Swap or widen them.")
    if args.report:
        args.report = args.report.expanduser().absolute()
        report.check_target(args.report)
    return await start_import(ctx, sources, args.model_dump(mode="json", exclude={"file", "space", "claude_code"}))


@job("import")
async def import_job(job: Job) -> Reply:
    return await run_import(job)


@command("import-answer", "Answer an import's question.", topic=TOPIC, where="buttons")
async def answer(ctx: Context, args: Answer) -> Reply:
    given = {f"answered_{args.question}": True} | ({"account": args.account} if args.account else {})
    async with ctx.write() as own:
        task = await own.tasks.get(args.id)
        if (
            not task
            or not task.key
            or task.payload.get(f"answered_{args.question}")
            or not await resume(own, task, **given)
        ):
            return Reply("That question has been answered.", private=False)
        await _change_rules(ctx, own, add=args.topics)
        await show(ctx.app, own, task, Reply("Going on.", buttons=(stop(task),), private=False))
    kept_out = f"I will keep out {' and '.join(args.topics)}; {cmd('never')} changes that. " * bool(args.topics)
    return Reply(f"{kept_out}The import goes on.", private=bool(args.topics), task=task.id)


async def _change_rules(ctx: Context, own: Own, add: list[str], remove: tuple[str, ...] = ()) -> list[str]:
    before = (await own.tx.profiles.preferences(ctx.profile.id)).get(RULES, [])
    if missing := [each for each in remove if each not in before]:
        raise Refusal(f"You have no rule “{missing[0]}”. {cmd('never')} lists yours.")
    rules = [each for each in dict.fromkeys([*before, *add]) if each not in remove]
    if len(rules) > MOST_RULES:
        raise Refusal(f"You can have {MOST_RULES} rules. Take some away with {cmd('never --remove')}.")
    await own.tx.profiles.prefer(ctx.profile.id, RULES, rules or None)
    return rules


@command(
    "never", "Keep words, or topics such as finance and health, out of what is imported.", topic=TOPIC, creates=True
)
async def never(ctx: Context, args: NeverRule) -> Reply:
    named = [rule(each) for each in args.words.split(",") if each.strip()]
    # "never finance health" means two topics, not one phrase.
    named = [part for each in named for part in (each.split() if set(each.split()) <= TOPICS.keys() else [each])]
    async with ctx.write() as own:
        rules = await _change_rules(ctx, own, [] if args.remove else named, tuple(named) if args.remove else ())
    text = (
        f"Imports leave out every sentence that matches. What is stored already stays until you {cmd('forget')} it."
        if rules
        else f"You have no rules. Add one with {cmd('never WORDS')}."
    )
    items = tuple(
        Item(each, "A topic" * (each in TOPICS), buttons=(Button("Remove", "never", {"words": each, "remove": True}),))
        for each in rules[-10:]
    )
    facts = (("Earlier rules", ", ".join(rules[:-10])), ("Topics", ", ".join(TOPICS)))
    return Reply(text, "Never kept", facts=tuple(each for each in facts if each[1]), items=items, data={"rules": rules})


async def _undoable(own: Own, task_id: int | None) -> Task:
    stored = await Imports(own.tx.connection, own.space_id).latest()
    for each in stored if task_id is None else [task_id] * (task_id in stored):
        if (task := await own.tasks.get(each)) and task.kind == "import":
            return task
    which = "No import has" if task_id is None else f"Task {task_id} is not an import that has"
    raise Refusal(f"{which} anything stored in this space, so there is nothing to undo. See {cmd('board')}.")


@command("undo-import", "Take an import back, so that it can be run again clean.", topic=TOPIC)
async def undo_import(ctx: Context, args: UndoImport) -> Reply:
    async with ctx.read() as own:
        task = await _undoable(own, args.task)
        conversations = len(await Imports(own.tx.connection, own.space_id).touched(task.id))
    if not args.yes:
        text = (
            f"This removes what it added to {count(conversations, 'conversation')}, and the memories that rest on "
            "nothing else, even those that you approved or edited. What you rejected or forgot stays that way."
        )
        return question(Reply(text, f"Undo task {task.id}, {task.title}?"), "Undo it", "undo-import", task=task.id)
    async with ctx.write() as own:
        if (now := await own.tasks.get(task.id)) and now.status in OPEN:
            await own.tasks.update(task.id, status=TaskStatus.CANCELLED, result=None)
            await show(ctx.app, own, now, Reply("Stopped, to be undone.", private=False))
    return await start(ctx, "undo-import", f"undo-import:{task.id}", f"Undo task {task.id}", {"task": task.id})


@job("undo-import")
async def undo_job(job: Job) -> Reply:
    return await run_undo(job)
