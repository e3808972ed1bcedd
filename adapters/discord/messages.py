"""Ordinary messages: those meant for the bot are handed to the host and answered, also after a time away."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import discord

from adapters.discord.backlog import Backlog
from adapters.discord.drawing import FILE_LIMIT, MOST_PAGES, Page, draw, note
from adapters.discord.failures import sorted_failures
from adapters.discord.markdown import Markdown
from adapters.discord.people import NAME, TRY_AGAIN, People, account, sent_to
from adapters.discord.settings import DiscordSettings
from adapters.discord.slash import SlashCommands
from adapters.discord.uploads import Download, as_upload
from adapters.retrying import while_unavailable
from skills.core.chat import Host, Undeliverable
from skills.core.errors import Unavailable
from skills.core.replies import Button, Reply
from skills.share.links import request_in
from skills.text.strings import clean

log = logging.getLogger(__name__)

HELD = "held-"
_HELD_SECONDS = 300
_MEDIA = ("image/", "video/", "audio/")
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 300.0
_CLOSED = (
    "my answer is private, and your direct messages are closed. Allow them in this server's Privacy Settings, "
    "or use a slash command, which only you can see. `/help` lists them."
)


@dataclass
class Messages:
    client: discord.Client
    settings: DiscordSettings
    host: Host
    people: People
    commands: SlashCommands
    markdown: Markdown
    download: Download
    backlog: Backlog
    _held: dict[tuple[int, str], tuple[Reply, float]] = field(default_factory=dict)

    async def arrived(self, message: discord.Message) -> None:
        if meant := self._meant(message):
            await self.backlog.once(message.id, partial(self._handle, message, *meant))
        await self.backlog.heard(message.id)

    async def catch_up(self) -> None:
        gap = self.backlog.fall_behind()
        async for attempt in while_unavailable("Looking for missed messages", _FIRST_PAUSE, _LONGEST_PAUSE):
            if self.client.is_closed():
                return
            with attempt:
                missed = await self._missed()
        for message in sorted(missed, key=lambda each: each.id):
            if message.id > self.backlog.floor and (meant := self._meant(message)):
                await self.backlog.once(message.id, partial(self._handle, message, *meant))
        self.backlog.caught_up(gap)

    async def _missed(self) -> list[discord.Message]:
        channels: list[discord.abc.Messageable | int] = []
        for channel in map(self.client.get_channel, self.settings.channels):
            channels += [channel] if isinstance(channel, discord.abc.Messageable) else []
            channels += getattr(channel, "threads", ())
        # Discord does not tell a bot who has written to it, so it looks with everyone that it knows.
        channels += {*self.settings.users, *map(account, await self.host.accounts(NAME))}
        missed, after = [], discord.Object(self.backlog.floor)
        for each in channels:
            try:
                with sorted_failures():
                    source = await self.client.create_dm(discord.Object(each)) if isinstance(each, int) else each
                    missed += [it async for it in source.history(limit=None, after=after) if self._meant(it)]
            except Undeliverable as error:
                log.warning("Messages that were missed cannot be read at %s. %s", getattr(each, "id", each), error)
        return missed

    def _meant(self, message: discord.Message) -> tuple[str, list[discord.Attachment]] | None:
        """The words and files that are for the bot."""
        me = self.client.user
        if message.author.bot or message.is_system() or me is None:
            return None
        if message.guild is None or me in message.mentions:
            return clean(re.sub(rf"<@!?{me.id}>", "", message.content)).strip(), message.attachments
        if {message.channel.id, getattr(message.channel, "parent_id", None)}.isdisjoint(self.settings.channels):
            return None
        # The photos that people show each other are not meant for the bot, nor is any talk but a share to fetch.
        files = [file for file in message.attachments if not (file.content_type or "").startswith(_MEDIA)]
        text = clean(message.content).strip()
        if files:
            return "" if text.startswith(("/", "!")) else text, files
        return (text, []) if request_in(text) else None

    async def _handle(self, message: discord.Message, text: str, files: Sequence[discord.Attachment]) -> None:
        try:
            with sorted_failures():
                if reply := await self._ask(message, text, files):
                    await self._answer(message, reply)
        except (Undeliverable, Unavailable) as error:
            log.warning("Message %d in channel %d was not answered. %s", message.id, message.channel.id, error)

    async def _ask(self, message: discord.Message, text: str, files: Sequence[discord.Attachment]) -> Reply | None:
        server, limit = (message.guild.id, message.guild.filesize_limit) if message.guild else (None, FILE_LIMIT)
        try:
            caller = await self.people.caller(message.author, server, message.channel, limit, message)
        except Unavailable:
            return TRY_AGAIN
        remove, offered = partial(_remove, message, len(files)), not server or self.client.user in message.mentions
        uploads = [
            replace(as_upload(it.filename, it.size, it.url, self.download, remove), offered=offered) for it in files
        ]
        # A pasted command arrives as text.
        if text.startswith("/") and (line := self.commands.line(text[1:])):
            return await self.host.typed(caller, line, uploads)
        return await self.host.said(caller, text, uploads)

    async def _answer(self, message: discord.Message, reply: Reply) -> None:
        if message.guild is None:
            await self._tell(message.author, reply)
        elif reply.private or reply.ephemeral:
            try:
                await self._tell(message.author, reply)
                words = "I answered in your direct messages."
            except discord.Forbidden:
                words = _CLOSED
            await _post(message.channel, [note(f"{message.author.mention}, {words}")])
        else:
            pages = draw(reply, self.markdown, MOST_PAGES)
            try:
                await _post(message.channel, pages)
            except discord.Forbidden:
                why = "I lack a permission to answer in that channel. Its admin can run `hearthkeep doctor`."
                await _post(message.author, [*pages, note(why)])

    async def _tell(self, user: discord.User | discord.Member, reply: Reply) -> None:
        at, reply = time.time(), self._hold(user.id, reply) if reply.ephemeral else reply
        for page in draw(reply, self.markdown, MOST_PAGES):
            posted = await user.send(view=page.view, files=page.files())
            await self.host.answered(sent_to(user, posted), reply, at)

    def _hold(self, user: int, reply: Reply) -> Reply:
        """Only a press or a slash command can be answered without a message that stays."""
        token = HELD + secrets.token_hex(8)
        self._held[user, token] = reply, time.time()
        asyncio.get_running_loop().call_later(_HELD_SECONDS, self._held.pop, (user, token), None)
        text = "My answer should not stay in this chat. Show displays it for you alone."
        return Reply(text, buttons=(Button("Show", "", token=token),), private=False)

    async def held(self, user: int, token: str) -> Reply:
        if (user, token) not in self._held:
            return Reply("That answer is shown once, within five minutes. Ask me again.", refused=True)
        reply, at = self._held.pop((user, token))
        if await self.host.outdated(f"{NAME}:{user}", at):
            return Reply("You have erased something since that answer. Ask me again.", refused=True)
        return reply


async def _remove(upload: discord.Message, files: int) -> bool:
    """Only a whole message can be deleted, so one with a photo beside its `files` stays."""
    if upload.guild is None or len(upload.attachments) > files:
        return False
    try:
        with sorted_failures(), suppress(discord.NotFound):
            await upload.delete()
    except (Undeliverable, Unavailable) as error:
        log.warning("An upload stays in channel %d. %s", upload.channel.id, error)
        return False
    return True


async def _post(channel: discord.abc.Messageable, pages: Sequence[Page]) -> None:
    for page in pages:
        await channel.send(view=page.view, files=page.files())
