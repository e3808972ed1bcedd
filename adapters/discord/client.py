"""Hears slash commands and presses, hands them to the host, and shows its answers."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import discord

from adapters.discord import access, controls, rate_limits
from adapters.discord.backlog import Backlog
from adapters.discord.drawing import MOST_PAGES, Page, draw, holds_private_text, note
from adapters.discord.failures import sorted_failures
from adapters.discord.markdown import Markdown, length
from adapters.discord.messages import HELD, Messages
from adapters.discord.people import NAME, TRY_AGAIN, People, is_thread_of_two, sent_to
from adapters.discord.settings import DiscordSettings
from adapters.discord.slash import SlashCommands
from adapters.discord.uploads import Download, as_upload
from skills.core.chat import Caller, Host, Undeliverable, Upload
from skills.core.errors import Unavailable
from skills.core.replies import Button, Reply, cmd
from skills.text.strings import clean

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
            max_ratelimit_timeout=rate_limits.PATIENCE,
        )
        rate_limits.use_what_is_left(self.http)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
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
        self.add_dynamic_items(controls.Press, controls.Menu, controls.Ticks)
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
                elif interaction.type is discord.InteractionType.autocomplete:
                    await self._complete(interaction, data)
                elif interaction.type is discord.InteractionType.modal_submit:
                    token, values = controls.filled(data)
                    await interaction.response.defer()
                    reply = await self._ask(interaction, lambda caller: self._host.press(caller, token, values))
                    await self._answer_press(interaction, token, reply)
        except (Undeliverable, Unavailable) as error:
            await self._apologise(interaction, error)

    async def on_press(self, interaction: discord.Interaction, tokens: Sequence[str], opens_form: bool) -> None:
        """A checklist's menu presses any number of buttons at once."""
        try:
            with sorted_failures():
                if opens_form:
                    await self._open_form(interaction, tokens[0])
                    return
                deferring = asyncio.create_task(interaction.response.defer())
                # In turn, or "Approve the rest" could overtake the ticks that were made just before it.
                async with self._turns.setdefault(interaction.message.id if interaction.message else 0, asyncio.Lock()):
                    await deferring
                    if tokens:
                        await self._answer_press(interaction, tokens[0], await self._press(interaction, tokens))
        except (Undeliverable, Unavailable) as error:
            await self._apologise(interaction, error)

    async def _press(self, interaction: discord.Interaction, tokens: Sequence[str]) -> Reply:
        async def each_in_turn(caller: Caller) -> Reply:
            for token in tokens:
                if (reply := await self._host.press(caller, token)).refused:
                    break
            return reply

        if tokens[0].startswith(HELD):
            return await self._messages.held(interaction.user.id, tokens[0])
        return await self._ask(interaction, each_in_turn)

    async def _open_form(self, interaction: discord.Interaction, token: str) -> None:
        asking = asyncio.create_task(self._press(interaction, [token]))
        await asyncio.wait([asking], timeout=_FORM_SECONDS)
        if asking.done() and (form := asking.result().form) and _fits(asking.result()):
            await interaction.response.send_modal(controls.modal(form, token))
        else:
            await interaction.response.defer()
            await self._answer_press(interaction, token, await asking)

    async def _caller(self, interaction: discord.Interaction) -> Caller:
        return await self._people.caller(
            interaction.user, interaction.guild_id, interaction.channel, interaction.filesize_limit, interaction.message
        )

    async def _ask(self, interaction: discord.Interaction, question: Callable[[Caller], Awaitable[Reply]]) -> Reply:
        try:
            caller = await self._caller(interaction)
        except Unavailable:
            return TRY_AGAIN
        return await question(caller)

    async def _complete(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        suggest = partial(self._host.suggest, await self._caller(interaction))
        await interaction.response.autocomplete(await self._commands.complete(data, suggest))

    async def _run(self, interaction: discord.Interaction, data: Mapping[str, Any], caller: Caller) -> Reply:
        async def never_shown() -> bool:
            return True

        def upload(file: Mapping[str, Any]) -> Upload:
            return as_upload(file["filename"], file["size"], file["url"], self._download, never_shown)

        if data.get("type") != discord.AppCommandType.message.value:
            return await self._host.run(caller, *self._commands.read(data, upload))
        message = data["resolved"]["messages"][str(data["target_id"])]
        if int(message["author"]["id"]) != interaction.user.id:
            own = f"I remember only your own words. Say it yourself with {cmd('remember')}."
            return Reply(own, refused=True, ephemeral=True)
        if not (text := clean(re.sub(rf"<@!?{self.application_id}>", "", message["content"])).strip()):
            return Reply(f"That message has no words. For a file, use {cmd('import')}.", refused=True, ephemeral=True)
        return await self._host.run(caller, "remember", {"text": text})

    async def _command(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        # Deferring fixes who sees the answer before it is known, so in a server that is always the caller alone.
        hidden = interaction.guild_id is not None
        await interaction.response.defer(ephemeral=hidden, thinking=True)
        reply = await self._ask(interaction, partial(self._run, interaction, data))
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
        if reply.replaces and await _may_replace(interaction, reply):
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


async def _may_replace(interaction: discord.Interaction, reply: Reply) -> bool:
    """Whether the pressed message has no more readers than the reply may have."""
    message = interaction.message
    if message is None or message.flags.ephemeral:
        return message is not None
    if reply.ephemeral:
        return False
    if interaction.guild_id is None or not reply.private:
        return True
    if not holds_private_text(message) or not isinstance(interaction.channel, discord.Thread):
        return False
    return await is_thread_of_two(interaction.client, interaction.channel.id, interaction.user.id)


async def _replace(interaction: discord.Interaction, page: Page) -> discord.Message:
    return await interaction.edit_original_response(view=page.view, attachments=page.files())


async def _follow(interaction: discord.Interaction, pages: Sequence[Page], *, ephemeral: bool) -> list[discord.Message]:
    send = interaction.followup.send
    return [await send(view=page.view, files=page.files(), ephemeral=ephemeral, wait=True) for page in pages]
