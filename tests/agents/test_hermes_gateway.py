"""Hermes's own gateway and our bot on one Synapse. Only the model is scripted."""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.matrix.conftest import bot, person, synapse  # noqa: F401
from tests.support.peers import installed
from tests.support.waiting import until

ENTRY = "User keeps bees on the roof"


async def model(request):
    """Saves one entry, and then says so."""
    asked = await request.json()
    saves = asked.get("tools") and asked["messages"][-1]["role"] == "user"
    arguments = json.dumps({"action": "add", "target": "user", "content": ENTRY})
    call = {"index": 0, "id": "one", "type": "function", "function": {"name": "memory", "arguments": arguments}}
    message = {"role": "assistant"} | ({"tool_calls": [call]} if saves else {"content": "Duly noted."})
    choice = {"index": 0, "finish_reason": "tool_calls" if saves else "stop"}
    if not asked.get("stream"):
        return web.json_response({"choices": [choice | {"message": message}]})
    chunk = json.dumps({"choices": [choice | {"delta": message}]})
    return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")


@asynccontextmanager
async def gateway(hermes, address, account, allowed):
    app = web.Application()
    app.router.add_post("/v1/chat/completions", model)
    async with TestServer(app, host="127.0.0.1") as server:
        settings = yaml.safe_load(hermes.config.read_text())
        scripted = {"provider": "custom", "base_url": str(server.make_url("/v1")), "api_key": "none"}
        settings["model"] = scripted | {"default": "scripted", "context_length": 128_000}
        settings["platform_toolsets"] = {"matrix": ["memory"]}
        settings["security"]["tirith_enabled"] = False
        hermes.config.write_text(yaml.safe_dump(settings))
        env = {"PATH": os.environ["PATH"], "HOME": str(hermes.path.parent), "HERMES_HOME": str(hermes.path)}
        env |= {"MATRIX_HOMESERVER": address, "MATRIX_ACCESS_TOKEN": account.client.access_token}
        env |= {"MATRIX_USER_ID": account.id, "MATRIX_ALLOWED_USERS": allowed, "HERMES_DISABLE_LAZY_INSTALLS": "1"}
        program = [installed("hermes") / "python", "-P", Path(__file__).with_name("hermes_gateway.py")]
        ports = map(str, (server.port, urlsplit(address).port))
        process = await asyncio.create_subprocess_exec(*program, *ports, env=env, cwd=hermes.path.parent)
        try:
            yield
        finally:
            process.kill()
            await process.wait()


@pytest.mark.timeout(900)
async def test_from_a_message_to_hermes_to_a_card_and_back(synapse, bot, person, hermes):  # noqa: F811
    sam, account = await person("sam"), await person("hermes", listening=False)
    ours = await bot.room_with(sam)
    await sam.say(ours, "!join")
    await sam.sees("Welcome", ours)
    await bot.home.operator(sam.peer).do(f"connect hermes {hermes} --yes --no-mcp --approvals")
    async with gateway(hermes, synapse.address, account, sam.id):
        theirs = await sam.create_room(account.id, is_direct=True)
        await until(lambda: not sam.client.rooms[theirs].users[account.id].invited, 300)
        await sam.say(theirs, "I keep bees on the roof. Please remember that.")
        await sam.sees("Duly noted", theirs, 300)
        card = await sam.sees(ENTRY, ours)
        assert "I keep bees on the roof." in card.text
        assert "Your own words bear it out" in card.text
        assert not hermes.entries()
        await sam.react(card, "✅")
        await until(lambda: hermes.entries() and not list(hermes.path.glob("pending/*/*.json")))
        await sam.say(theirs, "/memory pending")
        await sam.sees("No pending memory writes", theirs)
    assert hermes.file().read_text().count("bees on the roof") == 1
