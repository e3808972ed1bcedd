"""What members share with the whole household."""

from skills.context import Context
from skills.declare import Arguments, command
from skills.errors import Refusal
from skills.identity import sharing
from skills.replies import Button, Item, Reply, cmd
from skills.review.commands import One
from skills.review.decisions import find
from skills.showing import memory_json, veiled
from skills.text import count
from store.records import Status

TOPIC = "You"


@command("share-memory", "Copy one memory to the household, where every member can recall it.", topic=TOPIC)
async def share(ctx: Context, args: One) -> Reply:
    async with ctx.write() as own:
        (memory,) = await find(own, [args.id])
        if memory.status != Status.ACTIVE:
            raise Refusal(f"Memory {memory.id} is {memory.status}. Only one that you keep can be shared.")
        await sharing.share(own.tx, ctx.profile, memory)
    return Reply(
        f"Every member can now recall the wording of memory {memory.id}. Its quote and conversation stay private.",
        buttons=(Button("Take back", "unshare-memory", {"id": memory.id}),),
        private=False,
        data={"shared": 1},
    )


@command("unshare-memory", "Take one of your memories back from the household.", topic=TOPIC)
async def unshare(ctx: Context, args: One) -> Reply:
    async with ctx.write() as own:
        await find(own, [args.id])
        taken = await sharing.take_back(own.tx, args.id)
    return Reply(f"Memory {args.id} is yours alone.", private=False, data={"unshared": int(taken)})


@command("household", "List the memories that members have shared.", topic=TOPIC)
async def household(ctx: Context, args: Arguments) -> Reply:
    async with ctx.read() as own:
        common, copies = await sharing.household(own.tx)
        shared, originals = await common.memories.all(), await copies.originals()
        mine = {originals[memory.id]: memory.id for memory in await own.memories.some(originals)}
    return Reply(
        "" if shared else f"Nothing is shared. {cmd('share-memory')} copies one memory here.",
        count(len(shared), "shared memory") if shared else "",
        items=tuple(
            Item(each.text, each.reason + f" Yours: #{mine.get(each.id)}" * (each.id in mine)) for each in shared
        ),
        ephemeral=veiled(ctx.caller.place, shared),
        data=[memory_json(memory) for memory in shared],
    )
