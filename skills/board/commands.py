"""A person's board, and the tasks on it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from skills.commitments import clock, dating
from skills.core import outbox
from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.jobs import resume, show
from skills.core.paging import Page, PageNumber
from skills.core.replies import Button, Input, Item, Prompt, Reply, cmd
from skills.memory.rounds import line_up
from skills.memory.showing import veiled
from skills.text.secrets import blank
from skills.text.strings import count, day, shorten, squeeze
from store.database import SpaceTransaction
from store.records import Task, TaskStatus
from store.tasks import OPEN

TOPIC = "Board"
COLUMNS = (*OPEN, TaskStatus.DONE)
SHOWN, CARDS = 10, 3
Column = Literal["todo", "to do", "running", "blocked", "review", "done"]


class OneTask(Arguments):
    id: Annotated[Id, POSITIONAL] = Field(description="The task's number.")


class NewTask(Arguments):
    title: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=300, description="What is to be done.")
    due: str | None = Field(None, max_length=100, description=f"When it is due, such as {dating.EXAMPLES}.")


class TaskForm(NewTask):
    title: str = Field("", max_length=300)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_boxes(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value}


class NewComment(OneTask):
    text: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=2000, description="The comment.")


class Move(OneTask):
    column: Annotated[Column, POSITIONAL] = Field(description="The column to move it to.")


class Board(Arguments):
    column: Annotated[Column | None, POSITIONAL] = Field(None, description="One column to list in full.")
    page: PageNumber = None


def _status(column: Column) -> TaskStatus:
    return TaskStatus(column.replace("todo", "to do"))


def task_json(task: Task) -> dict[str, Any]:
    named = {name: getattr(task, name) for name in ("id", "title", "status", "kind", "block_kind", "block_reason")}
    at = clock.due_time(task.due_at or 0)
    return named | {"due": day(task.due_at), "time": at and f"{at:%H:%M}", "created": day(task.created_at)}


def _line(task: Task) -> str:
    due = f" (due {clock.due_text(task.due_at)})" if task.due_at else ""
    why = f": {shorten(task.block_reason, 160)}" if task.block_reason else ""
    return f"#{task.id} {shorten(task.title, 80)}{due}{why}"


async def _get(space_tx: SpaceTransaction, task_id: int) -> Task:
    if task := await space_tx.tasks.get(task_id):
        return task
    raise Refusal(f"You have no task {task_id} in this space. See {cmd('board')}.")


async def _cards(ctx: Context, space_tx: SpaceTransaction) -> tuple[int, list[str]]:
    """How many memories wait, and lines for the first of them."""
    core, rest = await line_up(space_tx)
    if not (waiting := core + rest):
        return 0, []
    first = [each for each in await space_tx.memories.some(waiting[:CARDS]) if not veiled(ctx.caller.place, [each])]
    lines = [f"Memory {each.id}: {shorten(squeeze(each.text), 80)}" for each in first]
    return len(waiting), [*lines, f"{count(len(waiting), 'card')} to decide: {cmd('review')}"]


def _buttons(tasks: Sequence[Task], cards: int) -> tuple[Button, ...]:
    """What the board's owner can do next."""
    buttons = [Button(f"Review {cards:,}", "review")] if cards else []
    buttons.append(Button("Add a task", "task-form", opens_form=True))
    blocked = [task for task in tasks if task.kind and task.status == TaskStatus.BLOCKED]
    own = [task for task in tasks if not task.kind and task.status in OPEN]
    own.sort(key=lambda task: task.due_at or math.inf)
    steps = [Button(f"Retry #{task.id}", "task retry", {"id": task.id}) for task in blocked]
    steps += [Button(f"Done #{task.id}", "task done", {"id": task.id}) for task in own]
    return (*buttons, *steps[:CARDS])


@command("board", "Show your tasks by column.", topic=TOPIC)
async def board(ctx: Context, args: Board) -> Reply:
    async with ctx.read() as space_tx:
        tasks = sorted(await space_tx.tasks.all(COLUMNS), key=lambda task: -task.updated_at)
        cards, card_lines = await _cards(ctx, space_tx)
    columns = {column: [task for task in tasks if task.status == column] for column in COLUMNS}
    data = {column.value: [task_json(task) for task in inside] for column, inside in columns.items()}
    if args.column:
        inside = columns[column := _status(args.column)]
        cards, card_lines = (cards, card_lines) if column == TaskStatus.REVIEW else (0, [])
        page = Page.of(ctx, args.page, len(inside))
        text = "\n".join([*map(_line, page.cut(inside)), *card_lines]) or "Nothing is there."
        title = f"{column.capitalize()}: {count(len(inside), 'task')}" + (f", {count(cards, 'card')}" if cards else "")
        shown_data = {column.value: data[column], "cards": cards}
        reply = Reply(text, title, buttons=_buttons(page.cut(inside), cards), data=shown_data)
        return page.around(reply, "board", args)
    items = []
    for column, inside in columns.items():
        shown = inside if ctx.local and column != TaskStatus.DONE else inside[:SHOWN]
        more = [f"and {len(inside) - len(shown)} more: {cmd(f'board {column}')}"] if len(shown) < len(inside) else []
        size, more = (len(inside) + cards, more + card_lines) if column == TaskStatus.REVIEW else (len(inside), more)
        items.append(Item("\n".join([f"{column.capitalize()} ({size})", *map(_line, shown), *more])))
    title = f"Your board ({ctx.space.name})"
    return Reply(title=title, items=tuple(items), buttons=_buttons(tasks, cards), data={**data, "cards": cards})


@command("task-form", "Ask for a new task's title and day.", topic=TOPIC, where="buttons")
async def task_form(ctx: Context, args: TaskForm) -> Reply:
    if args.title:
        return await add(ctx, args)
    inputs = (Input("title", "What is to be done?"), Input("due", "When is it due? (may be empty)", required=False))
    return Reply(f"Say what it is: {cmd('task add TITLE')}.", form=Prompt("A new task", inputs))


@command("task add", "Put a task of your own on the board.", topic=TOPIC)
async def add(ctx: Context, args: NewTask) -> Reply:
    when = await (dating.must_read(ctx, args.due) if args.due else dating.when_in(ctx, args.title, alone=False))
    dated = dating.dated(ctx, when) if when else {}
    async with ctx.write() as space_tx:
        # The place says whose it is, should a merge be undone.
        task = await space_tx.tasks.add(blank(args.title)[0], place=asdict(ctx.caller.place), **dated)
        reachable = await outbox.home(space_tx)
    text = f"Added task {task.id}, due {dating.told(ctx, when)}" if when else f"Added task {task.id}."
    if when and not reachable:
        text += f" A reminder needs a Discord or Matrix account here. See {cmd('whoami')}."
    undo = dating.undo_button(replace(task, status=TaskStatus.CANCELLED))
    return Reply(text, buttons=(undo,), private=False, data=task_json(task))


@command("task show", "Show a task with its comments.", topic=TOPIC)
async def show_task(ctx: Context, args: OneTask) -> Reply:
    async with ctx.read() as space_tx:
        task = await _get(space_tx, args.id)
        comments = await space_tx.tasks.comments(task.id)
    result = outbox.load(task.result or {})
    facts = {"Column": task.status, "Due": clock.due_text(task.due_at), "Why": task.block_reason}
    buttons = result.buttons
    if task.status in OPEN:
        buttons += () if task.kind else (Button("Done", "task done", {"id": task.id}, "yes"),)
        buttons += (Button("Cancel task", "task cancel", {"id": task.id}),)
    return Reply(
        "" if task.block_reason else result.text,
        f"#{task.id} {task.title}",
        facts=tuple((label, value) for label, value in facts.items() if value) + result.facts,
        items=tuple(Item(each.text, f"{day(each.at)}, {each.by}") for each in comments[-SHOWN:]),
        buttons=buttons,
        data=task_json(task) | {"comments": [{"date": day(c.at), "by": c.by, "text": c.text} for c in comments]},
    )


@command("task comment", "Add a comment to a task.", topic=TOPIC)
async def comment(ctx: Context, args: NewComment) -> Reply:
    async with ctx.write() as space_tx:
        task = await _get(space_tx, args.id)
        await space_tx.tasks.comment(task.id, ctx.by, blank(args.text)[0])
    return Reply(f"Added your comment to task {task.id}.", private=False, data=task_json(task))


async def _move(ctx: Context, task_id: int, status: TaskStatus) -> Reply:
    async with ctx.write() as space_tx:
        task = await _get(space_tx, task_id)
        if task.kind:
            advice = f"Use {cmd('task cancel')} or {cmd('task retry')}."
            raise Refusal(
                f"I move task {task.id} myself as I work. {'It is done.' if task.status == TaskStatus.DONE else advice}"
            )
        if task.status != status:
            await space_tx.tasks.update(task.id, status=status)
            await space_tx.tasks.comment(task.id, ctx.by, f"Moved to {status}.")
        data = task_json(await _get(space_tx, task.id))
    undo = (dating.undo_button(task),) if task.status != status else ()
    return Reply(f"Task {task.id} is in {status}.", buttons=undo, private=False, data=data)


@command("task move", "Move a task of your own to another column.", topic=TOPIC)
async def move(ctx: Context, args: Move) -> Reply:
    return await _move(ctx, args.id, _status(args.column))


@command("task done", "Mark a task of your own as done.", topic=TOPIC)
async def done(ctx: Context, args: OneTask) -> Reply:
    return await _move(ctx, args.id, TaskStatus.DONE)


@command("task cancel", "Stop a task. What it has already done is kept.", topic=TOPIC)
async def cancel(ctx: Context, args: OneTask) -> Reply:
    async with ctx.write() as space_tx:
        task = await _get(space_tx, args.id)
        if task.status not in OPEN:
            return Reply(f"Task {task.id} is already {task.status}.", private=False, data=task_json(task))
        await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, result=None)
        await space_tx.tasks.comment(task.id, ctx.by, "Cancelled.")
        if task.kind:
            go_on = (Button("Go on", "task retry", {"id": task.id}),)
            await show(
                ctx.app, space_tx, task, Reply("Stopped. What was done so far is kept.", buttons=go_on, private=False)
            )
        data = task_json(await _get(space_tx, task.id))
    undo = () if task.kind else (dating.undo_button(task),)
    return Reply(f"Task {task.id} is cancelled.", buttons=undo, private=False, data=data)


@command("task retry", "Try a blocked or cancelled task again.", topic=TOPIC)
async def retry(ctx: Context, args: OneTask) -> Reply:
    async with ctx.write() as space_tx:
        task = await _get(space_tx, args.id)
        if not await resume(space_tx, task):
            return Reply(f"Task {task.id} is in {task.status}, so there is nothing to retry.", private=False)
        await space_tx.tasks.comment(task.id, ctx.by, "Retried.")
        data = task_json(await _get(space_tx, task.id))
    return Reply(f"Task {task.id} is back in to do.", private=False, task=task.id if task.kind else None, data=data)
