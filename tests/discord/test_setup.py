import re
from contextlib import nullcontext

import discord
import pytest

from adapters.discord import setup
from adapters.discord.settings import DiscordSettings
from tests.discord.simulator import SERVER


@pytest.fixture(autouse=True)
def _simulated_sign_in(server, monkeypatch):
    monkeypatch.setattr(setup, "signed_in", lambda token: nullcontext(server.env.bot))


async def test_the_walk_through(server):
    typed, said, secrets = iter(["token", "", "1", "ada", "123456789012345678", "1"]), [], []

    def ask(question, secret=False):
        secrets.append(secret)
        return next(typed)

    settings = DiscordSettings(**await setup.walk_through(ask, said.append, DiscordSettings()))
    assert (settings.servers, settings.channels) == ([SERVER], [server.imports.id])
    assert settings.users[1:] == [123456789012345678]
    assert secrets == [True] + [False] * 5
    said = "\n".join(said)
    assert "ada is not a listed number or an id" in said
    assert "Message Content intent" in said
    asked = discord.Permissions(int(re.search(r"scope=bot\+applications.commands&permissions=(\d+)", said)[1]))
    assert {name for name, wanted in asked if wanted} == {
        *("read_messages", "send_messages", "attach_files", "manage_messages"),
        *("create_private_threads", "send_messages_in_threads", "read_message_history"),
    }


async def test_a_second_setup_offers_what_is_saved(server):
    saved = DiscordSettings(token="sesame", users=[123456789012345678], servers=[SERVER], channels=[server.imports.id])
    typed, asked = iter(["", "", "", "", "none"]), []
    values = await setup.walk_through(
        lambda question, secret=False: asked.append(question) or next(typed), print, saved
    )
    assert (values["servers"], values["users"][1:], values["channels"]) == ([SERVER], saved.users, [])
    assert "Enter keeps 1;" in asked[2] and "Enter keeps 123456789012345678;" in asked[3]
    assert "sesame" not in f"{values} {asked}"


async def test_an_empty_token_skips_discord():
    assert await setup.walk_through(lambda question, secret=False: " ", print, DiscordSettings()) == {}


async def test_the_doctor_names_what_is_missing(server):
    narrow = server.channel_without("narrow", "manage_messages")
    findings = await setup.examine(
        DiscordSettings(token="token", servers=[SERVER, 7], channels=[server.imports.id, narrow.id, 8])
    )
    faults = {finding.subject: finding.detail for finding in findings if not finding.ok}
    assert set(faults) == {"Discord server 7", "Discord intent", f"Discord channel {narrow.id}", "Discord channel 8"}
    assert faults[f"Discord channel {narrow.id}"].endswith(
        "lacks Manage Messages (to remove an upload once it is read)."
    )
    assert all(finding.fix for finding in findings if not finding.ok)


async def test_the_doctor_notices_that_nobody_may_join():
    findings = await setup.examine(DiscordSettings(token="token"))
    assert [finding.detail for finding in findings if not finding.ok] == ["Nobody may join."]
