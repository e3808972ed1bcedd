"""Adding a memory, listing them, and explaining one."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from skills.core.commands import HIDDEN, POSITIONAL, Arguments, command
from skills.core.context import Context
from skills.core.paging import PAGE, Page, PageNumber
from skills.core.replies import Item, Reply, cmd
from skills.memory.cards import card
from skills.memory.decisions import find
from skills.memory.gate import LONGEST_MEMORY
from skills.memory.last_change import unremember_button
from skills.memory.showing import item, limits, memory_json, quote, veiled
from skills.review.commands import One, keepable
from skills.text.strings import count, day
from store.memories import LIVE
from store.records import Change, Kind, Status

MOST_QUOTES = 5


class Remember(Arguments):
    text: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=LONGEST_MEMORY, description="What to remember.")
    kind: Kind | None = Field(None, description="Its kind, if my guess would be wrong.")
    project: str | None = Field(None, max_length=100, description="The only project that it is about.")


class Memories(Arguments):
    status: Status | None = Field(None, description="Leave it out for the active and the pending.")
    kind: Kind | None = Field(None, description="Only this kind.")
    page: PageNumber = None
    task: Annotated[int | None, HIDDEN] = None


@command("remember", "Add a memory in your own words.", topic="Review", creates=True)
async def remember(ctx: Context, args: Remember) -> Reply:
    from skills.distil.remember import remember as keep  # It loads NumPy.

    text, blanked = keepable(args.text)
    memory_id = await keep(ctx, text, args.kind, args.project)
    async with ctx.read() as space_tx:
        (memory,) = await find(space_tx, [memory_id])
        reply = Reply(
            "Remembered." + (" I left out what looked like a secret." if blanked else ""),
            items=(item(memory, quoted=False),),
        )
        if memory.status == Status.PENDING:
            dealt = await space_tx.posts.cards([memory.id])
            reply = Reply(f"{memory.reason} I sent you its card.") if dealt else await card(space_tx, memory, None)
        hidden = veiled(ctx.caller.place, [memory, *await space_tx.memories.some(memory.conflicts_with)])
    buttons = (*reply.buttons, unremember_button(memory))
    return replace(reply, buttons=buttons, ephemeral=hidden, data=memory_json(memory))


@command("memories", "List your memories.", topic="Find")
async def memories(ctx: Context, args: Memories) -> Reply:
    statuses = [args.status] if args.status else LIVE
    chosen: dict[str, Any] = {"kind": args.kind, "task_id": args.task}
    async with ctx.read() as space_tx:
        page = Page.of(ctx, args.page, await space_tx.memories.count(statuses, **chosen))
        found = await space_tx.memories.all(statuses, **chosen, limit=page.end - page.start, offset=page.start)
    if not found:
        start = f"You have no memories yet. Start with {cmd('import')} or {cmd('remember')}."
        return Reply("You have no such memories." if args.status or args.kind or args.task else start, data=[])
    reply = Reply(
        title=count(page.total, "memory"),
        items=tuple(item(memory, quoted=False) for memory in found),
        ephemeral=veiled(ctx.caller.place, found),
        data=[memory_json(memory) for memory in found],
    )
    return page.around(reply, "memories", args)


def change_json(change: Change) -> dict[str, Any]:
    return {
        "date": day(change.at),
        "by": change.by,
        "action": change.action,
        "before": change.before,
        "after": change.after,
    }


def _story(change: Change) -> str:
    line = f"{day(change.at)}: {change.action} by {change.by}"
    return line + (f". It was: {change.before['text']}" if "text" in change.before else "")


@command("why", "Show a memory's evidence and history.", topic="Find")
async def why(ctx: Context, args: One) -> Reply:
    async with ctx.read() as space_tx:
        (memory,) = await find(space_tx, [args.id])
        history = await space_tx.memories.history(memory.id)
    facts = {
        "Status": f"{memory.status}. {memory.reason}",
        "Kind": memory.kind.value,
        "Goes to": memory.destination.value,
        "Limits": limits(memory),
        "Confidence": f"{memory.confidence:.0%}, from {count(len(memory.evidence), 'quote')}",
        "Conflicts with": ", ".join(f"#{other}" for other in memory.conflicts_with),
    }
    return Reply(
        memory.text,
        f"Memory {memory.id}",
        quotes=tuple(map(quote, memory.evidence if ctx.local else memory.evidence[:MOST_QUOTES])),
        facts=tuple((label, value) for label, value in facts.items() if value),
        items=(Item("\n".join(map(_story, history if ctx.local else history[-PAGE:]))),),
        buttons=item(memory).buttons,
        ephemeral=veiled(ctx.caller.place, [memory]),
        data=memory_json(memory) | {"history": [change_json(change) for change in history]},
    )
