"""What members share with the whole household."""

from skills.core.app import App
from skills.core.commands import Arguments, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import at_start, follows_memories
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory import sharing
from skills.memory.decisions import find
from skills.memory.showing import memory_json, veiled
from skills.review.commands import One
from skills.text.strings import count
from store.database import SpaceTransaction
from store.records import Memory, Status

TOPIC = "You"


@command("share-memory", "Copy one memory to the household, where every member can recall it.", topic=TOPIC)
async def share(ctx: Context, args: One) -> Reply:
    async with ctx.write() as space_tx:
        (memory,) = await find(space_tx, [args.id])
        if memory.status != Status.ACTIVE:
            raise Refusal(f"Memory {memory.id} is {memory.status}. Only one that you keep can be shared.")
        await sharing.share(space_tx.tx, ctx.profile, memory)
    return Reply(
        f"Every member can now recall the wording of memory {memory.id}. Its quote and conversation stay private."
        + (" So does its project, so their copy is not limited to one." if memory.project else ""),
        buttons=(Button("Take back", "unshare-memory", {"id": memory.id}),),
        private=False,
        data={"shared": 1},
    )


@command("unshare-memory", "Take one of your memories back from the household.", topic=TOPIC)
async def unshare(ctx: Context, args: One) -> Reply:
    async with ctx.write() as space_tx:
        await find(space_tx, [args.id])
        taken = await sharing.take_back(space_tx.tx, args.id)
    return Reply(f"Memory {args.id} is yours alone.", private=False, data={"unshared": int(taken)})


@command("household", "List the memories that members have shared.", topic=TOPIC)
async def household(ctx: Context, args: Arguments) -> Reply:
    async with ctx.read() as space_tx:
        common, copies = await sharing.household(space_tx.tx)
        shared, originals = await common.memories.all(), await copies.originals()
        mine = {originals[memory.id]: memory.id for memory in await space_tx.memories.some(originals)}
    return Reply(
        "" if shared else f"Nothing is shared. {cmd('share-memory')} copies one memory here.",
        count(len(shared), "shared memory") if shared else "",
        items=tuple(
            Item(each.text, each.reason + (f" Yours: #{mine.get(each.id)}" if each.id in mine else ""))
            for each in shared
        ),
        ephemeral=veiled(ctx.caller.place, shared),
        data=[memory_json(memory) for memory in shared],
    )


@at_start
async def _hide_projects(app: App) -> None:
    """Copies that the first release made carry the name of their owner's project."""
    async with app.db.read() as tx:
        named = await (await sharing.household(tx))[1].name_projects()
    if named:
        async with app.db.write() as tx:
            await (await sharing.household(tx))[1].drop_projects()


@follows_memories
async def _withdraw(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if before and before.status == Status.ACTIVE and not (after and after.status == Status.ACTIVE):
        await sharing.take_back(space_tx.tx, before.id)
