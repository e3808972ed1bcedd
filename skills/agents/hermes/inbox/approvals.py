"""Hermes's write_approval settings, as a home is connected and disconnected."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from skills.agents.hermes.inbox.notes import Notes, close, noting
from skills.agents.hermes.jobs import ask_for_sync
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.ports.hermes import Home
from skills.core.replies import Reply, cmd
from store.agents import Link

SETTINGS = (("memory", "write_approval"), ("skills", "write_approval"))
_YES = ("true", "on", "yes", "1", "approve", "enabled")
HELD = "Its own memory and skill writes wait for you, as cards."


def _held(home: Home) -> list[bool]:
    return [str(home.setting(*keys)).strip().lower() in _YES for keys in SETTINGS]


def _adding(reply: Reply, sentence: str) -> Reply:
    return replace(reply, text=f"{reply.text}\n{sentence}")


async def offer(ctx: Context, path: Path, asked: Reply) -> Reply:
    """The question of whether to connect, with a second way to say yes."""
    async with ctx.app.ports.hermes().open(path) as home:
        if all(await asyncio.to_thread(_held, home)):
            return _adding(asked, HELD)
    go, cancel = asked.buttons
    said = "Hermes's write_approval, so that its own memory and skill writes wait for you, as cards."
    if go.arguments["approvals"]:
        return _adding(asked, f"It turns on {said}")
    also = replace(go, label="Connect with approvals", arguments={**go.arguments, "approvals": True}, style="plain")
    return replace(_adding(asked, f"“{also.label}” also turns on {said}"), buttons=(go, also, cancel))


async def connected(ctx: Context, path: Path, reply: Reply, *, wanted: bool) -> Reply:
    async with ctx.app.ports.hermes().open(path, to_write=True) as home:
        for keys in SETTINGS if wanted else ():
            await asyncio.to_thread(home.configure, keys, True)
        held, backlog = all(await asyncio.to_thread(_held, home)), await asyncio.to_thread(home.queue.stamp)
    said = HELD if held else f"{cmd('connect hermes --approvals')} has its own memory and skill writes wait for you."
    if backlog:
        said += f" Some writes wait there already: see {cmd('review')} and {cmd('hermes inbox')}."
        async with ctx.write() as space_tx:
            await ask_for_sync(ctx.app, space_tx)
    return replace(_adding(reply, said), data=reply.data | {"approvals": held})


async def disconnected(ctx: Context, link: Link) -> list[str]:
    """Close the home's cards. Its queue and its settings stay as they are."""
    async with ctx.app.db.writing(link.space_id) as space_tx:
        for key in (await Notes.of(space_tx, link)).cards:
            await close(space_tx, link, key, "Hermes is disconnected, so decide that write there.")
        async with noting(space_tx, link) as notes:
            vars(notes).update(vars(Notes()))
    with suppress(Refusal):  # Taking our entries out will report it.
        async with ctx.app.ports.hermes().open(Path(link.path)) as home:
            if link.files == "standing" and any(await asyncio.to_thread(_held, home)):
                return ["Its writes still wait for approval. Tell it /memory approval off and /skills approval off."]
    return []
