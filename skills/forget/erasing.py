"""Carrying out a plan, in one transaction."""

import asyncio
from dataclasses import replace
from typing import Any

from skills.core.jobs import BOT
from skills.forget import chat_replies
from skills.forget.plan import Plan
from skills.memory import sharing
from skills.memory.changes import Editor
from skills.text.matching import Needles
from skills.text.spans import FORGOTTEN, cut, overlaps, sentences
from store.records import Form, TaskStatus
from store.tasks import OPEN
from store.traces import Cell, Traces

_DROPPED = ("actions", "model_answers", "proposals")
_WORDED = ("text", "project", "reason")  # Of the fields in a memory's history.
_SCRUBBED = {
    ("messages", "hints"),
    ("conversations", "project"),
    ("memories", "project"),
    ("tasks", "title"),
    ("tasks", "block_reason"),
    ("comments", "text"),
}


class Outdated(Exception):
    """Something changed between the plan and its transaction."""


def scrubbed(value: Any, needles: Needles) -> Any:
    """A JSON value without the sentences that hold the words."""
    if isinstance(value, dict):
        return {name: scrubbed(each, needles) for name, each in value.items()}
    if isinstance(value, list):
        return [scrubbed(each, needles) for each in value]
    if isinstance(value, str) and (found := needles.find(value)):
        return cut(value, found + [each for each in sentences(value) if overlaps(each, found)])
    return value


def erasable(cell: Cell) -> bool:
    """Whether words here are a person's, and not those with which the bot explains itself or finds its way."""
    if cell.table == "tasks":
        return cell.column != "state"
    return (cell.table, cell.column) in _SCRUBBED or cell.table in (*_DROPPED, "posts", "changes")


def worded(cell: Cell) -> Any:
    """The part of a cell that can be someone's words."""
    if cell.table == "changes":
        return [cell.value.get(name) for name in ("text", "project")]
    return None if (cell.table, cell.column) == ("memories", "reason") else cell.value


async def carry_out(editor: Editor, plan: Plan, *, bar: bool) -> int:
    """Erase what the plan names, and return how many answers leave the chat.

    The caller must schedule a sweep in the same transaction.
    """
    space_tx = editor.space_tx
    traces = space_tx.traces
    await _check(traces, plan)
    await space_tx.tasks.interrupt()
    if plan.task and (task := await space_tx.tasks.get(plan.task)) and task.status in OPEN:
        await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, state={}, result=None)
    answered = await _take_back_answers(editor, plan)
    for memory in plan.going:
        await editor.erase(memory)
    await space_tx.memories.delete(plan.memories)
    await _take_back(editor, traces, plan)
    for memory_id, text in plan.reworded.items():
        await editor.change(plan.known[memory_id], "reworded", text=text)
        for change in await space_tx.memories.history(memory_id):
            before, after = (
                {name: to for name, to in each.items() if name != "text"} for each in (change.before, change.after)
            )
            await traces.put("changes", change.id, before=before, after=after)
    texts = {key: cut(each.said.text, each.spans) for key, each in plan.cuts.items()}
    await traces.rewrite_messages(texts)
    for key, each in plan.cuts.items():
        await traces.move_evidence(key, [span for span in each.evidence if span[0] not in plan.memories])
    for key, title in plan.titles.items():
        await traces.put("conversations", key, title=title)
    spent = {each.said.conversation_id for key, each in plan.cuts.items() if texts[key] == FORGOTTEN}
    notes = {key for key in spent if (plan.headings[key].source, plan.headings[key].form) == ("hearthkeep", Form.NOTE)}
    await space_tx.conversations.delete(plan.conversations | notes)
    quoted = {each.conversation_id for key in plan.memories for each in plan.known[key].evidence}
    await space_tx.model_cache.forget(plan.touched | quoted)
    await _scrub_the_rest(editor, traces, plan)
    if bar:
        await space_tx.fingerprints.add(plan.prints, "forgotten")
    return answered


async def _check(traces: Traces, plan: Plan) -> None:
    now = await Plan.of(traces)
    if (now.known, now.folded) != (plan.known, plan.folded) and _affected_memories(now, plan) != _affected_memories(
        plan, plan
    ):
        raise Outdated
    for key, each in plan.cuts.items():
        if await traces.value("messages", key, "text") != each.said.text:
            raise Outdated
    # Followers must hear of each memory as it is now.
    plan.known |= now.known


def _affected_memories(state: Plan, plan: Plan) -> object:
    """The wording and evidence of the memories that a plan bears on."""
    return [
        (memory.id, memory.text, memory.evidence, state.folded.get(memory.id))
        for memory in state.known.values()
        if memory.id in plan.memories
        or any(each.message_id in plan.cuts or each.conversation_id in plan.conversations for each in memory.evidence)
    ]


async def _take_back_answers(editor: Editor, plan: Plan) -> int:
    """Delete the chat answers that showed it. When in doubt one goes, as it can be asked for again."""
    tx = editor.space_tx.tx
    texts = [" ".join(phrase) for phrase in plan.wordings.phrases]
    texts += [plan.known[each].text for each in plan.memories]
    texts += [each.said.text[start:end] for each in plan.cuts.values() for start, end in each.spans]
    texts += [plan.headings[each].title for each in plan.titles]
    # Wherever a conversation is quoted, its title or its link stands beside the quote.
    texts += [part for each in plan.conversations for part in (plan.headings[each].title, plan.headings[each].key)]
    topics = [*plan.needles.topics, *([word] for word in plan.telling)]
    profile = await tx.profiles.owner(editor.space_tx.space_id)
    taken = (
        await chat_replies.take_back(editor.app, await chat_replies.shelf(tx, profile.id), texts, topics)
        if profile
        else 0
    )
    await chat_replies.take_back_shared(editor.app, tx, plan.memories)
    return taken


async def _take_back(editor: Editor, traces: Traces, plan: Plan) -> None:
    """Delete the chat messages and household copies that show what goes. Cards that still wait are posted again."""
    space_tx = editor.space_tx
    retitled = {key for key, memory in plan.known.items() for e in memory.evidence if e.conversation_id in plan.titles}
    await traces.drop_cues(retitled | plan.requoted)
    await space_tx.posts.withdraw(post.id for post in await space_tx.posts.showing(retitled | plan.requoted))
    common, copies = await sharing.household(space_tx.tx)
    for original, copy_id in (await copies.originals()).items():
        # A copy keeps the wording that it was shared with.
        copy = await common.memories.get(copy_id) if original in plan.known else None
        if copy and (original in plan.memories or original in plan.reworded or plan.needles.find(copy.text)):
            await sharing.take_back(space_tx.tx, original)
    for heading in (plan.headings[key] for key in plan.conversations | plan.touched):
        if heading.form == Form.SHARE and (task := await space_tx.tasks.keyed(f"fetch:{heading.source}:{heading.key}")):
            await space_tx.posts.withdraw(await traces.posts_of_task(task.id))
            await traces.put("tasks", task.id, result={"text": FORGOTTEN})


async def _scrub_the_rest(editor: Editor, traces: Traces, plan: Plan) -> None:
    space_tx, needles = editor.space_tx, plan.derived
    cells, telling = await traces.cells(), Needles(topics=[[word] for word in plan.telling])
    tasks = await space_tx.tasks.all()
    theirs = {("tasks", each.id) for each in tasks if not each.kind}
    imports = {("tasks", each.id) for each in tasks if each.kind == "import" and each.status == TaskStatus.DONE}
    theirs |= {("comments", each) for each in await traces.comments(but_by=BOT)}

    def names_file(cell: Cell) -> bool:
        return (cell.table, cell.id) in imports and cell.column in ("title", "payload") and telling.holds(cell.value)

    def hit(cell: Cell) -> bool:
        if names_file(cell):
            return True
        if (cell.table, cell.id) in theirs:
            return plan.wordings.holds(cell.value)
        # A button can hold a question that was asked about it, and losing a button loses nothing.
        return needles.holds(worded(cell)) or (cell.table == "actions" and telling.holds(cell.value))

    for cell in await asyncio.to_thread(lambda: [each for each in cells if erasable(each) and hit(each)]):
        if cell.table in _DROPPED:
            await traces.drop(cell.table, [cell.id])
        elif cell.table == "posts":
            await space_tx.posts.withdraw([cell.id])
        elif cell.table == "changes":
            worded_fields = {name: scrubbed(cell.value[name], needles) for name in _WORDED if name in cell.value}
            await traces.put(cell.table, cell.id, **{cell.column: cell.value | worded_fields})
            if change := await traces.value("changes", cell.id, "memory_id"):
                await space_tx.posts.withdraw(post.id for post in await space_tx.posts.showing([change]))
        elif cell.table == "tasks":
            both = Needles(map(" ".join, needles.phrases), needles.topics | telling.topics, needles.subject)
            await _scrub_task(editor, traces, cell, both if names_file(cell) else needles)
        elif (cell.table, cell.column) == ("memories", "project") and cell.id not in plan.folded:
            await _rename_project(editor, traces, cell, plan)
        elif cell.column != "project" or plan.needles.holds(cell.value):
            await traces.put(cell.table, cell.id, **{cell.column: scrubbed(cell.value, needles)})


async def _rename_project(editor: Editor, traces: Traces, cell: Cell, plan: Plan) -> None:
    # Dropping the name altogether would make the project's memories hold everywhere.
    if plan.needles.holds(cell.value) and (memory := await editor.space_tx.memories.get(cell.id)):
        await editor.change(replace(memory, project=""), "limited", project=FORGOTTEN)
        for change in (await editor.space_tx.memories.history(memory.id))[-1:]:
            await traces.put("changes", change.id, before={"project": FORGOTTEN})
        await sharing.take_back(editor.space_tx.tx, memory.id)


async def _scrub_task(editor: Editor, traces: Traces, cell: Cell, needles: Needles) -> None:
    task = await editor.space_tx.tasks.get(cell.id)
    # A job that has still to run needs its payload. Reading back reports it.
    if not task or (cell.column == "payload" and task.kind and task.status in OPEN):
        return
    value = {"text": FORGOTTEN} if cell.column == "result" else scrubbed(cell.value, needles)
    await traces.put("tasks", task.id, **{cell.column: value})
    if cell.column != "payload":
        await editor.space_tx.posts.withdraw(await traces.posts_of_task(task.id))
