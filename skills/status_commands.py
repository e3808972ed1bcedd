"""What a person has here, in counts."""

from typing import Any

from pydantic import Field

from skills.context import Context
from skills.declare import Arguments, command
from skills.distil.gate import DEFAULT_MODE
from skills.paging import Page, PageNumber
from skills.replies import Item, Reply, cmd
from skills.text import count, day
from store.records import Conversation, Status
from store.tasks import OPEN

MOST_IN_CHAT = 20


class Conversations(Arguments):
    limit: int = Field(20, ge=0, le=10**9, description="How many to list, newest first. 0 is all.")
    brief: bool = Field(False, description="Leave the messages out of the JSON.")
    page: PageNumber = None


@command("status", "Show how much you have here, and what is under way.", topic="You")
async def status(ctx: Context, args: Arguments) -> Reply:
    async with ctx.read() as own:
        stored, waiting = await own.conversations.count(), await own.conversations.count_waiting()
        memories = {each.value: await own.memories.count([each]) for each in Status}
        tasks = [task.status for task in await own.tasks.all(OPEN)]
    mode = ctx.preferences.get("mode", DEFAULT_MODE)
    columns = {column.value: tasks.count(column) for column in OPEN}

    def listed(numbers: dict[str, int]) -> str:
        return ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number) or "none"

    facts = {
        "Space": ctx.space.name,
        "Conversations": f"{stored:,}" + f", {waiting:,} waiting for {cmd('distil')}" * bool(waiting),
        "Memories": listed(memories),
        "Tasks": listed(columns),
        "Mode": mode,
    }
    data = {"profile": ctx.profile.name, "space": ctx.space.name, "mode": mode, "memories": memories, "tasks": columns}
    return Reply(facts=tuple(facts.items()), data=data | {"conversations": stored, "waiting": waiting})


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
    async with ctx.read() as own:
        if not (total := await own.conversations.count()):
            return Reply(f"You have no conversations yet. Start with {cmd('import')}.", data=[])
        size = min(args.limit or total, total if ctx.local else MOST_IN_CHAT)
        page = Page.of(ctx, args.page, total, size, whole=False)
        found = await own.conversations.newest(size, offset=page.start, brief=args.brief or not ctx.local)
    reply = Reply(
        title=count(total, "conversation"),
        items=tuple(
            Item(each.title, f"{day(each.started_at) or 'undated'} · {each.source} · {each.key}") for each in found
        ),
        data=[conversation_json(each, brief=args.brief) for each in found],
    )
    return page.around(reply, "conversations", args)
