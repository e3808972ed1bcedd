"""Commands for agents' access: tokens, MCP and the prompt block."""

import logging
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from skills.agents import prompt_block, snippets, tokens
from skills.core.app import App
from skills.core.commands import POSITIONAL, Arguments, Id, InSpace, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import Finding, chore, examines
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory import disclosure
from skills.memory.showing import veiled
from skills.text.secrets import blank
from skills.text.strings import count, day, squeeze
from store.records import Profile

log = logging.getLogger(__name__)
TOPIC = "Agents"
POWERS = "recall your memories, search your history, use your board and propose memories"


class Prompt(Arguments):
    query: Annotated[str, POSITIONAL] = Field("", max_length=2000, description="Add what bears on this.")
    tokens: int = Field(800, ge=50, le=200_000, description="The most tokens that it may take.")
    project: str | None = Field(None, max_length=200, description="Include this project's notes.")
    space: InSpace = None


class NewToken(Arguments):
    name: Annotated[str, POSITIONAL] = Field("agent", min_length=1, max_length=60, description="What it is for.")
    space: InSpace = None


class Connect(Arguments):
    client: Annotated[snippets.Client | None, POSITIONAL] = Field(None, description="Leave it out to see all three.")


class OneToken(Arguments):
    id: Annotated[Id, POSITIONAL] = Field(description="The token's number.")


@command("context", "Print your portrait as a block to put in any prompt.", topic=TOPIC)
async def context(ctx: Context, args: Prompt) -> Reply:
    found = await prompt_block.context(ctx.app, ctx.space.id, args.query, args.project, args.tokens)
    if found.left_out and not found.memories:
        raise Refusal(f"Not one memory fits in {args.tokens} tokens. Allow more, with {cmd('context --tokens 800')}.")
    async with ctx.read() as space_tx:
        going = await disclosure.leaving(space_tx, bare=True)
    data = {"text": found.text, "tokens": found.tokens, "memories": [each.id for each in found.memories]}
    data |= {"left_out": found.left_out, "held_back": len(going.withheld)}
    # At the terminal the output goes straight into a prompt, so it is the block alone.
    said = "" if ctx.local else f"{'' if found.text else 'You have no memory for an agent yet.'} {going.remark}".strip()
    ephemeral, retells = veiled(ctx.caller.place, found.memories), tuple(each.text for each in found.memories)
    return Reply(said, verbatim=found.text, ephemeral=ephemeral, retells=retells, data=data)


async def _issued(ctx: Context, name: str, client: snippets.Client | None, *, http: bool) -> Reply:
    server = ctx.app.ports.agent_server()
    async with ctx.write() as space_tx:
        number, secret = await tokens.issue(ctx, space_tx, squeeze(blank(name)[0]))
    lines = snippets.lines((snippets.over_http if http else snippets.over_stdio)(server, secret))
    lines = {client: lines[client]} if client else lines
    text = (
        f"Whoever has this token can {POWERS}, in your space “{ctx.space.name}”. What an agent reads goes to its "
        f"model. I show it only now. {cmd(f'token revoke {number}')} ends it."
    )
    data: dict[str, Any] = {"id": number, "token": secret, "space": ctx.space.name, "lines": lines}
    data |= {"url": f"{server.address}/mcp"} if http else {}
    return Reply(text, f"Token {number}", verbatim=snippets.together(lines), ephemeral=True, data=data)


@command("token new", "Make a token with which an agent reaches this space over MCP.", topic=TOPIC)
async def new_token(ctx: Context, args: NewToken) -> Reply:
    if ctx.app.ports.agent_server().served:
        return await _issued(ctx, args.name, None, http=True)
    if not ctx.local:
        raise Refusal("This Hearthkeep does not serve agents yet. Ask the operator to set mcp.port.")
    reply = await _issued(ctx, args.name, None, http=True)
    return replace(reply, text=f"{reply.text}\nNothing listens yet. Set mcp.port, or run `hearthkeep mcp --http`.")


@command("connect mcp", "Print the lines that connect an agent on this machine.", topic=TOPIC, where="terminal")
async def connect_mcp(ctx: Context, args: Connect) -> Reply:
    return await _issued(ctx, args.client or "this machine", args.client, http=False)


@command("token list", "List your tokens, in all your spaces.", topic=TOPIC)
async def list_tokens(ctx: Context, args: Arguments) -> Reply:
    items, data = [], []
    async with ctx.app.db.read() as tx:
        for space in await tx.profiles.spaces(ctx.profile.id):
            for each in await tx.space(space.id).tokens.all():
                works, made, used = await tokens.works(tx, each), day(each.created_at), day(each.used_at)
                state = f"last used {used}" if used else "never used"
                note = f"#{each.id} · {space.name} · made {made} · {state if works else 'no longer works'}"
                items.append(Item(each.title, note, buttons=(Button("Revoke", "token revoke", {"id": each.id}, "no"),)))
                data.append(
                    {"id": each.id, "name": each.title, "space": space.name, "made": made, "used": used, "works": works}
                )
    return Reply("" if items else f"You have no tokens. {cmd('token new')} makes one.", items=tuple(items), data=data)


@command("token revoke", "End a token at once.", topic=TOPIC)
async def revoke_token(ctx: Context, args: OneToken) -> Reply:
    async with ctx.app.db.write() as tx:
        for space in await tx.profiles.spaces(ctx.profile.id):
            kept = tx.space(space.id).tokens
            if args.id in {each.id for each in await kept.all()}:
                await kept.delete(args.id)
                return Reply(f"Token {args.id} no longer works.", private=False, data={"revoked": args.id})
    raise Refusal(f"You have no token {args.id}. See {cmd('token list')}.")


@chore(60)
async def serve_agents(app: App) -> None:
    if (server := app.ports.agent_server()).served:
        try:
            await server.open()
        except Refusal as refusal:
            log.warning("%s", refusal)


@examines
async def examine_tokens(app: App, profile: Profile) -> list[Finding]:
    findings = []
    async with app.db.read() as tx:
        for space in await tx.profiles.spaces(profile.id):
            space_tx = tx.space(space.id)
            if live := [each for each in await space_tx.tokens.all() if await tokens.works(tx, each)]:
                sensitive = (await disclosure.permission(space_tx)).wording
                detail = (
                    f"{count(len(live), 'token')} for space “{space.name}”. Their holders can read its history, board "
                    f"and active memories, {sensitive}."
                )
                findings.append(Finding("MCP", True, detail))
    return findings
