"""A simulated Discord server with the real adapter and discord.py connected to it."""

import re
from contextlib import asynccontextmanager

import discord
import simcord
from simcord.components import walk_components

from adapters.discord.access import quieten_library
from adapters.discord.platform import DiscordPlatform
from adapters.discord.settings import DiscordSettings
from adapters.discord.slash import SlashCommands
from skills.core.chat import Caller, Place

SERVER = 900_000_000_000_000_001


def components(message):
    if isinstance(message, discord.Message):
        return list(walk_components([component.to_dict() for component in message.components]))
    return list(walk_components(message.components))


def markdown_of(message):
    texts = [component["content"] for component in components(message) if "content" in component]
    return "\n".join(filter(None, [message.content, *texts]))


def text_of(*messages):
    """What a reader sees, near enough: escapes and bold marks are gone."""
    return re.sub(r"\\(.)|\*\*", lambda found: found[1] or "", "\n".join(map(markdown_of, messages)))


def buttons_of(message):
    return [component for component in components(message) if component["type"] == 2]


def labels_of(message):
    return [button["label"] for button in buttons_of(message)]


def options_of(message):
    """Each menu entry's label, with its menu and value."""
    menus = [component for component in components(message) if component["type"] == 3]
    return {option["label"]: (menu["custom_id"], option["value"]) for menu in menus for option in menu["options"]}


def kept(messages):
    return [message for message in messages if not message.flags.ephemeral]


def answers(result):
    """The messages that an interaction made or changed."""
    return [message for message in (result.response, *result.followups) if message]


class Person:
    """Acts in direct messages unless given a channel."""

    def __init__(self, server, name, member):
        self.server = server
        self.user = server.env.create_user(name)
        self.member = server.guild.add_member(self.user) if member else None
        self.peer = f"discord:{self.user.id}"

    @property
    def inbox(self):
        return self.user.dm_channel.history(viewer=self.user)

    def caller(self, channel):
        return Caller(Place("discord", self.peer, str(channel.id), None, "shared"), self.user.name, True)

    async def slash(self, name, where=None, /, **options):
        """`name` is the command's own, wherever it stands among the slash commands."""
        name = self.server.commands.spell(name)[1:]
        ids = {"id", "task", "import"} & {key for key, value in options.items() if isinstance(value, int)}
        options |= {key: str(options[key]) for key in ids if self._completes(name, key)}
        acting = self.member.slash(where, name, **options) if where else self.user.slash(name, **options)
        return await self._done(acting)

    def _completes(self, path, option):
        first, *others = path.split()
        node = self.server.env.backend.find_command(first, None)
        for name in (*others, option):
            (node,) = [each for each in node["options"] if each["name"] == name]
        return node.get("autocomplete")

    async def offered(self, name, option, typed="", **filled):
        """The suggestions for an option, as label and value."""
        choices = await self.user.autocomplete(self.server.commands.spell(name)[1:], option, typed, **filled)
        return {each["name"]: each["value"] for each in choices}

    async def tick(self, message, *words):
        """Leave just the boxes ticked whose labels hold these words."""
        (menu,) = [each for each in components(message) if each.get("custom_id", "").startswith("ticks:")]
        values = [each["value"] for each in menu["options"] if any(word in each["label"] for word in words)]
        assert len(values) == len(words)
        return await self._done(self._actor(message).select(message, values, custom_id=menu["custom_id"]))

    async def say(self, text="", where=None, files=()):
        if where:
            return await self._done(self.member.send(where, text, attachments=files))
        backend = self.server.env.backend
        stored = [
            backend.cdn.store_attachment(backend.snowflake(), self.user.dm_channel.id, name, content, None)
            for name, content in files
        ]
        return await self._done(self.user.send_dm(text, attachments=stored))

    async def press(self, message, label, nth=0):
        """Press a button, or choose the menu entry with that label."""
        actor = self._actor(message)
        if label in options_of(message):
            menu, value = options_of(message)[label]
            return await self._done(actor.select(message, [value], custom_id=menu))
        matching = [button["custom_id"] for button in buttons_of(message) if button["label"] == label]
        assert matching, f"no {label!r} among {labels_of(message)}"
        return await self._done(actor.click(message, custom_id=matching[nth]))

    async def fill(self, opened, message, **values):
        return await self._done(self._actor(message).submit_modal(opened, values))

    def sees(self):
        """Every message that this person can read, anywhere."""
        seen = list(self.inbox)
        for channel in self.server.channels() if self.member else ():
            try:
                seen += channel.history(viewer=self.member)
            except simcord.SetupError:
                continue
        return [message for message in seen if not message.is_system()]

    def _actor(self, message):
        channel = message.channel.id if isinstance(message, discord.Message) else message.channel_id
        return self.user if channel == self.user.dm_channel.id else self.member

    async def _done(self, acting):
        result = await acting
        await self.server.after_action_of(self)
        return result


class Server:
    """Its members may join, and files dropped in `imports` are read."""

    def __init__(self, env, **settings):
        self.env = env
        self.guild = env.create_guild("Home", id=SERVER)
        self.imports = self.guild.create_text_channel("imports")
        self.general = self.guild.create_text_channel("general")
        self.settings = DiscordSettings(**{"servers": [SERVER], "channels": [self.imports.id]} | settings)
        self.platform = self.new_platform()

    def new_platform(self):
        return DiscordPlatform(self.settings, self._download)

    async def connect(self, host):
        self.commands = SlashCommands(host.usages())
        await self.env.restart_bot(self.platform.client(host))

    async def after_action_of(self, person):
        pass

    def person(self, name, member=True):
        return Person(self, name, member)

    def channels(self):
        channels = [channel for channel in self.guild.channels.values() if not channel.is_thread]
        return channels + [thread for channel in channels for thread in channel.threads]

    def channel_without(self, name, *permissions):
        denied = discord.PermissionOverwrite(**dict.fromkeys(permissions, False))
        return self.guild.create_text_channel(name, overwrites={self.guild.me: denied})

    def close_direct_messages(self, person):
        self.env.inject_error(
            "POST", f"/channels/{person.user.dm_channel.id}/messages", status=403, code=50007, times=None
        )

    def file(self, attachment):
        return self.env.backend.cdn.get(attachment.url)

    async def _download(self, url):
        content = self.env.backend.cdn.get(url)
        for start in range(0, len(content), 1 << 16):
            yield content[start : start + (1 << 16)]


@asynccontextmanager
async def simulated(kind=Server, **options):
    # The settings name a channel, which exists only once the simulator runs, so it starts with an idle client.
    quieten_library()
    env = simcord.Env(discord.Client(intents=discord.Intents(guilds=True)), settle_timeout=120)
    await env.start()
    try:
        yield kind(env, **options)
    finally:
        await env.shutdown()
    env.raise_errors()
