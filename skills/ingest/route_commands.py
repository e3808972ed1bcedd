"""The other ways in: the upload page, the inbox folder, and a pasted list of memories."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from skills.core.app import App
from skills.core.chat import Upload
from skills.core.commands import POSITIONAL, Arguments, ChoicesFrom, InSpace, command
from skills.core.context import Context, Visit
from skills.core.disk import INBOX
from skills.core.errors import Refusal
from skills.core.hooks import chore, listener
from skills.core.replies import Item, Reply, cmd
from skills.ingest import guides, inbox, uploads
from skills.ingest.payload import ImportOptions
from skills.ingest.starting import start_import
from skills.memory.joining import enter, known
from skills.text.strings import size

TOPIC = "Import"
_EXPECTED_SECONDS = 3600
_LISTING = "listing_since"  # The preference that says when a list of memories was last asked for or sent.


class SendFile(Arguments):
    space: InSpace = None


def _sources(app: App) -> list[str]:
    return [each.name for each in app.ports.exports().SOURCES]


class Guide(Arguments):
    vendor: Annotated[str | None, POSITIONAL, ChoicesFrom(_sources)] = Field(
        None, description="Such as deepseek. Leave it out to see all the names."
    )


@command("upload", "Get a private link for an export that is too large for chat.", topic=TOPIC)
async def upload(ctx: Context, args: SendFile) -> Reply:
    folder = ctx.app.folder(ctx.profile, INBOX)
    if ctx.local:
        text = f"At this machine, use {cmd('import PATH')}. The running bot also imports what is put in {folder}."
        return Reply(text, data={"link": None, "inbox": str(folder)})
    caller = replace(ctx.caller, message=None)  # That message may be long gone when the file arrives.

    async def receive(file: Upload) -> str:
        async with ctx.app.db.read() as tx:
            if await known(tx, caller) != ctx.profile:
                raise Refusal("Your account has changed since this link was made. Ask the bot for a new one.")
        reply = await start_import(await enter(ctx.app, caller, space=ctx.space.id), [file], ImportOptions())
        return f"Your file has arrived. Go back to the chat to follow task {reply.task}. You can close this page."

    page = ctx.app.ports.upload_page()
    if link := await page.link(ctx.profile.id, receive):
        text = (
            f"This link takes one file of up to {size(ctx.app.options.largest_upload_mb << 20)}, within "
            f"{page.minutes:g} minutes. Whoever has it can add to your history, so keep it to yourself."
        )
        return Reply(text, "Your upload link", link=link, ephemeral=True)
    why = page.trouble if page.address else "The upload page has no address yet. The operator can give it one in setup."
    routes = (
        "Unpack the export, zip only its conversations files, and send that. Most of an export is pictures. "
        "If it is still too large, send a few of those files at a time.",
        f"Have the operator put the file in your inbox folder: {folder.relative_to(ctx.app.options.data)}, "
        "in the bot's data folder.",
        f"Use {cmd('prompt')} to bring over only what the assistant remembers of you.",
    )
    return Reply(f"{why} There are other ways:", "I have no upload link for you", items=tuple(map(Item, routes)))


@command("guide", "How to get your export from ChatGPT, Claude, Gemini, Grok and others.", topic=TOPIC)
async def guide(ctx: Visit, args: Guide) -> Reply:
    sources = {each.name: each for each in ctx.app.ports.exports().SOURCES}
    names = [args.vendor.lower()] if args.vendor else ["chatgpt", "claude", "gemini", "grok"]
    if names[0] not in sources:
        raise Refusal(f"I have no guide to that. Choose one of: {', '.join(sources)}.")
    shown = [sources.pop(name) for name in names]
    send = (
        f"Then use {cmd('import PATH')}."
        if ctx.local
        else f"Then send me the file, or use {cmd('upload')} if it is large."
    )
    more = "" if args.vendor else f" {cmd('guide')} also knows {', '.join(sources)}."
    text = f"{send} No time to wait? {cmd('prompt')} takes a minute.{more}"
    return Reply(
        text, "Getting your export", items=tuple(Item(f"{each.title}: {each.how}") for each in shown), private=False
    )


@command("prompt", "Get a prompt that makes your old assistant list what it remembers of you.", topic=TOPIC)
async def prompt(ctx: Visit, args: Arguments) -> Reply:
    if ctx.local:
        back = f"Save its answer in a text file, and use {cmd('import PATH')}."
    else:
        back = "Paste its answer to me in a direct message: whole, in several messages, or as a text file."
        await (await enter(ctx.app, ctx.caller)).prefer(_LISTING, time.time())
    text = f"Give this to your old assistant, in a new chat. {back} All of it will wait for your review."
    return Reply(text, "Bring over its memories", verbatim=guides.PROMPT, private=False, data={"prompt": guides.PROMPT})


@listener
async def hear_memories(ctx: Context, text: str) -> Reply | None:
    exports = ctx.app.ports.exports()
    expected = ctx.preferences.get(_LISTING, 0) > time.time() - _EXPECTED_SECONDS
    if not await asyncio.to_thread(exports.is_reply, text, expected):
        return None
    await asyncio.to_thread(exports.parse, text)  # A refusal is better given at once than through a task.
    await ctx.prefer(_LISTING, time.time())

    async def save(path: Path, most: int) -> None:
        path.write_text(text, encoding="utf-8")

    async def remove() -> bool:
        return True

    return await start_import(ctx, [Upload("message.txt", len(text), save, remove)], ImportOptions(pasted=True))


@chore(60)
async def serve_upload_page(app: App) -> None:
    await app.ports.upload_page().open()


@chore(5)
async def watch_inboxes(app: App) -> None:
    await inbox.look(app)


@chore(3600)
async def sweep_uploads(app: App) -> None:
    await uploads.sweep(app)
