"""The adapter on Synapse: alone, with a host that only records what it is told, or as part of the whole bot."""

import asyncio
import json
import secrets
from collections import defaultdict
from contextlib import AsyncExitStack

from adapters.matrix.platform import MatrixPlatform
from adapters.matrix.settings import MatrixSettings
from skills.core.chat import Caller, Place
from skills.core.errors import Refusal
from skills.core.replies import Button, Reply
from tests.matrix.people import PASSWORD
from tests.support.household import Member, household
from tests.support.waiting import until


def buttons(key):
    return (
        Button("Approve", "approve", style="yes", token=f"approve-{key}"),
        Button("Reject", "reject", style="no", token=f"reject-{key}"),
        Button("Edit", "edit", opens_form=True, token=f"edit-{key}"),
    )


def card(key):
    return Reply(f"Keeps bees, number {key}", buttons=buttons(key))


def decided(token):
    verb, key = token.split("-")
    return Reply(f"Did {verb}", buttons=(Button("Undo", "undo", token=f"undo-{key}"),), replaces=True)


class RecordingHost:
    def __init__(self, folder):
        self.folder = folder
        self.notes = {}
        self.heard = []
        self.callers = []
        self.files = []
        self.answers = {}
        self.limit = 20_000_000
        self.gates = defaultdict(asyncio.Event)

    def notebook(self, platform):
        return self

    async def get(self, key):
        await asyncio.sleep(0)
        return json.loads(self.notes.get(key, "null"))

    async def put(self, key, value):
        await asyncio.sleep(0)
        self.notes[key] = json.dumps(value)

    async def answered(self, sent, reply, at):
        pass

    async def typed(self, caller, line, uploads=()):
        return await self._take(caller, f"!{line}", uploads) or Reply(f"Ran {line}")

    async def said(self, caller, text, uploads=()):
        return await self._take(caller, text, uploads)

    async def read_reply(self, text):
        return "rewording" if len(text.split()) > 2 else "unclear"

    async def press(self, caller, token, values=None):
        self.callers.append(caller)
        self.heard.append((token, values) if values else token)
        return self.answers.get(f"{token} filled" if values else token) or decided(token)

    async def _take(self, caller, text, uploads):
        self.callers.append(caller)
        for upload in uploads:
            if upload.name in self.gates:
                await self.gates[upload.name].wait()
            target = self.folder / secrets.token_hex()
            try:
                await upload.save(target, self.limit)
            except Refusal as refusal:
                assert not target.exists()
                return Reply(str(refusal), refused=True)
            self.files.append((target, await upload.remove() if caller.place.audience == "shared" else None))
        self.heard.append(" ".join([text, *(upload.name for upload in uploads)]).strip())
        return self.answers.get(text)


class Account:
    def __init__(self, address, user, folder):
        self.id = user
        self.folder = folder / "data" / "matrix"
        self.settings = MatrixSettings(homeserver=address, user=user, password=PASSWORD, allowed_servers=["localhost"])

    async def start(self, wait=True):
        self.platform = MatrixPlatform(self.settings, self.folder)
        self.serving = asyncio.create_task(await self.open())
        if wait:
            await until(lambda: self.platform.connected.is_set() or self.serving.done())
            if self.serving.done():
                self.serving.result()

    async def stop(self):
        self.serving.cancel()
        await asyncio.wait([self.serving])

    async def restart(self, **settings):
        await self.stop()
        self.settings = self.settings.model_copy(update=settings)
        await self.start()

    async def room_with(self, host, *guests, **options):
        room = await host.create_room(self.id, *(guest.id for guest in guests), **options)
        for guest in guests:
            await guest.join(room)
        for member in (self, *guests):
            await host.sees_join(room, member.id)
        return room


class WholeBot(Account):
    """A stop keeps nothing but the data folder."""

    def __init__(self, address, user, folder, others=()):
        super().__init__(address, user, folder)
        self._opening = folder, others
        self._process = AsyncExitStack()

    async def open(self):
        folder, others = self._opening
        self.home = await self._process.enter_async_context(household(folder, [self.platform, *others]))
        self.home.bot.drain = lambda: asyncio.sleep(0)  # The loops do it.
        return self.home.bot.serve()

    async def stop(self):
        await super().stop()
        await self._process.aclose()

    def behind(self, person):
        """The same account without Matrix in between, to put memories in the store and to look at it."""
        return Member(self.home, Caller(Place("matrix", person.peer), "someone", True))


class Rig(Account):
    def __init__(self, address, user, folder):
        super().__init__(address, user, folder)
        self.host = RecordingHost(folder)

    async def open(self):
        return self.platform.serve(self.host)

    async def post(self, person, room, reply, nonce=None):
        return await self.platform.send(Place("matrix", person.peer, room), reply, nonce or secrets.token_hex())

    async def hears(self, *expected):
        await until(lambda: len(self.host.heard) >= len(expected))
        assert self.host.heard == list(expected), self.host.heard

    async def settle(self, person, room):
        """Everything that `person` sent before this has been handled, and the answers have reached them."""
        mark = f"mark{secrets.token_hex(4)}"
        self.host.answers[f"!{mark}"] = Reply(mark, private=False)
        await person.say(room, f"!{mark}")
        person.seen.remove(await person.sees(mark))
        self.host.heard.remove(f"!{mark}")
