"""Discord as a `skills.core.chat.Platform`: the connection, and the messages that nobody has just asked for."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import discord

from adapters.discord import access, uploads
from adapters.discord.client import Client
from adapters.discord.drawing import draw
from adapters.discord.failures import ARCHIVED, sorted_failures
from adapters.discord.people import NAME, account, direct, is_thread_of_two
from adapters.discord.settings import DiscordSettings
from adapters.retrying import while_unavailable
from skills.core.chat import Caller, Host, Place, Sent, Undeliverable
from skills.core.errors import Refusal, Unavailable
from skills.core.replies import Reply
from skills.text.strings import checksum, clean, shorten, squeeze

log = logging.getLogger(__name__)

_FIRST_PAUSE = 5.0
# Discord resets the token of a bot that signs in a thousand times in a day.
_LONGEST_PAUSE = 300.0
_TOKEN_REFUSED = 4004
_LONGEST_NONCE = 25


class DiscordPlatform:
    name = NAME
    seconds_between_edits = 2.0

    def __init__(self, settings: DiscordSettings, download: uploads.Download = uploads.download) -> None:
        self.cards_at_once = settings.cards_at_once
        self._settings = settings
        self._download = download
        self._client: Client | None = None

    def client(self, host: Host) -> discord.Client:
        """A new client, which all sending then uses. `serve` connects it to Discord, and tests to a simulator."""
        access.quieten_library()
        self._client = Client(self._settings, host, self._download)
        return self._client

    async def serve(self, host: Host) -> None:
        if self._settings.token is None:
            raise Refusal("Discord has no token. Run `hearthkeep setup`.")
        retrying = while_unavailable("Connecting to Discord", _FIRST_PAUSE, _LONGEST_PAUSE)
        try:
            await retrying(self._connect, host, self._settings.token.get_secret_value())
        except Undeliverable as error:
            raise Refusal(f"{error} The bot could not sign in or register its commands.") from error

    async def _connect(self, host: Host, token: str) -> None:
        with sorted_failures():
            async with self.client(host) as client:
                try:
                    access.check_token(token)
                    await client.start(token)
                except discord.LoginFailure:
                    raise Refusal(f"{access.BAD_TOKEN} {access.NEW_TOKEN}") from None
                except discord.PrivilegedIntentsRequired:
                    raise Refusal(f"{access.NO_INTENT} {access.GET_INTENT}") from None
                except discord.ConnectionClosed as error:
                    if error.code == _TOKEN_REFUSED:
                        raise Refusal(f"{access.BAD_TOKEN} {access.NEW_TOKEN}") from None
                    raise Unavailable(f"Discord closed the connection (code {error.code}).") from error
                except AttributeError as error:
                    # When its very first connection fails, discord.py tries to resume one that it does not have.
                    if client.ws is not None or error.name != "sequence":
                        raise
                    raise Unavailable("Discord's gateway cannot be reached.") from error

    def _connected(self) -> Client:
        if self._client is None or self._client.is_closed() or not self._client.is_ready():
            raise Unavailable("The bot is not connected to Discord.")
        return self._client

    async def send(self, place: Place, reply: Reply, nonce: str) -> Sent:
        client = self._connected()
        (page,) = draw(reply, client.markdown)
        if len(nonce) > _LONGEST_NONCE:
            nonce = checksum(nonce)[:_LONGEST_NONCE]
        with sorted_failures():
            if reply.private and not await self._is_private(place):
                place = direct(place)
            if place.channel is None:
                channel = await client.create_dm(discord.Object(account(place.peer)))
                place = replace(direct(place), channel=str(channel.id))
            message = await self._channel(place).send(view=page.view, files=page.files(), nonce=nonce)
        return Sent(place, str(message.id))

    async def edit(self, sent: Sent, reply: Reply, nonce: str) -> None:
        (page,) = draw(reply, self._connected().markdown)
        with sorted_failures():
            if reply.private and not await self._is_private(sent.place):
                raise Undeliverable("Others can read that message, so private text cannot go into it.")
            # discord.py leaves the client's rule on mentions out of an edit that has no `content`.
            nobody = discord.AllowedMentions.none()
            await self._change(
                sent, lambda it: it.edit(view=page.view, attachments=page.files(), allowed_mentions=nobody)
            )

    async def remove(self, sent: Sent) -> None:
        with sorted_failures(), suppress(discord.NotFound):
            await self._change(sent, lambda message: message.delete())

    async def open_thread(self, caller: Caller, title: str) -> Place:
        place = caller.place
        if place.audience == "direct" or place.channel is None:
            return place
        channel = self._connected().get_channel(int(place.channel))
        if not isinstance(channel, discord.abc.GuildChannel):
            return direct(place)
        may = channel.permissions_for(channel.guild.me)
        if lacking := access.lacking(may):
            log.warning("In Discord channel %d the bot lacks %s. %s", channel.id, lacking, access.GRANT)
        private = may.create_private_threads and channel.type is discord.ChannelType.text
        can_open = may.send_messages_in_threads and (private or may.create_public_threads)
        if isinstance(channel, discord.TextChannel) and can_open:
            try:
                return await self._new_thread(channel, place, title, private)
            except (Undeliverable, Unavailable) as error:
                # The upload has been taken by now, so a job without a thread is better than no job.
                log.warning("No thread was opened in channel %d. %s", channel.id, error)
        # Slash commands also work in channels where the bot may not write.
        return place if (may.send_messages_in_threads if place.thread else may.send_messages) else direct(place)

    async def _new_thread(self, channel: discord.TextChannel, place: Place, title: str, private: bool) -> Place:
        with sorted_failures():
            thread = await channel.create_thread(
                name=shorten(squeeze(clean(title)), 100) or "Hearthkeep",
                type=discord.ChannelType.private_thread if private else discord.ChannelType.public_thread,
                invitable=False,
                auto_archive_duration=1440,
            )
            await thread.add_user(discord.Object(account(place.peer)))
        return replace(place, thread=str(thread.id), audience="chosen" if private else "shared")

    def _channel(self, place: Place) -> discord.PartialMessageable:
        return self._connected().get_partial_messageable(int(place.thread or place.channel or 0))

    async def _is_private(self, place: Place) -> bool:
        if place.audience != "chosen" or place.thread is None:
            return place.audience == "direct"
        return await is_thread_of_two(self._connected(), int(place.thread), account(place.peer))

    async def _change(self, sent: Sent, change: Callable[[discord.PartialMessage], Awaitable[object]]) -> None:
        message = self._channel(sent.place).get_partial_message(int(sent.message))
        try:
            await change(message)
        except discord.HTTPException as error:
            if error.code != ARCHIVED:
                raise
            await self._connected().http.edit_channel(message.channel.id, archived=False)
            await change(message)
