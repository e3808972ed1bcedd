"""Pinning the memories and skills that must stay."""

from typing import Annotated

from pydantic import Field

from skills.core.commands import POSITIONAL, Arguments, Ids, command
from skills.core.context import Context
from skills.core.replies import Reply
from skills.memory.changes import Editor
from skills.memory.decisions import decide, find
from skills.procedures import library
from skills.text.strings import count
from store.records import Destination, Memory

TOPIC = "Tidy"


class Pin(Arguments):
    ids: Annotated[Ids, POSITIONAL] = Field(min_length=1, description="The numbers of memories or skills.")


async def _pin(ctx: Context, ids: list[int], *, pinned: bool) -> Reply:
    done = "pinned" if pinned else "unpinned"

    async def change(editor: Editor, memory: Memory) -> bool:
        back = {"destination": Destination.SKILL} if pinned and library.is_archived(memory) else {}
        return await editor.change(memory, done, pinned=pinned, **back)

    async with ctx.read() as space_tx:
        await find(space_tx, ids)
    changed = len(await decide(ctx, ids, change))
    unchanged = len(set(ids)) - changed
    text = f"{done.capitalize()} {count(changed, 'memory')}."
    if unchanged:
        text += f" {unchanged:,} needed no change."
    return Reply(text, private=False, data={done: changed, "unchanged": unchanged})


@command("pin", "Keep memories or skills as they are: never archived, and never tidied away.", topic=TOPIC)
async def pin(ctx: Context, args: Pin) -> Reply:
    return await _pin(ctx, args.ids, pinned=True)


@command("unpin", "Let pinned memories or skills be tidied again.", topic=TOPIC)
async def unpin(ctx: Context, args: Pin) -> Reply:
    return await _pin(ctx, args.ids, pinned=False)
