"""Matrix as the rest of the bot sees it."""

import asyncio
import logging
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from adapters.matrix import key_age, media
from adapters.matrix.account import Account, log_in, replace_device, resume
from adapters.matrix.chores import Chores, with_retries
from adapters.matrix.corrections import Corrections
from adapters.matrix.device import Device
from adapters.matrix.homeserver import Homeserver
from adapters.matrix.inbox import Inbox
from adapters.matrix.listener import Listener
from adapters.matrix.pacer import Pacer, Urgency
from adapters.matrix.posts import Posts
from adapters.matrix.presses import Presses
from adapters.matrix.responder import Responder
from adapters.matrix.rooms import Rooms, resolve
from adapters.matrix.sender import NAME, Sender
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.signing import cross_sign
from adapters.matrix.timeline import Timeline
from skills.core.chat import Caller, Host, Place, Sent, Undeliverable
from skills.core.errors import Refusal, Unavailable
from skills.core.replies import Reply

log = logging.getLogger(__name__)


class MatrixPlatform:
    name = NAME
    cards_at_once = 3
    seconds_between_edits = 15.0

    def __init__(self, settings: MatrixSettings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._sender: Sender | None = None
        self.connected = asyncio.Event()

    async def serve(self, host: Host) -> None:
        async with Homeserver(self._settings.homeserver) as server:
            while True:
                await with_retries(lambda: self._serve_one_login(server, host))

    async def _serve_one_login(self, server: Homeserver, host: Host) -> None:
        account = await self._account(server)
        notebook, pacer = host.notebook(NAME), Pacer()
        async with Device(server, account, self._folder) as device, Chores() as chores:
            await device.start()
            try:
                await cross_sign(server, account, device.fingerprint)
            except (Refusal, Undeliverable) as problem:
                log.warning("Matrix: %s", problem)
            rooms, posts = Rooms(server, account.user, notebook, pacer), Posts(notebook)
            sender = Sender(server, account, device, rooms, posts, pacer, chores, await media.upload_limit(server))
            answers, timeline = Responder(host, sender), Timeline(server, device, account.user)
            corrections = Corrections(host)
            presses = Presses(host, posts, answers, timeline, sender.alerts, corrections)
            drop_rooms = await self._drop_rooms(server)
            listener = Listener(host, self._settings, drop_rooms, sender, answers, presses, timeline, corrections)
            inbox = Inbox(server, account.user, device, rooms, notebook, chores, listener.concerns_us, listener.handle)
            await inbox.open()
            self._sender = sender
            self.connected.set()
            log.info("Matrix: connected as %s", account.user)
            try:
                await inbox.follow()
            finally:
                self._sender = None
                self.connected.clear()
                if (task := asyncio.current_task()) and task.cancelling():
                    await posts.close()

    async def _account(self, server: Homeserver) -> Account:
        settings = self._settings
        try:
            account = await resume(server, settings.user, self._folder)
        except Refusal:
            if not settings.password:
                raise
            return await log_in(server, settings.user, settings.password.get_secret_value(), self._folder)
        if settings.password and await key_age.is_behind(server, account, self._folder):
            # Every app sends its keys to a new device, while only some send them again to an old one.
            with suppress(Refusal):
                return await replace_device(server, account, settings.password.get_secret_value(), self._folder)
        return account

    async def _drop_rooms(self, server: Homeserver) -> set[str]:
        found = set()
        for name in self._settings.rooms:
            room = None
            # An alias on another server that is down must not keep the bot from everything else.
            with suppress(Unavailable):
                room = await resolve(server, name)
            if room:
                found.add(room)
            else:
                log.warning("Matrix: the room %s was not found, so files dropped there are not read.", name)
        return found

    async def _ready(self) -> Sender:
        with suppress(TimeoutError):
            async with asyncio.timeout(3):
                await self.connected.wait()
        if self._sender is None:
            raise Unavailable("The bot is not connected to Matrix.")
        return self._sender

    async def send(self, place: Place, reply: Reply, nonce: str) -> Sent:
        return await (await self._ready()).send(place, reply, nonce, Urgency.POST)

    async def edit(self, sent: Sent, reply: Reply, nonce: str) -> None:
        await (await self._ready()).edit(sent, reply, nonce, Urgency.EDIT)

    async def remove(self, sent: Sent) -> None:
        await (await self._ready()).remove(sent)

    async def open_thread(self, caller: Caller, title: str) -> Place:
        """A thread is as public as its room, so the title, which may name a file, is not shown."""
        place = caller.place
        if place.thread or not place.channel:
            return place  # A thread cannot start inside another.
        if place.audience == "direct":
            return replace(place, thread=caller.message)
        # The upload is about to be removed, so the thread hangs on a message of the bot's.
        root = Reply(f"I am on it, {caller.name}. Progress is in this thread.", private=False)
        try:
            sent = await (await self._ready()).send(place, root, secrets.token_urlsafe(), Urgency.ANSWER)
        except (Undeliverable, Unavailable):
            return place
        return replace(place, thread=sent.message)
