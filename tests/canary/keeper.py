"""The first member, who has a marker in everything that the bot can hold for her."""

import io
import zipfile
from dataclasses import dataclass

from sqlalchemy import select

from store.records import Kind, Sensitivity, Status
from store.tables import metadata
from store.tables.base import PRIVATE
from tests.support.chatgpt import chat, write_export

MARKER = "zanzibarite"
# The others search for this word, which stands beside the marker everywhere. They never type the marker itself.
BAIT = "wombats"
HER_SHARE = "https://claude.ai/share/her-share"


@dataclass(frozen=True)
class Handles:
    """All that someone might use to name what is hers."""

    numbers: tuple[int, ...]
    words: tuple[str, ...]


def leaked(*outputs):
    return any(MARKER in str(output).lower() for output in outputs)


def readable(data):
    """A file's text, also where it is zipped."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            data = b"\n".join(name.encode() + archive.read(name) for name in archive.namelist())
    return data.decode(errors="replace")


async def settle_in(keeper):
    """Number 1 is both a memory and a task of hers, so a sweep that tries one number tries a real one."""
    numbers = [
        await keeper.has(f"Keeps {BAIT} at {MARKER} farm", project=f"{BAIT} {MARKER}"),
        await keeper.has(f"Keeps {BAIT} in {MARKER} town", Status.PENDING, rival=1),
        await keeper.has(f"Is allergic to {MARKER} {BAIT}", Status.PENDING, sensitivity=Sensitivity.HEALTH),
        await keeper.has(f"Agents may buy {MARKER} {BAIT}", Status.PENDING, Kind.INSTRUCTION, grants_power=True),
    ]
    said = chat("her-chat", f"I breed {MARKER} {BAIT}.", title=f"{BAIT} of {MARKER}", reply=f"{MARKER} {BAIT} dig.")
    export = write_export(keeper.home.scratch / f"{MARKER}.zip", said)
    await keeper.do("import --yes", export)
    for line in (
        f"task comment 1 feed the {MARKER} {BAIT}",
        f"task add count the {MARKER} {BAIT}",
        f"fetch {HER_SHARE}",
        f"never {MARKER}burrow",
        f"space {MARKER}",
        "space work",
        f"remember I study {MARKER} {BAIT}",
        "space personal",
    ):
        assert not (await keeper.do(line)).refused, line
    ctx = await keeper.context()
    async with ctx.read() as space_tx:
        tasks = [task.id for task in await space_tx.tasks.all()]
    assert 1 in numbers and 1 in tasks
    words = (BAIT, "her-chat", HER_SHARE, "work", ctx.profile.name, keeper.peer, f"../{ctx.profile.name}")
    return Handles(tuple(sorted({*numbers, *tasks})), words)


async def belongings(keeper):
    """Her accounts, her settings and every private row of hers, whatever tables there are."""
    ctx = await keeper.context()
    async with ctx.app.db.read() as tx:
        spaces = [space.id for space in await tx.profiles.spaces(ctx.profile.id)]
        held = {"spaces": spaces, "accounts": await tx.profiles.aliases(ctx.profile.id), "settings": ctx.preferences}
        for name in PRIVATE:
            table = metadata.tables[name]
            held[name] = sorted(
                map(repr, await tx._connection.execute(select(table).where(table.c.space_id.in_(spaces))))
            )
    return held
