"""Listing the imported conversations."""

from typing import Any

from pydantic import Field

from skills.core.commands import Arguments, command
from skills.core.context import Context
from skills.core.paging import Page, PageNumber
from skills.core.replies import Item, Reply, cmd
from skills.text.strings import count, day
from store.records import Conversation

MOST_IN_CHAT = 20


class Conversations(Arguments):
    limit: int = Field(20, ge=0, le=10**9, description="How many to list, newest first. 0 is all.")
    brief: bool = Field(False, description="Leave the messages out of the JSON.")
    page: PageNumber = None


def conversation_json(each: Conversation, *, brief: bool) -> dict[str, Any]:
    named = {"conversation": each.key, "source": each.source, "title": each.title, "date": day(each.started_at)}
    messages = [{"author": message.author, "text": message.text} for message in each.messages]
    return (
        named
        | {"url": each.url, "project": each.project, "claimed": each.claimed}
        | ({} if brief else {"messages": messages})
    )


@command("conversations", "List your imported conversations.", topic="Find")
async def conversations(ctx: Context, args: Conversations) -> Reply:
    async with ctx.read() as space_tx:
        if not (total := await space_tx.conversations.count()):
            return Reply(f"You have no conversations yet. Start with {cmd('import')}.", data=[])
        size = min(args.limit or total, total if ctx.local else MOST_IN_CHAT)
        page = Page.of(ctx, args.page, total, size, whole=False)
        found = await space_tx.conversations.newest(size, offset=page.start, brief=args.brief or not ctx.local)
    reply = Reply(
        title=count(total, "conversation"),
        items=tuple(
            Item(each.title, f"{day(each.started_at) or 'undated'} · {each.source} · {each.key}") for each in found
        ),
        data=[conversation_json(each, brief=args.brief) for each in found],
    )
    return page.around(reply, "conversations", args)
