"""The command, and the hooks that notice when there is something to do."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from skills.agents.hermes.commands import NOT_CONNECTED
from skills.agents.hermes.inbox.notes import WANTED, Notes, noting
from skills.agents.hermes.jobs import ask_for_sync, standing
from skills.agents.hermes.links import in_force
from skills.agents.permissions import TOPIC
from skills.core.app import App
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, InSpace, command
from skills.core.context import Context
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Erased, Line, chore, follows_memories, removes_copies
from skills.core.paging import PageNumber
from skills.core.replies import Reply
from store.agents import Link
from store.database import SpaceTransaction
from store.records import Memory, Status


class Inbox(Arguments):
    id: Annotated[str | None, POSITIONAL] = Field(None, max_length=64, description="Hermes's id for one write.")
    choice: Annotated[Literal["approve", "reject"] | None, POSITIONAL] = Field(
        None, description="Leave it out to see the write."
    )
    version: Annotated[str | None, HIDDEN] = None
    page: PageNumber = None
    space: InSpace = None


@command("hermes inbox", "List, show or decide the changes that Hermes holds for approval.", topic=TOPIC)
async def inbox(ctx: Context, args: Inbox) -> Reply:
    from skills.agents.hermes.inbox import deciding  # Slow to load.

    async with ctx.read() as space_tx:
        if not (homes := await standing(space_tx)):
            raise Refusal(NOT_CONNECTED)
    if args.id:
        return await deciding.answer(ctx, homes, args.id, args.choice, args.version)
    if args.choice:
        raise Refusal(f"Say which write to {args.choice}, by its id.")
    return await deciding.listing(ctx, homes, args, args.page)


async def _stamp(app: App, link: Link) -> str | None:
    """Empty if nothing waits, and None if the queue cannot be read."""
    try:
        async with app.ports.hermes().open(Path(link.path)) as home:
            return await asyncio.to_thread(home.queue.stamp)
    except Refusal:
        return None


@chore(15)
async def watch_queues(app: App) -> None:
    async with app.db.read() as tx:
        homes = await in_force(tx, [each for each in await tx.agents.every_link() if each.files == "standing"])
        seen = [(await Notes.of(tx.space(each.space_id), each)).stamp for each in homes]
    for link, before in zip(homes, seen, strict=True):
        # The task says why a queue cannot be read, and is asked once.
        if (now := "?" if (stamp := await _stamp(app, link)) is None else stamp) != before:
            async with app.db.writing(link.space_id) as space_tx, noting(space_tx, link) as notes:
                notes.stamp = now
                await ask_for_sync(app, space_tx)


@follows_memories
async def _decided(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if before and before.reason.startswith(WANTED) and not (after and after.status == Status.PENDING):
        await ask_for_sync(app, space_tx)


@removes_copies
async def _remove(app: App, erased: Erased) -> list[Line]:
    async with app.db.reading(erased.space_id) as space_tx:
        homes = [] if erased.everything else await standing(space_tx)
    said = []
    for link in [each for each in homes if await _stamp(app, each)]:
        from skills.agents.hermes.inbox.forgetting import forget  # Slow to load.

        try:
            said += await forget(app, erased, link)
        except (Refusal, Unavailable) as error:
            said.append(Line(f"Hermes's approval queue. {error}", reached=False))
    return said
