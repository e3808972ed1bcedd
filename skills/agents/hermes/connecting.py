"""Setting a Hermes home up for one space."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from skills.agents import snippets, tokens
from skills.agents.hermes import links, report, sync
from skills.agents.hermes.export import EVERYONE, NEXT_SESSION
from skills.agents.hermes.fitting import digest
from skills.agents.hermes.sync import Outcome
from skills.core.app import App
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.ports.agent_server import TOKEN_VARIABLE
from skills.core.ports.hermes import NAME, Home
from skills.core.replies import Item, Reply, cmd
from skills.text.strings import count
from store.agents import Link

SERVER = ("mcp_servers", NAME)
GUIDE = "hearthkeep-memory"  # The skill that tells Hermes when to use the tools.
PREVIEWED = 60
UNREACHABLE = (
    "Hermes runs as another user, who cannot open Hearthkeep's data. Set mcp.port in hearthkeep.toml and run this again"
)


def _shipped() -> str:
    return (Path(__file__).parents[2] / "for_agents" / GUIDE / "SKILL.md").read_text(encoding="utf-8")


def is_our_server(home: Home) -> bool:
    """Whether we wrote the MCP server's entry. One that a person wrote by hand is theirs to remove."""
    return "hk_" in str(
        home.setting(*SERVER, "env", TOKEN_VARIABLE) or home.setting(*SERVER, "headers", "Authorization")
    )


async def _cloned(ctx: Context, home: Home, outcome: Outcome) -> int:
    """How many entries here we wrote for someone else. Cloning a Hermes profile copies its memory files."""
    here = {digest(entry) for sheet in outcome.fit.sheets.values() for entry in sheet.theirs}
    async with ctx.app.db.read() as tx:
        others = {each.path for each in await tx.agents.every_link() if each.space_id != ctx.space.id}
    elsewhere: set[str] = set()
    for path in others - {str(home.path)} if here else ():
        with suppress(Refusal):
            async with ctx.app.ports.hermes().open(Path(path)) as other:
                elsewhere.update(*(await asyncio.to_thread(other.ledger)).entries.values())
    return len(here & elsewhere)


async def _warnings(ctx: Context, home: Home, outcome: Outcome, *, mcp: bool) -> list[str]:
    said = [EVERYONE + (" They can also use its tools to search your history." if mcp else "")]
    if home.foreign and not ctx.app.ports.agent_server().served:
        said.append(f"{UNREACHABLE} to add MCP.")
    if (provider := home.setting("memory", "provider")) and provider != NAME:
        said.append(f"Its memory provider, {provider}, stays as it is.")
    for key, name in (("user_profile_enabled", "USER.md"), ("memory_enabled", "MEMORY.md")):
        if home.setting("memory", key) is False:
            said.append(f"Hermes will not read {name} until memory.{key} is true.")
    if cloned := await _cloned(ctx, home, outcome):
        said.append(
            f"{count(cloned, 'entry')} there came from another space's Hermes profile, probably by cloning. "
            "Take them out of its memories folder."
        )
    return said


def _with_mcp(ctx: Context, home: Home, wanted: bool) -> bool:
    return wanted and (ctx.app.ports.agent_server().served or not home.foreign)


async def preview(ctx: Context, path: Path, *, mcp: bool, take_over: bool) -> Reply:
    async with ctx.app.ports.hermes().open(path) as home:
        await links.rivals(ctx, path, await asyncio.to_thread(home.ledger), take_over=take_over)
        mcp = _with_mcp(ctx, home, mcp)
        outcome = await sync.preview(ctx.app, ctx.space.id, home, afresh=True, mcp=mcp)
        warnings = await _warnings(ctx, home, outcome, mcp=mcp)
        server = ""
        if mcp:
            server = f", and {'replace' if home.setting(*SERVER) else 'add'} the MCP server “{NAME}” in config.yaml"
    plan = f"This will keep its memory files and skills in step with your space “{ctx.space.name}”{server}."
    if removed := len(outcome.changes.removed):
        plan += f" It removes {count(removed, 'entry')} that I wrote before."
    reply = report.reply(ctx, outcome, path, f"Connect {path}?", plan, *warnings)
    entries = [Item(entry, name) for name, sheet in outcome.fit.sheets.items() for entry in sheet.ours]
    entries += [Item(name, "skill") for name in outcome.skills]
    told = tuple(each.text for sheet in outcome.fit.sheets.values() for each in sheet.memories)
    return replace(reply, items=(*entries[:PREVIEWED], *reply.items), retells=told)


async def _add_mcp(ctx: Context, link: Link, home: Home) -> str:
    server = ctx.app.ports.agent_server()
    async with ctx.write() as space_tx:
        await space_tx.tokens.delete_for(link.id)
        _, secret = await tokens.issue(ctx, space_tx, "Hermes", link.id)
    entry = (snippets.over_http if server.served else snippets.over_stdio)(server, secret)
    await asyncio.to_thread(home.configure, SERVER, entry)
    await asyncio.to_thread(home.write_skill, GUIDE, _shipped())
    return "http" if server.served else "stdio"


async def connect(ctx: Context, path: Path, *, mcp: bool, take_over: bool) -> Reply:
    async with ctx.app.ports.hermes().open(path, to_write=True) as home:
        ledger = await asyncio.to_thread(home.ledger)
        replaced = await links.rivals(ctx, path, ledger, take_over=take_over)
        # Whatever makes the files unusable is found before anything is changed.
        await sync.preview(ctx.app, ctx.space.id, home)
        link = await links.claim(ctx, path, replaced, files="standing")
        # The files come first, so that nobody else's are left beside this space's tools if writing them fails.
        outcome = await sync.write(ctx.app, link, home, ledger, afresh=True, mcp=_with_mcp(ctx, home, mcp))
        transport = await _add_mcp(ctx, link, home) if _with_mcp(ctx, home, mcp) else None
        if not transport:
            await remove_mcp(ctx.app, link, home)
        warnings = await _warnings(ctx, home, outcome, mcp=bool(transport))
    async with ctx.write() as space_tx:
        await space_tx.hermes_links.update(link.id, told=outcome.troubling)
    said = [f"I will keep its files up to date. {NEXT_SESSION}"]
    if transport:
        said.append("Its MCP tools need Hermes's mcp extra. Without that, Hermes leaves them out silently.")
    if link.learns_since is None:
        said.append(f"{cmd('hermes learn on')} distils your new conversations with it daily.")
    reply = report.reply(ctx, outcome, path, f"Connected {path}", *said, *warnings)
    return replace(reply, data=reply.data | {"home": str(path), "mcp": transport})


async def remove_mcp(app: App, link: Link, home: Home) -> None:
    async with app.db.writing(link.space_id) as space_tx:
        await space_tx.tokens.delete_for(link.id)
    if await asyncio.to_thread(is_our_server, home):
        await asyncio.to_thread(home.configure, SERVER, None)
        await asyncio.to_thread(home.remove_skill, GUIDE)
