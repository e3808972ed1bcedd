"""Discord's part of `hearthkeep setup` and `hearthkeep doctor`. Both use the REST API alone."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import discord

from adapters.discord import access
from adapters.discord.failures import sorted_failures
from adapters.discord.settings import DiscordSettings
from adapters.setup_prompts import Ask, Say, ask_or_keep
from skills.core.chat import Undeliverable
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Finding

_TRIES = 3


@asynccontextmanager
async def signed_in(token: str) -> AsyncIterator[discord.Client]:
    access.check_token(token)
    access.quieten_library()
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        with sorted_failures():
            await client.login(token)
            yield client


async def walk_through(ask: Ask, say: Say, saved: DiscordSettings) -> dict[str, Any]:
    """The values for the [discord] table, or none if the operator gives no token."""
    known = saved.token.get_secret_value().strip() if saved.token else ""
    if not known:
        say(f"1. Open {access.PORTAL} and press New Application.")
        say("2. On its Bot page, press Reset Token and copy the token.")
    for _ in range(_TRIES):
        hint = "Enter keeps the saved one" if known else "Enter skips Discord"
        token = ask(f"Bot token [{hint}]: ", secret=True).strip().strip("\"'").removeprefix("Bot ")
        if not token and not known:
            return {}
        try:
            async with signed_in(token or known) as client:
                # A token that was kept may come from a variable, and must not be copied into the file.
                return ({"token": token} if token else {}) | await _choose(client, ask, say, saved)
        except discord.LoginFailure:
            known = known if token else ""
            say("Discord does not accept that token. It is on the Bot page, and is not the client secret.")
        except (Unavailable, Undeliverable) as error:
            raise Refusal(f"{error} Check the connection and run `hearthkeep setup` again.") from error
    raise Refusal(f"Discord accepted none of those tokens. {access.NEW_TOKEN}")


async def _choose(client: discord.Client, ask: Ask, say: Say, saved: DiscordSettings) -> dict[str, list[int]]:
    application = await client.application_info()
    invite = access.invite_link(application.id)
    say(f"The token works. The bot is {client.user}.")
    say(f"{'To add it to another' if saved.configured else '3. Add it to your'} server: {invite}")
    ask("Press Enter to go on: " if saved.configured else "Press Enter when it is there: ")
    guilds = [guild async for guild in client.fetch_guilds()]
    if not guilds:
        say("The bot is in no server yet. People can reach it only once they share a server with it.")
    names = {guild.id: guild.name for guild in guilds}
    servers = _pick(ask, say, "Servers whose members may all join", names, saved.servers)
    owner = application.team.owner if application.team else application.owner
    users = _pick(ask, say, "Other accounts that may join", {}, saved.users)
    if owner and owner.id not in users:
        say(f"{owner.name} owns the application and may join.")
        users.insert(0, owner.id)
    names = {
        channel.id: f"#{channel.name} in {guild.name}"
        for guild in guilds
        for channel in await guild.fetch_channels()
        if isinstance(channel, discord.TextChannel)
    }
    say("Direct messages and /import always work. The bot can also read files dropped in channels that you choose.")
    channels = _pick(ask, say, "Channels for dropped files", names, saved.channels)
    for finding in await _findings(client, DiscordSettings(users=users, servers=servers, channels=channels)):
        if not finding.ok:
            say(f"{finding.detail} {finding.fix}")
    return {"users": users, "servers": servers, "channels": channels}


def _pick(ask: Ask, say: Say, question: str, names: Mapping[int, str], saved: list[int]) -> list[int]:
    listed = {str(number): key for number, key in enumerate(names, 1)}
    for number, key in listed.items():
        say(f"  {number}. {names[key]}")
    numbers = {key: number for number, key in listed.items()}
    kept = ", ".join(numbers.get(key, str(key)) for key in saved)
    while True:
        answer = ask_or_keep(ask, f"{question} ({'numbers' if names else 'ids'})", kept)
        if answer == kept:
            return list(saved)
        words = answer.replace(",", " ").split()
        wrong = [word for word in words if word not in listed and not (word.isdecimal() and 17 <= len(word) <= 20)]
        if not wrong:
            return list(dict.fromkeys(listed.get(word) or int(word) for word in words))
        say(f"{wrong[0]} is not a listed number or an id. With Developer Mode on, right-click a name to copy its id.")


async def examine(settings: DiscordSettings) -> list[Finding]:
    if settings.token is None or not settings.configured:
        return [Finding("Discord", True, "Not set up.")]
    try:
        async with signed_in(settings.token.get_secret_value()) as client:
            return [Finding("Discord token", True, f"Signed in as {client.user}."), *await _findings(client, settings)]
    except discord.LoginFailure:
        return [Finding("Discord token", False, access.BAD_TOKEN, access.NEW_TOKEN)]
    except (Unavailable, Undeliverable) as error:
        return [Finding("Discord", False, str(error), "Check this machine's connection, then try again.")]


async def _findings(client: discord.Client, settings: DiscordSettings) -> list[Finding]:
    application = await client.application_info()
    invite = f"Add it with {access.invite_link(application.id)}"
    guilds = {guild.id: guild.name async for guild in client.fetch_guilds()}
    findings = []
    if not settings.users and not settings.servers:
        findings.append(Finding("Discord members", False, "Nobody may join.", "Set discord.users or discord.servers."))
    if not guilds:
        findings.append(Finding("Discord servers", False, "The bot is in no server, so nobody can reach it.", invite))
    if application.interactions_endpoint_url:
        detail = "Commands and buttons go to a web address and never reach the bot."
        findings.append(Finding("Discord commands", False, detail, "Clear Interactions Endpoint URL in the portal."))
    for server in settings.servers:
        if server in guilds:
            findings.append(Finding(f"Discord server {server}", True, f"Members of {guilds[server]} may join."))
        else:
            findings.append(Finding(f"Discord server {server}", False, "The bot is not in that server.", invite))
    if settings.channels:
        if application.flags.gateway_message_content or application.flags.gateway_message_content_limited:
            findings.append(Finding("Discord intent", True, "Message Content is on."))
        else:
            findings.append(Finding("Discord intent", False, access.NO_INTENT, access.GET_INTENT))
    return findings + [await _channel(client, channel) for channel in settings.channels]


async def _channel(client: discord.Client, number: int) -> Finding:
    subject = f"Discord channel {number}"
    try:
        found = await client.fetch_channel(number)
    except (discord.NotFound, discord.Forbidden):
        return Finding(subject, False, "The bot cannot see that channel.", "Check the id, and give it View Channel.")
    if not isinstance(found, discord.TextChannel):
        return Finding(subject, False, "That is not a text channel.", "List text channels in discord.channels.")
    # Permissions are worked out from the server's roles, which a channel fetched by itself does not have.
    guild = await client.fetch_guild(found.guild.id)
    assert client.user
    channel = await guild.fetch_channel(number)
    if lacking := access.lacking(channel.permissions_for(await guild.fetch_member(client.user.id))):
        return Finding(subject, False, f"In #{found.name} the bot lacks {lacking}.", access.GRANT)
    return Finding(subject, True, f"#{found.name} has every permission that the bot needs.")
