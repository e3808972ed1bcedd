"""Hears slash commands and presses, hands them to the host, and shows its answers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import discord

from adapters.discord import access, controls
from adapters.discord.backlog import Backlog
from adapters.discord.drawing import MOST_PAGES, Page, draw, holds_private_text, note
from adapters.discord.failures import sorted_failures
from adapters.discord.markdown import Markdown, length
from adapters.discord.messages import HELD, Messages
from adapters.discord.people import NAME, TRY_AGAIN, People, is_thread_of_two, sent_to
from adapters.discord.settings import DiscordSettings
from adapters.discord.slash import SlashCommands
from adapters.discord.uploads import Download, as_upload
from skills.core.chat import Caller, Host, Undeliverable
from skills.core.errors import Unavailable
from skills.core.replies import Button, Reply, cmd

log = logging.getLogger(__name__)

_FORM_SECONDS = 1.5  # Of the three that Discord allows. The rest is for the network.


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
        self._backlog = Backlog(host.notebook(NAME))
        self._messages = Messages(
            self, settings, host, self._people, self._commands, self.markdown, download, self._backlog
        )

    async def setup_hook(self) -> None:
        await self._backlog.open()
        self.add_dynamic_items(controls.Press, controls.Menu)
        assert self.application_id
        await self.http.bulk_upsert_global_commands(self.application_id, self._commands.declared())

    async def on_connect(self) -> None:
        # Messages start to arrive before the client is ready.
        self._backlog.fall_behind()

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
        await self._messages.catch_up()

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
                if token.startswith(HELD):
                    await self._answer_press(interaction, token, await self._messages.held(interaction.user.id, token))
                    return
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
            return TRY_AGAIN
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
        at, pages = time.time(), draw(reply, self.markdown, MOST_PAGES)
        if reply.ephemeral and not hidden:
            # The first follow-up would fill the visible placeholder, whatever it asks for.
            await _replace(interaction, note("Only you can see the answer."))
            await _follow(interaction, pages, ephemeral=True)
            await interaction.delete_original_response()
        else:
            posted = [await _replace(interaction, pages[0]), *await _follow(interaction, pages[1:], ephemeral=hidden)]
            for message in () if hidden else posted:
                await self._host.answered(sent_to(interaction.user, message), reply, at)

    async def _answer_press(self, interaction: discord.Interaction, token: str, reply: Reply) -> None:
        if reply.form and not _fits(reply):
            reply = Reply(f"That is too long for a Discord form. {cmd('help')} lists the commands.", refused=True)
        elif reply.form:
            reply = Reply("The form is ready.", buttons=(Button("Open", "", opens_form=True, token=token),))
        if reply.replaces and _may_replace(interaction, reply):
            at, message = time.time(), await _replace(interaction, draw(reply, self.markdown)[0])
            if not message.flags.ephemeral:
                await self._host.answered(sent_to(interaction.user, message), reply, at)
        else:
            await _follow(interaction, draw(reply, self.markdown, MOST_PAGES), ephemeral=True)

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
        await self._messages.arrived(message)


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


async def _replace(interaction: discord.Interaction, page: Page) -> discord.Message:
    return await interaction.edit_original_response(view=page.view, attachments=page.files())


async def _follow(interaction: discord.Interaction, pages: Sequence[Page], *, ephemeral: bool) -> list[discord.Message]:
    send = interaction.followup.send
    return [await send(view=page.view, files=page.files(), ephemeral=ephemeral, wait=True) for page in pages]
