"""The real bot on a real database, with an in-memory chat platform, for tests that read as dialogues."""

import asyncio
import itertools
import random
import shutil
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache

from adapters.console.drawing import draw
from adapters.console.screen import Screen
from adapters.models.embedder import MultilingualEmbedder, OnnxEmbedder
from adapters.models.networks import OnnxNetworks
from bot.process import open_bot
from bot.settings import Settings
from bot.terminal import Terminal
from skills.core.chat import Caller, Place, Sent, Undeliverable, Upload
from skills.core.context import local_caller
from skills.core.replies import Reply
from skills.distil.describing import Describer
from skills.memory.changes import editing
from skills.memory.gate import DESTINATIONS
from skills.memory.joining import enter
from store.records import Author, Conversation, Kind, Memory, Message, Status
from tests.support.chatgpt import epoch, write_export

DEFAULTS = {}  # Settings of every household, which is how a test is run on PostgreSQL.
KEYS = random.Random()  # Seeded for each test: a key is part of a title, which counts in recall.


@cache
def embedder():
    """One for the whole run, as loading it takes longer than most tests."""

    class Kept(OnnxEmbedder):
        def close(self):
            pass

    return Kept(stands_back=True)


@cache
def multilingual_embedder():
    class Kept(MultilingualEmbedder):
        def close(self):
            pass

    return Kept(stands_back=True)


@cache
def networks():
    class Kept(OnnxNetworks):
        def close(self):
            pass

    return Kept(stands_back=True)


def text(reply):
    """All that a reply shows."""
    return draw(reply, "/", buttons=True)


def button(reply, label, item=None):
    """`item` counts from 1."""
    (found,) = [each for each in (reply.items[item - 1] if item else reply).buttons if each.label == label]
    return found


@dataclass
class Posted:
    place: Place
    reply: Reply
    versions: list
    removed: bool = False


class Chat:
    """A platform that keeps its messages in a dict."""

    cards_at_once = 3
    seconds_between_edits = 0

    def __init__(self, name):
        self.name = name
        self.messages = {}
        self.closed = set()  # Peers whose direct messages are closed.
        self.failure = None  # Raised by every call while it is set.
        self._threads = itertools.count(1)

    def _check(self):
        if self.failure:
            raise self.failure

    async def serve(self, host):
        await asyncio.Event().wait()

    async def send(self, place, reply, nonce):
        self._check()
        if reply.private and place.audience == "shared":
            place = Place(self.name, place.peer)
        if place.audience == "direct" and place.peer in self.closed:
            raise Undeliverable("Direct messages are closed.")
        self.messages.setdefault(nonce, Posted(place, reply, [reply]))
        return Sent(place, nonce)

    async def edit(self, sent, reply, nonce):
        self._check()
        posted = self.messages[sent.message]
        posted.reply = reply
        posted.versions.append(reply)

    async def remove(self, sent):
        self._check()
        self.messages[sent.message].removed = True

    async def open_thread(self, caller, title):
        if caller.place.audience == "direct":
            return caller.place
        return replace(caller.place, thread=f"thread-{next(self._threads)}", audience="chosen")


class Member:
    def __init__(self, home, caller):
        self.home = home
        self.caller = caller
        self.peer = caller.place.peer
        self.removed_uploads = []

    def in_channel(self):
        """The same person, where others read along."""
        place = replace(self.caller.place, channel="general", audience="shared")
        return Member(self.home, replace(self.caller, place=place))

    async def _settled(self, reply, drain=True):
        if reply and self.caller.place.platform == "cli":
            screen = Screen("/", sys.stdout, buttons=False)
            reply = await Terminal(self.home.bot, self.caller, None, screen).follow(reply)
        if drain:
            await self.home.bot.drain()
        return reply

    def upload(self, path):
        async def save(to, most):
            shutil.copyfile(path, to)

        async def remove():
            self.removed_uploads.append(path.name)
            return True

        return Upload(path.name, path.stat().st_size, save, remove)

    async def do(self, line, *files, drain=True):
        """Type a command, and let the bot do all the work that follows. At the terminal, a task gives its report."""
        reply = await self.home.bot.host.typed(self.caller, line, [self.upload(each) for each in files])
        return await self._settled(reply, drain)

    async def say(self, words="", *files, drain=True):
        reply = await self.home.bot.host.said(self.caller, words, [self.upload(each) for each in files])
        return await self._settled(reply, drain)

    async def press(self, reply, label, item=None, drain=True, **values):
        pressed = await self.home.bot.host.press(self.caller, button(reply, label, item).token, values or None)
        return await self._settled(pressed, drain)

    async def imports(self, *chats, options="", drain=True):
        """Import an export of these conversations, made with tests.support.chatgpt.chat."""
        path = write_export(self.home.scratch / f"export-{KEYS.randbytes(3).hex()}.zip", *chats)
        if self.caller.place.platform == "cli":
            return await self.do(f'import "{path}" --yes {options}', drain=drain)
        return await self.do(f"import --yes {options}", path, drain=drain)

    async def context(self):
        return await enter(self.home.app, self.caller, creates=True)

    async def has(self, words, status=Status.ACTIVE, kind=Kind.IDENTITY, date="2026-03-01", rival=None, **fields):
        """Put a memory in the store, quoting a conversation of its own, whatever the distiller would think of it."""
        ctx, key, time = await self.context(), KEYS.randbytes(4).hex(), epoch(date)
        said = Message(key, Author.PERSON, f"{words}. Any ideas?", time)
        source = Conversation("chatgpt", key, f"Chat {key}", [said], time, f"https://chatgpt.com/c/{key}")
        defaults = {"destination": DESTINATIONS[kind], "confidence": 0.8, "reason": "A test put it here."}
        seen = (await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)).describe(words, None)
        defaults |= {"subject": seen.subject, "topic": seen.topic}
        memory = Memory(words, kind, status=Status(status), said_at=time, **defaults | fields)
        async with ctx.write() as space_tx, editing(ctx.app, space_tx, "test") as editor:
            await space_tx.conversations.add([source])
            (source,) = await space_tx.conversations.get([source.id])
            await space_tx.conversations.mark_distilled([source])
            await editor.add(memory)
            await space_tx.memories.add_evidence(memory.id, source.messages[0].id, 0, len(words))
            if rival:
                await space_tx.memories.add_conflict(rival, memory.id)
                editor.touched.add(rival)
        await self.home.bot.drain()
        return memory.id

    async def memories(self, *statuses):
        async with (await self.context()).read() as space_tx:
            return await space_tx.memories.all(statuses or (Status.ACTIVE, Status.PENDING))

    async def memory(self, memory_id):
        async with (await self.context()).read() as space_tx:
            return await space_tx.memories.get(memory_id)

    @property
    def posts(self):
        """What the outbox has delivered for this account, anywhere, and not taken back."""
        messages = self.home.app.platforms[self.caller.place.platform].messages.values()
        return [each for each in messages if each.place.peer == self.peer and not each.removed]

    @property
    def inbox(self):
        return [each.reply for each in self.posts if each.place.audience == "direct"]

    @property
    def cards(self):
        """Those that still wait for an answer."""
        asks = ("Keep this?", "Which is true now?")
        return [each.reply for each in self.posts if each.reply.title.startswith(asks)]


class Household:
    def __init__(self, bot, scratch):
        self.bot = bot
        self.app = bot.app
        self.data = bot.settings.data
        self.scratch = scratch

    def member(self, name, platform="discord", admitted=True):
        return Member(self, Caller(Place(platform, f"{platform}:{name}"), name, admitted, 10 << 20))

    def operator(self, profile):
        """At the terminal, as with --profile."""
        return Member(self, local_caller(profile))

    def holds(self, words):
        """Whether any file of the data folder has these words in it."""
        files = [path for path in self.data.rglob("*") if path.is_file()]
        return any(words.lower().encode() in path.read_bytes().lower() for path in files)


@asynccontextmanager
async def household(folder, platforms=None, **settings):
    """Open it again on the same folder, with the same platforms, to restart the bot."""
    (folder / "scratch").mkdir(parents=True, exist_ok=True)
    platforms = [Chat("discord"), Chat("matrix")] if platforms is None else platforms
    settings = DEFAULTS | settings
    async with open_bot(Settings(data=folder / "data", **settings), platforms) as bot:
        bot.app.ports.embedder.provide(embedder)
        if "embedder" not in settings:
            bot.app.ports.multilingual_embedder.provide(multilingual_embedder)
        bot.app.ports.networks.provide(networks)
        yield Household(bot, folder / "scratch")
