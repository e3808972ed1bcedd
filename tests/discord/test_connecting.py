"""discord.py's real HTTP and gateway code against a stand-in on loopback. The simulator replaces both."""

import asyncio
from functools import partial

import discord
import pytest
import yarl

from adapters.discord import uploads
from adapters.discord.platform import DiscordPlatform
from adapters.discord.settings import DiscordSettings
from adapters.discord.setup import examine, walk_through
from skills.core.chat import Place
from skills.core.errors import Refusal, Unavailable
from skills.core.replies import Reply
from tests.discord import stand_in as stand_ins


@pytest.fixture
async def stand_in(monkeypatch):
    async with stand_ins.serving() as stand_in:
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


async def test_a_bucket_that_resets_late_is_used_up_before_it_refuses(stand_in, host):
    async with DiscordPlatform(DiscordSettings(token="right")).client(host) as client:
        await client.http.static_login("right")
        opening = partial(client.http.start_thread_without_message, 5, name="a", auto_archive_duration=60, type=12)
        for _ in range(3):
            await opening()
        with pytest.raises(discord.RateLimited):
            await opening()


async def test_setup_asks_again_after_a_wrong_token(stand_in):
    typed, said = iter(["wrong", ' "Bot right" ', "", "", "", ""]), []
    values = await walk_through(lambda question, secret=False: next(typed), said.append, DiscordSettings())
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
