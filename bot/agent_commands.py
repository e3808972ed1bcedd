"""Serving agents from a process of its own."""

import asyncio
import logging
import os
import sys
from typing import Any

from pydantic import Field, ValidationError

from bot.programs import Launch
from bot.wiring import wire
from skills.agents import tokens
from skills.agents.hermes import speakers
from skills.core.app import App
from skills.core.commands import Arguments, command
from skills.core.context import Context, local_caller
from skills.core.errors import Refusal
from skills.core.ports.agent_server import TOKEN_VARIABLE
from skills.core.replies import Reply, cmd
from skills.memory.joining import enter


class Serve(Arguments):
    http: bool = Field(False, description="Serve everyone who has a token over HTTP, for when the bot is not running.")
    hermes: bool = Field(False, description="Answer one request of the Hermes plugin, read from standard input.")


@command("mcp", "Serve one space to an agent over standard input and output.", topic="Agents", where="terminal")
async def mcp(launch: Launch, args: Serve) -> Reply:
    secret = os.environ.get(TOKEN_VARIABLE, "")
    if args.http and launch.profile:
        raise Refusal(f"Over HTTP each token names its profile. Leave out --profile, and see {cmd('help token')}.")
    if not (args.http or args.hermes or secret or launch.profile):
        raise Refusal(f"Say whose memory this is for, with --profile NAME or with the lines from {cmd('connect mcp')}.")
    async with wire(launch.settings) as app:
        if args.hermes:
            return await _answer_plugin(app, secret)
        await (_over_http(app) if args.http else _over_stdio(app, launch, secret))
    return Reply()


async def _over_http(app: App) -> None:
    server = app.ports.agent_server()
    await server.open()
    print(f"Serving agents at {server.address}/mcp. Ctrl-C stops.", file=sys.stderr, flush=True)
    await asyncio.Event().wait()


async def _over_stdio(app: App, launch: Launch, secret: str) -> None:
    first = await (
        enter(app, local_caller(launch.profile), space=launch.space) if launch.profile else tokens.admit(app, secret)
    )
    from adapters.agents.mcp.server import serve_stdio

    async def admit(asked: Any) -> Context:
        if not launch.profile:
            return await tokens.admit(app, secret)
        async with app.db.read() as tx:
            if await tx.profiles.space(first.space.id) != first.space or not await tx.profiles.get(first.profile.id):
                raise Refusal("That space has been merged or erased. Ask the user to connect you again.")
        return tokens.as_agent(app, first.profile, first.space)

    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # Its messages can quote a request, and so a person.
    await serve_stdio(admit)


async def _answer_plugin(app: App, secret: str) -> Reply:
    try:
        request = speakers.Request.model_validate_json(sys.stdin.buffer.read())
    except ValidationError:
        raise Refusal(f"That is not the plugin's request. Install it again with {cmd('hermes plugin')}.") from None
    text = await speakers.answer(app, secret, request)
    return Reply(verbatim=text, data={"text": text})
