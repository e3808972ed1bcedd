"""Skipping a card, putting the rest off, and choosing where cards go."""

import time
from dataclasses import asdict, replace
from typing import Annotated, Literal

from pydantic import Field

from skills.core import outbox
from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import chore
from skills.core.replies import Reply, cmd
from skills.memory import milestones
from skills.memory.cards import card, deal, refresh
from skills.memory.decisions import find
from skills.memory.rounds import Round
from store.records import Status, TaskStatus

TOPIC = "Review"
QUIET_SECONDS = 300  # Cards resume this long after the last decision on a page.


class Cards(Arguments):
    place: Annotated[Literal["dm", "thread"], POSITIONAL] = Field(description="Direct messages, or a private thread.")


class PutOff(Arguments):
    back: bool = False


class Skip(PutOff):
    id: Id


@command("skip-card", "Leave one card for later, or bring it back.", topic=TOPIC, where="buttons")
async def skip_card(ctx: Context, args: Skip) -> Reply:
    async with ctx.write() as space_tx:
        (memory,) = await find(space_tx, [args.id])
        if memory.status == Status.PENDING:
            progress = await Round.of(space_tx)
            progress.later = [each for each in progress.later if each != memory.id] + ([] if args.back else [memory.id])
            await progress.save(space_tx)
            await refresh(ctx.app, space_tx, [memory.id])
            await deal(ctx.app, space_tx)
        return replace(await card(space_tx, memory, ctx.caller.place), replaces=True)


@command("put-off", "Send no more cards for what waits now, or send them after all.", topic=TOPIC, where="buttons")
async def put_off(ctx: Context, args: PutOff) -> Reply:
    async with ctx.write() as space_tx:
        progress, out = await Round.of(space_tx), await space_tx.posts.open_cards()
        if args.back:
            skipped = {post.card for post in out}
            progress.later = [each for each in progress.later if each in skipped]
        else:
            await space_tx.posts.withdraw(post.id for post in out)
            progress.restart()
            progress.later = await space_tx.memories.queued()
        await progress.save(space_tx)
        await deal(ctx.app, space_tx)
        if not args.back:
            return replace(await milestones.closing(space_tx), replaces=True)
        reply, _ = await milestones.halfway(space_tx, ctx.caller.place, await space_tx.memories.count_queue(), ())
        return replace(reply, replaces=True)


@command("cards", "Choose where your cards go: direct messages, or a private thread in this channel.", topic=TOPIC)
async def cards(ctx: Context, args: Cards) -> Reply:
    async with ctx.read() as space_tx:
        if not await outbox.home(space_tx):
            raise Refusal(f"This profile has no chat account to send cards to. Use {cmd('review')} here.")
    thread = None
    if args.place == "thread":
        platform = ctx.app.platforms.get(ctx.caller.place.platform)
        thread = await platform.open_thread(ctx.caller, "Hearthkeep cards") if platform else None
        if not thread or thread.audience != "chosen":
            raise Refusal(
                f"I cannot make a private thread here. Use {cmd('cards thread')} in a Discord server channel "
                "where I have the Create Private Threads permission."
            )
    async with ctx.app.db.write() as tx:
        await tx.profiles.prefer(ctx.profile.id, "card_thread", thread and asdict(thread))
        if thread:
            await tx.profiles.prefer(ctx.profile.id, "home", thread.peer)
        for space in await tx.profiles.spaces(ctx.profile.id):
            space_tx = tx.space(space.id)
            await space_tx.posts.withdraw(post.id for post in await space_tx.posts.open_cards())
            await Round().save(space_tx)
            await deal(ctx.app, space_tx)
    text = "Your cards now go to your direct messages."
    if thread:
        text = f"Your cards now go to a private thread. The server's admins can read it; {cmd('cards dm')} goes back."
    return Reply(text, data={"cards": args.place})


@chore(30)
async def deal_for_all(app: App) -> None:
    """Post cards for memories that arrived through other processes, which cannot post cards themselves."""
    async with app.db.read() as tx:
        spaces = [
            space.id
            for space in await tx.profiles.all_spaces()
            # While an import runs, the most valuable memories may be still to come.
            if await tx.space(space.id).memories.count([Status.PENDING])
            and not [task for task in await tx.space(space.id).tasks.all([TaskStatus.RUNNING]) if task.kind]
            and time.time() - (await Round.of(tx.space(space.id))).paged > QUIET_SECONDS
        ]
    for space_id in spaces:
        async with app.db.writing(space_id) as space_tx:
            await deal(app, space_tx, settled=True)
