"""Doing what a plain message says, and saying what was understood."""

import asyncio
from dataclasses import replace
from typing import Any

from skills.core import outbox
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import LISTENERS
from skills.core.replies import Button, Item, Reply, cmd
from skills.help.commands import EXAMPLES
from skills.memory.calling import arguments_of, bound, call
from skills.memory.decisions import find
from skills.memory.joining import checked_name, enter, welcome
from skills.memory.showing import note, veiled
from skills.share.links import links_in, request_in
from skills.talk import tasks
from skills.talk.reading import COMMANDS, LABELS, Reading
from skills.talk.understanding import read
from skills.text.secrets import blank
from skills.text.strings import shorten

MOST_SHOWN = 10
_SMALL_TALK = {
    "greeting": f"Hello. Try {EXAMPLES}",
    "thanks": "You are welcome.",
    "chatter": f"I changed nothing. {cmd('help')} shows what I can do.",
    "errand": "I cannot help with that: I keep your memories and reminders, and search your old chats.",
    "paste": "That is too long for me to take as a request. To bring text in, send it as a file.",
}
_CANCEL = Button("Cancel", "dismiss", style="no")


async def preview(ctx: Context, text: str) -> Reading:
    """How `answer` would read it."""
    if text[:1] not in ("/", "!"):
        if request := request_in(text):
            return Reading(
                "fetch", {"link": " ".join(request.links)} | ({"into": request.into} if request.into else {})
            )
        if links_in(text):
            return Reading()
        if await asyncio.to_thread(ctx.app.ports.exports().is_reply, text, False):
            return Reading("import")
    return await read(ctx.app, text)


async def answer(ctx: Context, text: str) -> Reply:
    for listener in LISTENERS if text[:1] not in ("/", "!") else ():
        if reply := await listener(ctx, text):
            return reply
    reading = await read(ctx.app, text)
    if ctx.new and not ctx.local:
        if reading.command in (None, "join", "help"):
            return welcome(ctx.caller)
        if ctx.caller.place.audience == "direct":  # Elsewhere they were greeted as they joined.
            async with ctx.write() as space_tx:
                await outbox.post(ctx.app, space_tx, ctx.caller.place, welcome(ctx.caller))
    if reading.command:
        return await act(ctx, reading, text)
    if not reading.choices:
        buttons = (_choice("recall", text), _choice("remember", text)) if reading.intent == "errand" else ()
        return Reply(_SMALL_TALK[reading.intent], buttons=buttons, private=bool(buttons))
    names = " or ".join(cmd(COMMANDS.get(each, each)) for each in reading.choices)
    said = f"I am not sure what you meant, so I changed nothing. Did you want {names}?"
    return Reply(said, buttons=tuple(_choice(each, text) for each in reading.choices))


def _choice(intent: str, text: str) -> Button:
    return Button(LABELS[intent], "meant", {"intent": intent, "text": blank(text)[0]})


async def act(ctx: Context, reading: Reading, text: str) -> Reply:
    if not reading.space or reading.space.lower() == ctx.space.name:
        return await _act(ctx, reading, text)
    if not await _has_space(ctx, reading.space) and "space" not in text.lower():
        return await _act(ctx, reading, text)  # "At work" is not always a space.
    there = await enter(ctx.app, ctx.caller, space=reading.space)
    reply = await bound(there, await _act(there, reading, text))
    return replace(reply, text=f"In your {there.space.name} space. {reply.text}".strip(), private=True)


async def _has_space(ctx: Context, name: str) -> bool:
    async with ctx.app.db.read() as tx:
        return name.lower() in [each.name for each in await tx.profiles.spaces(ctx.profile.id)]


async def _act(ctx: Context, reading: Reading, text: str) -> Reply:
    name, arguments = reading.command or "help", reading.arguments
    if name in ("approve", "reject", "keep", "edit", "undo") and arguments and text[:1] not in ("/", "!"):
        return await _ask_about_numbers(ctx, name, arguments)
    match reading.intent:
        case "task-add":
            return await tasks.add(ctx, arguments["title"], arguments.get("due", ""), text)
        case "task-done" | "task-cancel" | "snooze":
            return await tasks.change(ctx, name, arguments)
        case "recall" | "search":
            return await _find(ctx, name, arguments["query"])
        case "forget-chat":
            from skills.forget.by_meaning import offer_conversations  # It loads NumPy.

            return await offer_conversations(ctx, arguments["chat"])
        case "never":
            words = blank(arguments["words"])[0]
            return _ask(f"Keep “{words}” out of every later import?", Button("Keep it out", name, {"words": words}))
        case "export" if ctx.local:
            raise Refusal(f"At the terminal, an export needs a folder: {cmd('export --to FOLDER')}.")
        case "privacy":
            return replace(await call(ctx, name, arguments), title="What I store, and who sees it")
        case "link":
            return _ask("Make a code that joins another account of yours to this one?", Button("Make a code", name))
        case "space" if arguments and not await _has_space(ctx, arguments["name"]):
            new = checked_name(arguments["name"], "space")
            return _ask(f"You have no space “{new}”. Make it, and switch to it?", Button("Make it", name, arguments))
        case "space" if arguments:
            back = Button(f"Back to {ctx.space.name}", name, {"name": ctx.space.name})
            return replace(await call(ctx, name, arguments), buttons=(back,))
    return await call(ctx, name, arguments)


def _ask(text: str, button: Button, **more: Any) -> Reply:
    return Reply(text, buttons=(replace(button, style="yes"), _CANCEL), question=True, **more)


async def _ask_about_numbers(ctx: Context, name: str, arguments: dict[str, Any]) -> Reply:
    """A number may be an entry's on some list and not the memory's own, so show what it names."""
    given = arguments_of(name, arguments).model_dump(mode="json", exclude_unset=True)
    async with ctx.read() as space_tx:
        memories = await find(space_tx, given.get("ids") or [given["id"]])
    if name == "edit" and len(given) == 1:
        return await call(ctx, name, given)  # It only opens the form.
    if given.get("text"):
        given["text"] = blank(given["text"])[0]
    items = tuple(Item(each.text, note(each)) for each in memories[:MOST_SHOWN])
    which = "this memory" if len(memories) == 1 else f"these {len(memories)} memories"
    text = f"{'Settle the conflict of' if name == 'keep' else name.capitalize()} {which}?"
    return _ask(text, Button(name.capitalize(), name, given), items=items, ephemeral=veiled(ctx.caller.place, memories))


async def _find(ctx: Context, name: str, query: str) -> Reply:
    reply = await call(ctx, name, {"query": query})
    where = "memories" if name == "recall" else "history"
    reply = replace(reply, title=reply.title or f"“{shorten(blank(query)[0], 80)}” in your {where}")
    if name == "recall" and not any(hit["close"] for hit in reply.data):
        further = Button(LABELS["search"], "search", {"query": blank(query)[0]})
        return replace(reply, buttons=(*reply.buttons, further))
    return reply
