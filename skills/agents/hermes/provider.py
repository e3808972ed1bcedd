"""Installing the memory-provider plugin, and opting in to it."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import Any

from skills.agents import tokens
from skills.agents.hermes.connecting import UNREACHABLE
from skills.agents.hermes.speakers import PLUGINS, plugins
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.ports.agent_server import TOKEN_VARIABLE, AgentServer
from skills.core.ports.hermes import NAME
from skills.core.replies import Reply, cmd
from skills.text.strings import checksum
from store.database import Transaction

PROVIDER = ("memory", "provider")


async def opt_in(ctx: Context, tx: Transaction, paths: Collection[str]) -> None:
    """Let the plugin in these homes recall from this space, and from no other of the profile's.

    A speaker leads to a profile, so only one of its spaces can answer in each home.
    """
    for space in await tx.profiles.spaces(ctx.profile.id):
        kept = tx.space(space.id).hermes_links
        for each in await kept.all():
            if each.path in paths and space.id != ctx.space.id:
                await kept.update(each.id, recall=False, terminal=False)
    for path in paths:
        await tx.space(ctx.space.id).hermes_links.put(ctx.profile.id, path, recall=True)


async def _register(tx: Transaction, path: Path, secret: str | None) -> None:
    others = {key: home for key, home in (await plugins(tx)).items() if home != str(path)}
    await tx.notes.put(PLUGINS, others | ({checksum(secret): str(path)} if secret else {}) or None)


def _way_in(server: AgentServer, secret: str) -> dict[str, Any]:
    if server.served:
        return {"url": f"{server.address}/hermes", "token": secret}
    command = [*server.program, "mcp", "--hermes", "--json"]
    return {"command": command, "environment": {**server.environment, TOKEN_VARIABLE: secret}}


async def install(ctx: Context, path: Path, *, budget: int, terminal: bool, replace_provider: bool) -> Reply:
    server, secret = ctx.app.ports.agent_server(), tokens.new_secret()
    async with ctx.app.ports.hermes().open(path, to_write=True) as home:
        before = await asyncio.to_thread(home.setting, *PROVIDER)
        if before and before != NAME and not replace_provider:
            raise Refusal(
                f"That Hermes uses the memory provider {before}, and it can have only one. {cmd('connect hermes')} "
                f"works beside it. To switch, use {cmd('hermes plugin --replace-provider')}."
            )
        if home.foreign and not server.served:
            raise Refusal(f"{UNREACHABLE}.")
        folder = await asyncio.to_thread(home.install_plugin, _way_in(server, secret) | {"tokens": budget})
        async with ctx.app.db.write() as tx:
            await _register(tx, path, secret)
            await opt_in(ctx, tx, [str(path)])
            for each in await tx.agents.every_link() if terminal else ():
                if each.path == str(path):
                    await tx.space(each.space_id).hermes_links.update(each.id, terminal=each.space_id == ctx.space.id)
        await asyncio.to_thread(home.configure, PROVIDER, NAME)
        has_files = any((await asyncio.to_thread(home.ledger)).entries.values())
    said = [
        f"Restart Hermes. In your direct chats it will get the core of your portrait from “{ctx.space.name}”, and then "
        f"what bears on each message, in up to {budget} tokens each.",
        f"Each other member allows that for themselves, with {cmd('hermes recall on')}.",
        "Strangers, shared threads and scheduled jobs get nothing.",
    ]
    if not terminal:
        said.append("To recall at Hermes's own terminal too, run this again with --terminal.")
    if has_files:
        said.append(
            "This Hermes also has one person's memories in its files, and everyone who talks to it gets those. "
            f"If it is shared, they should use {cmd('disconnect hermes')} first, then {cmd('hermes recall on')}."
        )
    if before and before != NAME:
        said.append(f"It replaces {before}, whose data is untouched.")
    if not server.served:
        said.append("Each turn starts Hearthkeep afresh. It is quicker with mcp.port set.")
    data = {"plugin": str(folder), "transport": "http" if server.served else "command"}
    return Reply("\n".join(said), f"Installed in {folder}", data=data)


async def remove(ctx: Context, path: Path) -> Reply:
    async with ctx.app.db.write() as tx:
        # One that a copied Hermes profile brought along is there without being known here.
        if str(path) not in (await plugins(tx)).values() and not (path / "plugins" / NAME).exists():
            raise Refusal(f"The plugin is not in {path}. {cmd('hermes status')} lists the folders.")
        await _register(tx, path, None)
        for each in await tx.agents.every_link():
            if each.path == str(path):
                await tx.space(each.space_id).hermes_links.update(each.id, recall=False, terminal=False)
    if path.is_dir():
        async with ctx.app.ports.hermes().open(path, to_write=True) as home:
            if await asyncio.to_thread(home.setting, *PROVIDER) == NAME:
                await asyncio.to_thread(home.configure, PROVIDER, None)
            await asyncio.to_thread(home.remove_plugin)
    return Reply(f"The plugin is gone from {path}, for everyone.", data={"removed": str(path)})
