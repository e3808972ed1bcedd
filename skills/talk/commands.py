"""Plain language for scripts, and the buttons that its answers carry."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Item, Reply, cmd
from skills.memory.changes import Editor, editing
from skills.memory.showing import note, veiled
from skills.talk import answering
from skills.talk.reading import LABELS, meant
from skills.talk.understanding import LONGEST, listen
from store.memories import typed
from store.records import Change, Form

TOPIC = "You"


class Understood(dict[str, Any]):
    """The JSON of `say`. It still names the command once the answer's task or question has been seen through."""


class Say(Arguments):
    text: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=100_000, description="The message.")
    dry_run: bool = Field(False, description="Only say how it is read.")


class Meant(Arguments):
    intent: str
    text: str = Field(min_length=1, max_length=2 * LONGEST)


class Unremember(Arguments):
    id: Id
    note: Id  # The conversation that holds the words.


@command("say", "Take plain words as a direct message.", topic=TOPIC, where="terminal", creates=True)
async def say(ctx: Context, args: Say) -> Reply:
    reading = await answering.preview(ctx, args.text)
    data = reading.json()
    if not args.dry_run:
        reply = await answering.answer(ctx, args.text)
        return replace(reply, data=Understood(data, result=reply.data, message=reply.text))
    text = f"I read that as {cmd(reading.command)}." if reading.command else "That would change nothing."
    facts = {name: str(value) for name, value in data["arguments"].items()}
    if reading.choices:
        facts["I would offer"] = ", ".join(LABELS[each] for each in reading.choices)
    return Reply(text, facts=tuple(facts.items()), data=data)


@command("meant", "Say what an unclear message meant.", topic=TOPIC, where="buttons")
async def choose(ctx: Context, args: Meant) -> Reply:
    if args.intent not in LABELS or not (reading := meant(args.intent, await listen(ctx.app, args.text))):
        raise Refusal(f"I cannot read it that way. Say it in other words, or see {cmd('help')}.")
    return await answering.act(ctx, reading, args.text)


@command("unremember", "Take back something that you told me to remember.", topic=TOPIC, where="buttons")
async def unremember(ctx: Context, args: Unremember) -> Reply:
    """Unlike rejecting or forgetting, it bars nothing: all is as if it had not been said."""
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        memory = await space_tx.memories.get(args.id)
        notes = await space_tx.conversations.get([args.note], brief=True)
        if not memory or not notes or notes[0].form != Form.NOTE:
            return Reply("That has been taken back already.", private=False)
        since = [each for each in await space_tx.memories.history(memory.id) if each.at >= (notes[0].started_at or 0)]
        own = [each for each in since if each.by == since[0].by]
        # One that has been heard again in another conversation no longer rests on these words alone.
        is_new = (
            bool(own)
            and own[0].action == "found"
            and all(each.conversation_id <= args.note for each in memory.evidence)
        )
        if is_new or not own or own[0].action != "found":
            await _revert(editor, [each for each in own if each.action in ("found", "confirmed", "approved")])
        if is_new:
            await editor.erase(await space_tx.memories.get(memory.id) or memory)
            editor.touched |= set(memory.conflicts_with)
        await space_tx.conversations.delete([args.note])
    if is_new:
        return Reply("Taken back. I have not kept that.", private=False, replaces=True, data={"restored": 1})
    text = "Taken back. I also know it from elsewhere, and that stays as it was."
    items, hidden = (Item(memory.text, note(memory)),), veiled(ctx.caller.place, [memory])
    return Reply(text, items=items, ephemeral=hidden, replaces=True, data={"restored": 1})


async def _revert(editor: Editor, changes: list[Change]) -> None:
    """Take back all that was changed together with these, such as the memory that a new one replaced."""
    memories = editor.space_tx.memories
    for batch in dict.fromkeys(each.batch for each in reversed(changes)):
        for change in reversed(await memories.batch(batch)):
            now = await memories.get(change.memory_id)
            if now and all(getattr(now, name) == value for name, value in change.after.items()):
                await editor.change(now, "undone", **typed(change.before))
