"""Hears commands, presses and messages, hands them to the host, and shows its answers."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import discord

from adapters.discord import access, controls
from adapters.discord.drawing import FILE_LIMIT, Page, draw, holds_private_text, note
from adapters.discord.failures import sorted_failures
from adapters.discord.markdown import Markdown, length
from adapters.discord.people import People, is_thread_of_two
from adapters.discord.settings import DiscordSettings
from adapters.discord.slash import SlashCommands
from adapters.discord.uploads import Download, as_upload
from skills.chat import Caller, Host, Undeliverable, Upload
from skills.errors import Unavailable
from skills.replies import Button, Reply, cmd
from skills.text import clean

log = logging.getLogger(__name__)

_MOST_PAGES = 4
_FORM_SECONDS = 1.5  # Of the three that Discord allows. The rest is for the network.
_MEDIA = ("image/", "video/", "audio/")
_TRY_AGAIN = Reply("Discord did not tell me whether you may use this bot. Try again in a minute.", refused=True)


class Client(discord.Client):
    def __init__(self, settings: DiscordSettings, host: Host, download: Download) -> None:
        super().__init__(
            intents=access.intents(settings),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            chunk_guilds_at_startup=False,
            max_ratelimit_timeout=30,
        )
        self._settings = settings
        self._host = host
        self._download = download
        self._people = People(self, settings)
        self._commands = SlashCommands(host.usages())
        self.markdown = Markdown(self._commands.spell)

    async def setup_hook(self) -> None:
        self.add_dynamic_items(controls.Press, controls.Menu)
        assert self.application_id
        await self.http.bulk_upsert_global_commands(self.application_id, self._commands.declared())

    async def on_ready(self) -> None:
        log.info("Connected to Discord, in %d servers.", len(self.guilds))
        if not self.guilds and self.application_id:
            log.warning("The bot is in no Discord server. Add it with %s", access.invite_link(self.application_id))
        for number in self._settings.channels:
            channel = self.get_channel(number)
            if not isinstance(channel, discord.abc.GuildChannel):
                log.warning("The bot cannot see Discord channel %d. Check the id in discord.channels.", number)
            elif lacking := access.lacking(channel.permissions_for(channel.guild.me)):
                log.warning("In Discord channel %d the bot lacks %s. %s", number, lacking, access.GRANT)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: Mapping[str, Any] = interaction.data or {}
        try:
            with sorted_failures():
                if interaction.type is discord.InteractionType.application_command:
                    await self._command(interaction, data)
                elif interaction.type is discord.InteractionType.modal_submit:
                    token, values = controls.filled(data)
                    await interaction.response.defer()
                    reply = await self._ask(interaction, lambda caller: self._host.press(caller, token, values))
                    await self._answer_press(interaction, token, reply)
        except (Undeliverable, Unavailable) as error:
            await self._apologise(interaction, error)

    async def on_press(self, interaction: discord.Interaction, token: str, opens_form: bool) -> None:
        try:
            with sorted_failures():
                if not opens_form:
                    await interaction.response.defer()
                asking = asyncio.create_task(self._ask(interaction, lambda caller: self._host.press(caller, token)))
                if opens_form:
                    await asyncio.wait([asking], timeout=_FORM_SECONDS)
                    if asking.done() and (form := asking.result().form) and _fits(asking.result()):
                        await interaction.response.send_modal(controls.modal(form, token))
                        return
                    await interaction.response.defer()
                await self._answer_press(interaction, token, await asking)
        except (Undeliverable, Unavailable) as error:
            await self._apologise(interaction, error)

    async def _ask(self, interaction: discord.Interaction, question: Callable[[Caller], Awaitable[Reply]]) -> Reply:
        try:
            caller = await self._people.caller(
                interaction.user,
                interaction.guild_id,
                interaction.channel,
                interaction.filesize_limit,
                interaction.message,
            )
        except Unavailable:
            return _TRY_AGAIN
        return await question(caller)

    async def _command(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        # Deferring fixes who sees the answer before it is known, so in a server that is always the caller alone.
        hidden = interaction.guild_id is not None
        await interaction.response.defer(ephemeral=hidden, thinking=True)

        async def never_shown() -> bool:
            return True

        name, arguments = self._commands.read(
            data, lambda file: as_upload(file["filename"], file["size"], file["url"], self._download, never_shown)
        )
        reply = await self._ask(interaction, lambda caller: self._host.run(caller, name, arguments))
        pages = draw(reply, self.markdown, _MOST_PAGES)
        if reply.ephemeral and not hidden:
            # The first follow-up would fill the visible placeholder, whatever it asks for.
            await _replace(interaction, note("Only you can see the answer."))
            await _follow(interaction, pages, ephemeral=True)
            await interaction.delete_original_response()
        else:
            await _replace(interaction, pages[0])
            await _follow(interaction, pages[1:], ephemeral=hidden)

    async def _answer_press(self, interaction: discord.Interaction, token: str, reply: Reply) -> None:
        if reply.form and not _fits(reply):
            reply = Reply(f"That is too long for a Discord form. {cmd('help')} lists the commands.", refused=True)
        elif reply.form:
            reply = Reply("The form is ready.", buttons=(Button("Open", "", opens_form=True, token=token),))
        if reply.replaces and _may_replace(interaction, reply):
            await _replace(interaction, draw(reply, self.markdown)[0])
        else:
            await _follow(interaction, draw(reply, self.markdown, _MOST_PAGES), ephemeral=True)

    async def _apologise(self, interaction: discord.Interaction, error: Exception) -> None:
        log.warning("Interaction %d was not answered. %s", interaction.id, error)
        if interaction.response.is_done():
            try:
                with sorted_failures():
                    page = note(f"I could not show the answer. {error}")
                    if interaction.type is discord.InteractionType.application_command:
                        await _replace(interaction, page)
                    else:
                        await _follow(interaction, [page], ephemeral=True)
            except (Undeliverable, Unavailable):
                log.warning("Nor could interaction %d be told so.", interaction.id)

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system() or self.user is None:
            return
        files = message.attachments
        if message.guild is None or self.user in message.mentions:
            text = clean(re.sub(rf"<@!?{self.user.id}>", "", message.content)).strip()
        elif {message.channel.id, getattr(message.channel, "parent_id", None)} & set(self._settings.channels):
            # Neither the words beside a file nor the photos that people show each other are meant for the bot.
            text, files = "", [file for file in files if not (file.content_type or "").startswith(_MEDIA)]
            if not files:
                return
        else:
            return
        try:
            with sorted_failures():
                if reply := await self._hear(message, text, files):
                    await self._answer_message(message, reply)
        except (Undeliverable, Unavailable) as error:
            log.warning("Message %d in channel %d was not answered. %s", message.id, message.channel.id, error)

    async def _hear(self, message: discord.Message, text: str, files: Sequence[discord.Attachment]) -> Reply | None:
        async def remove() -> bool:
            if message.guild is None:
                return False
            try:
                with sorted_failures():
                    try:
                        await message.delete()
                    except discord.NotFound:
                        return True
            except (Undeliverable, Unavailable) as error:
                log.warning("An upload stays in channel %d. %s", message.channel.id, error)
                return False
            return True

        server, limit = (message.guild.id, message.guild.filesize_limit) if message.guild else (None, FILE_LIMIT)
        try:
            caller = await self._people.caller(message.author, server, message.channel, limit, message)
        except Unavailable:
            return _TRY_AGAIN
        uploads: list[Upload] = [as_upload(it.filename, it.size, it.url, self._download, remove) for it in files]
        # A pasted command arrives as text.
        if (typed := re.match(r"/(\S+)", text)) and typed[1] in self._commands:
            return await self._host.typed(caller, text[1:], uploads)
        return await self._host.said(caller, text, uploads)

    async def _answer_message(self, message: discord.Message, reply: Reply) -> None:
        pages = draw(reply, self.markdown, _MOST_PAGES)
        if message.guild is None:
            await _post(message.channel, pages)
            return
        if not (reply.private or reply.ephemeral):
            try:
                await _post(message.channel, pages)
            except discord.Forbidden:
                why = "I lack a permission to answer in that channel. Its admin can run `hearthkeep doctor`."
                await _post(message.author, [*pages, note(why)])
            return
        try:
            await _post(message.author, pages)
            words = "I answered in your direct messages."
        except discord.Forbidden:
            words = (
                "my answer is private, and your direct messages are closed. Allow them in this server's Privacy "
                "Settings, or use a slash command, which only you can see. `/help` lists them."
            )
        await _post(message.channel, [note(f"{message.author.mention}, {words}")])


def _fits(reply: Reply) -> bool:
    return not reply.form or all(length(field.value) <= controls.LONGEST_INPUT for field in reply.form.inputs)


def _may_replace(interaction: discord.Interaction, reply: Reply) -> bool:
    """Whether the pressed message has no more readers than the reply may have."""
    message = interaction.message
    if message is None or message.flags.ephemeral:
        return message is not None
    if reply.ephemeral:
        return False
    if interaction.guild_id is None or not reply.private:
        return True
    return holds_private_text(message) and is_thread_of_two(interaction.channel)


async def _replace(interaction: discord.Interaction, page: Page) -> None:
    await interaction.edit_original_response(view=page.view, attachments=page.files())


async def _follow(interaction: discord.Interaction, pages: Sequence[Page], *, ephemeral: bool) -> None:
    for page in pages:
        await interaction.followup.send(view=page.view, files=page.files(), ephemeral=ephemeral)


async def _post(channel: discord.abc.Messageable, pages: Sequence[Page]) -> None:
    for page in pages:
        await channel.send(view=page.view, files=page.files())
