"""The whole bot, on a real database, in a simulated Discord server.

    async with discord_rig(tmp_path) as rig:
        ada = rig.person("ada")
        await ada.say(where=rig.imports, files=[export(chat("a", "I live in Porto."))])
        await ada.press(cards(ada)[0], "Approve")

The simulator waits for every task that the bot starts, so the worker and the outbox have no loops here. They are
drained after each action, unless `rig.draining` is off. People say "go on" to the questions of a first import, unless
`rig.agreeing` is off.
"""

import io
from contextlib import AsyncExitStack, asynccontextmanager

import discord

from bot.delivery import Courier
from tests.discord.simulator import Server, kept, labels_of, simulated, text_of
from tests.support.chatgpt import write_export
from tests.support.household import Member, household


def export(*chats, name="export.zip"):
    return name, write_export(io.BytesIO(), *chats).getvalue()


def cards(person):
    """The cards that wait for this person's answer, wherever they were dealt."""
    asks = ("### Keep this?", "### Which is true now?")
    return [message for message in kept(person.sees()) if text_of(message).startswith(asks) and labels_of(message)]


class Rig(Server):
    def __init__(self, env, folder, others, options, **settings):
        super().__init__(env, **settings)
        self.draining = self.agreeing = True
        self._agreed = set()
        self._opening = folder, others, options
        self._process = AsyncExitStack()

    async def restart(self):
        """Nothing survives but the data folder, and what Discord holds."""
        await self.stop()
        folder, others, options = self._opening
        self.platform = self.new_platform()
        self.home = await self._process.enter_async_context(household(folder, [self.platform, *others], **options))
        self.bot = self.home.bot
        await self.connect(self.bot.host)

    async def stop(self):
        await self._process.aclose()

    async def go_down(self):
        """Discord goes on, with nobody listening, until `restart`."""
        await self.env.restart_bot(discord.Client(intents=discord.Intents(guilds=True)))
        self.draining = False
        await self.stop()

    async def after_action_of(self, person):
        if not self.draining:
            return
        await self.bot.drain()
        await self.env.settle()
        for message in person.sees() if self.agreeing else ():
            for label in {"Import everything", "Go on"} & set(labels_of(message)):
                if (asked := (person.peer, message.id, label)) not in self._agreed:
                    self._agreed.add(asked)
                    await person.press(message, label)

    async def deliver(self):
        """Empty the outbox, and leave the tasks alone."""
        await Courier(self.bot.app, self.platform).drain()

    def behind(self, person):
        """The same account without Discord in between, to put memories in the store and to look at it."""
        return Member(self.home, person.caller(self.general))


@asynccontextmanager
async def discord_rig(folder, others=(), discord=None, **options):
    """`others` are further platforms of the same bot, `discord` overrides [discord], and `options` are the rest."""
    async with simulated(Rig, folder=folder, others=others, options=options, **discord or {}) as rig:
        try:
            await rig.restart()
            yield rig
        finally:
            await rig.stop()
