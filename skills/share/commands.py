"""Fetching a share, and claiming one as one's own."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, InSpace, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import job, listener
from skills.core.jobs import Consent, Job, start
from skills.core.ports.share_pages import Link
from skills.core.replies import Button, Reply, cmd
from skills.share.failures import HOW_TO_SAVE, SAVE_IT
from skills.share.files import destination
from skills.share.job import FetchPayload, run_fetch
from skills.share.links import Request, links_in, request_in, share_link, share_link_or_none
from skills.text.strings import count
from store.records import Form

MOST_LINKS = 10


class Fetch(Arguments):
    link: Annotated[str, POSITIONAL] = Field(
        max_length=4000, description="A ChatGPT, Claude, Gemini or Grok share link."
    )
    into: str = Field("", max_length=2000, description="A subfolder or a file name inside your own folder.")
    space: InSpace = None
    yes: bool = Field(False, description="This is my conversation: distil it.")


class Claim(Arguments):
    share: Annotated[str, POSITIONAL] = Field(description="The share's link, or its id from the list of conversations.")
    space: InSpace = None


@command("fetch", "Save a share link as Markdown and HTML, and make it searchable.", topic="Import", creates=True)
async def fetch(ctx: Context, args: Fetch) -> Reply:
    # People go on in a sentence: "fetch this share into research: LINK".
    said = request_in(f"fetch {args.link}") if " " in args.link else None
    request = said or Request((args.link,))
    return await _start(ctx, Request(request.links, args.into or request.into), args.yes)


@listener
async def hear_links(ctx: Context, text: str) -> Reply | None:
    if request := request_in(text):
        return await _start(ctx, request, yes=False)
    if link := next(filter(None, map(share_link_or_none, links_in(text))), None):
        offer = Button("Fetch it", "fetch", {"link": link.url})
        return Reply(f"I can save that {link.name} share and make it searchable.", buttons=(offer,))
    return None


async def _start(ctx: Context, request: Request, yes: bool) -> Reply:
    links = list(dict.fromkeys(map(share_link, request.links)))
    most = 1 if ctx.local else MOST_LINKS  # The terminal waits for one task.
    if len(links) > most:
        raise Refusal(f"I take {count(most, 'link')} at a time. Send the others afterwards.")
    folder = ctx.app.folder(ctx.profile)
    if len({destination(folder, link, request.into, ctx.app.options.data) for link in links}) < len(links):
        raise Refusal("One file name cannot hold several shares. Name a folder, or send them one by one.")
    replies = [await _start_one(ctx, link, request.into, yes) for link in links]
    reply = replies[0] if len(replies) == 1 else Reply(" ".join(reply.text for reply in replies), private=False)
    if any(link.provider == "claude" for link in links):
        advice = f"I will try, but Claude usually turns bots away. To be sure, {SAVE_IT}. {HOW_TO_SAVE}"
        return replace(reply, text=f"{reply.text} {advice}")
    return reply


async def _start_one(ctx: Context, link: Link, into: str, yes: bool) -> Reply:
    key = f"fetch:{link.provider}:{link.id}"
    async with ctx.read() as space_tx:
        earlier = await space_tx.tasks.keyed(key)
    if not into and earlier and earlier.block_kind not in ("name_taken", "cannot_write"):
        into = FetchPayload.of(earlier).into
    payload = FetchPayload(url=link.url, into=into, yes=yes)
    return await start(ctx, "fetch", key, f"Fetch {link.name} share {link.id}", payload)


@job("fetch")
async def fetch_job(job: Job) -> Reply:
    return await run_fetch(job)


@command("claim", "Say that a share is your own conversation, and distil it.", topic="Import")
async def claim(ctx: Context, args: Claim) -> Reply:
    link = share_link_or_none(args.share)
    async with ctx.write() as space_tx:
        found = await space_tx.conversations.keyed(link.id if link else args.share, brief=True)
        if not (shares := [each for each in found if each.form == Form.SHARE]):
            raise Refusal(f"You have no such share. Bring it in with {cmd('fetch')}, or see {cmd('conversations')}.")
        for share in shares:
            await space_tx.conversations.claim(share.id)
    return await start(ctx, "distil", "distil", "Distil", Consent(yes=False))
