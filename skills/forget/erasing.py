"""Erasing rows, in one transaction: those that a plan names, or all of a profile's."""

from dataclasses import replace
from typing import Any

from skills.core.app import App
from skills.forget import cells, chat_replies
from skills.forget.cells import WORDED, in_field
from skills.forget.plan import Plan
from skills.memory import sharing
from skills.memory.changes import Editor
from skills.memory.erasures import Sweep, schedule_sweep
from skills.text.matching import Needles
from skills.text.spans import FORGOTTEN, around, cut
from store.account import Holds
from store.database import Transaction
from store.records import Form, Profile, TaskStatus
from store.tasks import OPEN
from store.traces import Cell, Traces


async def carry_out(editor: Editor, plan: Plan, *, may_return: bool = False) -> int:
    """Erase what a plan that still fits names, and return how many answers leave the chat.

    The caller keeps the fingerprints, and schedules a sweep in the same transaction.
    """
    space_tx = editor.space_tx
    traces = space_tx.traces
    await space_tx.tasks.interrupt()
    if plan.task and (task := await space_tx.tasks.get(plan.task)) and task.status in OPEN:
        await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, state={}, result=None)
    answered = await _take_back_answers(editor, plan)
    for memory in plan.going:
        await editor.erase(memory)
    await space_tx.memories.delete(plan.memories)
    await _take_back(editor, traces, plan)
    for memory_id in plan.reworded.keys() - plan.memories:
        await editor.change(plan.known[memory_id], "reworded", text=plan.reworded[memory_id])
        for change in await space_tx.memories.history(memory_id):
            before, after = (
                {name: to for name, to in each.items() if name != "text"} for each in (change.before, change.after)
            )
            await traces.put("changes", change.id, before=before, after=after)
    texts = {key: cut(each.said.text, each.spans) for key, each in plan.cuts.items()}
    await traces.rewrite_messages(texts)
    quoted = {each.message_id for memory in plan.known.values() for each in memory.evidence}
    for key in plan.cuts.keys() & quoted:
        await traces.move_evidence(key, [span for span in plan.cuts[key].evidence if span[0] not in plan.memories])
    for key in plan.titles:
        await traces.put("conversations", key, title=FORGOTTEN)
    if may_return:
        # A title comes back with any message of its conversation.
        uncut = plan.titles - {each.said.conversation_id for each in plan.cuts.values()}
        await traces.let_return([*texts, *[chat[0].id async for batch in traces.messages(uncut) for chat in batch]])
    spent = {each.said.conversation_id for key, each in plan.cuts.items() if texts[key] == FORGOTTEN}
    notes = {key for key in spent if (plan.headings[key].source, plan.headings[key].form) == ("hearthkeep", Form.NOTE)}
    await space_tx.conversations.delete(plan.conversations | notes)
    sources = {each.conversation_id for key in plan.memories for each in plan.known[key].evidence}
    await space_tx.model_cache.forget(plan.touched | sources)
    # Looked for anew, since erasing has itself added to histories and to the outbox.
    for cell in await cells.holding(space_tx, plan.sought):
        await _erase(editor, cell, plan.sought.needles(cell))
    return answered


async def _take_back_answers(editor: Editor, plan: Plan) -> int:
    """Delete the chat answers that showed it. When in doubt one goes, as it can be asked for again."""
    tx = editor.space_tx.tx
    texts = [" ".join(phrase) for phrase in plan.sought.wordings.phrases]
    texts += [plan.known[each].text for each in plan.memories]
    texts += [each.said.text[start:end] for each in plan.cuts.values() for start, end in each.spans]
    texts += [plan.headings[each].title for each in plan.titles]
    # Wherever a conversation is quoted, its title or its link stands beside the quote.
    texts += [part for each in plan.conversations for part in (plan.headings[each].title, plan.headings[each].key)]
    topics = [*plan.sought.named.topics, *([word] for word in plan.telling)]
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
        if copy and (original in plan.memories or original in plan.reworded or plan.sought.named.find(copy.text)):
            await sharing.take_back(space_tx.tx, original)
    for heading in (plan.headings[key] for key in plan.conversations | plan.touched):
        if heading.form == Form.SHARE and (task := await space_tx.tasks.keyed(f"fetch:{heading.source}:{heading.key}")):
            await space_tx.posts.withdraw(await traces.posts_of_task(task.id))
            # Its link leads to every word, and its files are going, whose names the person may have chosen.
            if heading.id in plan.conversations and task.status != TaskStatus.TODO:
                await space_tx.tasks.delete(task.id)
            elif task.status in OPEN:
                await traces.put("tasks", task.id, result={"text": FORGOTTEN})
            else:
                payload = task.payload | {"into": ""}
                await traces.put("tasks", task.id, payload=payload, state={}, result={"text": FORGOTTEN})


async def _erase(editor: Editor, cell: Cell, needles: Needles) -> None:
    space_tx = editor.space_tx
    traces = space_tx.traces
    if cell.table == "posts":
        await space_tx.posts.withdraw([cell.id])
    elif cell.table == "space_notes":
        await traces.drop_note(cell.id)
    elif cell.holds is Holds.CACHE:
        await traces.drop(cell.table, [cell.id])
    elif cell.table == "tasks":
        await _scrub_task(editor, cell, needles)
    elif cell.table == "changes":
        fields = _scrubbed({name: cell.value[name] for name in WORDED if name in cell.value}, needles)
        await traces.put(cell.table, cell.id, **{cell.column: cell.value | fields})
        if memory_id := await traces.value("changes", cell.id, "memory_id"):
            await space_tx.posts.withdraw(post.id for post in await space_tx.posts.showing([memory_id]))
    elif cell.table == "memories" and (memory := await space_tx.memories.get(cell.id)):
        value = _scrubbed(cell.value, needles, cell.column)
        # Its history must not say what it was before.
        unknown = replace(memory, project="") if cell.column == "project" else replace(memory, subject="")
        await editor.change(unknown, "limited", **{cell.column: value})
        for change in (await space_tx.memories.history(memory.id))[-1:]:
            await traces.put("changes", change.id, before={cell.column: value})
        await sharing.take_back(space_tx.tx, memory.id)
    else:
        await traces.put(cell.table, cell.id, **{cell.column: _scrubbed(cell.value, needles, cell.column)})


async def _scrub_task(editor: Editor, cell: Cell, needles: Needles) -> None:
    space_tx = editor.space_tx
    task = await space_tx.tasks.get(cell.id)
    # A job that has still to run needs its payload. Reading back reports it.
    if not task or (cell.column == "payload" and task.kind and task.status in OPEN):
        return
    value = {"text": FORGOTTEN} if cell.column == "result" else _scrubbed(cell.value, needles)
    await space_tx.traces.put("tasks", task.id, **{cell.column: value})
    if cell.column not in ("payload", "state"):
        await space_tx.posts.withdraw(await space_tx.traces.posts_of_task(task.id))


def _scrubbed(value: Any, needles: Needles, name: str = "") -> Any:
    """A JSON value, or the field of that name, without the sentences that hold the words."""
    if isinstance(value, dict):
        return {key: _scrubbed(each, needles, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_scrubbed(each, needles) for each in value]
    if not isinstance(value, str) or not (found := needles.find(in_field(name, value))):
        return value
    if name == "subject":
        return value.partition(":")[0]
    # Dropping a project's name altogether would make its memories hold everywhere.
    return FORGOTTEN if name == "project" else cut(value, found + around(value, found))


async def remove_profile(app: App, tx: Transaction, profile: Profile) -> tuple[Sweep, int]:
    """Returns the sweep that will clear its files, and how many messages are to be deleted from the chat."""
    common, shared = await sharing.household(tx)
    names = [each.name for each in (profile, *await tx.profiles.former(profile.id))]
    spaces, messages = [tx.space(each.id) for each in await tx.profiles.spaces(profile.id)], 0
    held = {each.id for space_tx in spaces for each in await space_tx.traces.memories()}
    await chat_replies.take_back_shared(app, tx, held)
    for memory_id in (await shared.originals()).keys() & held:
        await sharing.take_back(tx, memory_id)
    for space_tx in spaces:
        posts = await space_tx.posts.all()
        messages += sum(bool(post.message) for post in posts)
        await space_tx.posts.withdraw(post.id for post in posts)
        await space_tx.traces.move_withdrawn_posts(common.space_id)
    await tx.notes.put(f"guesses:{profile.id}", None)
    await tx.profiles.erase(profile.id)
    return await schedule_sweep(tx, spaces=[each.space_id for each in spaces], folders=names), messages
