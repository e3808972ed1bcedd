"""discord.py's real HTTP and gateway code against a stand-in on loopback. The simulator replaces both."""

import asyncio
import json

import discord
import pytest
import yarl
from aiohttp import web
from aiohttp.test_utils import TestServer as Loopback

from adapters.discord import uploads
from adapters.discord.platform import DiscordPlatform
from adapters.discord.settings import DiscordSettings
from adapters.discord.setup import examine, walk_through
from skills.chat import Place
from skills.errors import Refusal, Unavailable
from skills.replies import Reply

BOT = {"id": "1", "username": "hearthkeep", "discriminator": "0", "avatar": None}
APPLICATION = {"id": "1", "name": "", "description": "", "icon": None, "owner": BOT, "verify_key": ""}
APPLICATION |= {"bot_public": False, "bot_require_code_grant": False}


def answer(body, status=200):
    headers = {"Content-Type": "application/json", "Via": "loopback"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class StandIn:
    def __init__(self):
        self.gateway_script = []  # For each connection: "down", "ready", or the code to close with.
        self.outages = 0

    async def api(self, request):
        if self.outages:
            self.outages -= 1
            return answer({}, 503)
        if request.headers["Authorization"] != "Bot right":
            return answer({}, 401)
        if request.path.endswith("/messages"):
            return answer({"retry_after": 120}, 429)
        return answer({"/api/users/@me": BOT, "/api/oauth2/applications/@me": APPLICATION}.get(request.path, []))

    async def gateway(self, request):
        step = self.gateway_script.pop(0)
        if step == "down":
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 60_000}})
        await socket.receive()
        if step == "ready":
            ready = {"user": BOT, "guilds": [], "session_id": "s", "resume_gateway_url": str(request.url)}
            await socket.send_json({"op": 0, "t": "READY", "s": 1, "d": ready})
            async for _ in socket:
                pass
        else:
            await socket.close(code=step)
        return socket

    async def file(self, request):
        name = request.match_info["name"]
        if name == "expired":
            return web.Response(status=404)
        response = web.StreamResponse(headers={"Content-Length": "2000000"})
        await response.prepare(request)
        await response.write(b"x" * (2_000_000 if name == "whole" else 1000))
        if name == "cut":
            request.transport.close()
        return response


@pytest.fixture
async def stand_in(monkeypatch):
    stand_in, app = StandIn(), web.Application()
    app.router.add_route("*", "/api/{path:.*}", stand_in.api)
    app.router.add_get("/gateway", stand_in.gateway)
    app.router.add_get("/files/{name}", stand_in.file)
    async with Loopback(app) as loopback:
        stand_in.url = str(loopback.make_url(""))
        monkeypatch.setattr(discord.http.Route, "BASE", f"{stand_in.url}/api")
        monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"{stand_in.url}/gateway"))
        monkeypatch.setattr(discord.backoff.ExponentialBackoff, "delay", lambda self: 0)
        monkeypatch.setattr("adapters.discord.platform._FIRST_PAUSE", 0.01)
        yield stand_in


@pytest.mark.parametrize("token", ["wrong", "“right”", "ri\nght"])
async def test_a_wrong_token_is_explained(stand_in, host, token):
    with pytest.raises(Refusal, match="Reset Token"):
        await DiscordPlatform(DiscordSettings(token=token)).serve(host)
    (finding,) = await examine(DiscordSettings(token=token))
    assert not finding.ok and "Reset Token" in finding.fix


async def test_outages_are_waited_out_and_a_missing_intent_is_explained(stand_in, host):
    stand_in.outages, stand_in.gateway_script = 2, ["down", 4014]
    with pytest.raises(Refusal, match="Message Content intent"):
        await DiscordPlatform(DiscordSettings(token="right", channels=[5])).serve(host)
    assert stand_in.gateway_script == []


async def test_a_long_rate_limit_is_handed_back_and_cancelling_closes(stand_in, host):
    stand_in.gateway_script = ["ready"]
    platform = DiscordPlatform(DiscordSettings(token="right"))
    serving = asyncio.create_task(platform.serve(host))

    async def failure():
        with pytest.raises(Unavailable) as caught:
            await platform.send(Place("discord", "discord:2", "3"), Reply("Hello."), "1")
        return caught.value

    async with asyncio.timeout(60):
        while (await failure()).retry_after != 120:
            await asyncio.sleep(0.1)
    serving.cancel()
    with pytest.raises(asyncio.CancelledError):
        await serving
    assert "not connected" in str(await failure())


async def test_setup_asks_again_after_a_wrong_token(stand_in):
    typed, said = iter(["wrong", ' "Bot right" ', "", "", "", ""]), []
    values = await walk_through(lambda question, secret=False: next(typed), said.append)
    assert values == {"token": "right", "users": [1], "servers": [], "channels": []}
    assert "does not accept that token" in said[2]
    assert "right" not in " ".join(said)


async def test_downloads_are_capped_by_what_arrives_and_leave_nothing_when_they_fail(stand_in, tmp_path):
    async def save(name, limit):
        upload = uploads.as_upload(name, 1, f"{stand_in.url}/files/{name}", uploads.download, None)
        await upload.save(tmp_path / name, limit)

    for name, limit, words in [("whole", 1000, "over the limit"), ("cut", 10**7, "broke off"), ("expired", 1, "404")]:
        with pytest.raises(Refusal, match=words):
            await save(name, limit)
    assert list(tmp_path.iterdir()) == []
    await save("whole", 2_000_000)
    assert (tmp_path / "whole").stat().st_size == 2_000_000
