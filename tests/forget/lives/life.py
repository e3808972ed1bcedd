"""The state of one life: the real bot on one side, and the model of each space on the other."""

import random
from contextlib import AsyncExitStack, suppress

from tests.forget.lives.model import Space
from tests.forget.lives.stand_ins import Hashes
from tests.forget.lives.vendor import Vendor
from tests.support.household import Chat, household

ANN, WORK, BOB = ("ann", "personal"), ("ann", "work"), ("bob", "personal")


class Killed(BaseException):
    pass


class Life:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.stack = folder, random.Random(seed), AsyncExitStack()
        self.platforms = [Chat("discord")]
        self.vendor = Vendor(self.chance)
        self.spaces = {place: Space() for place in (ANN, WORK, BOB)}
        self.ids = {}  # Of those spaces, in the database.
        self.here = ANN
        self.merged = False  # Whether Bob is merged into Ann.
        self.undone = set()  # Words that an undo took from the database. Exports of them may still lie about.
        self.exports = {}  # By place, a file and the model at that time.
        self.backup = None  # The same, of all places.
        self.restored = set()  # Imports of our own exports. They bring notes too, so they are not taken back.
        self.untitled = set()  # Titles whose first message was undone. Only by that is a branch's title known.
        self.remembered = {}  # By place, the words of its memories at the last check.
        self.dying = 0  # The number of commits after which the bot dies.
        self.log = []

    async def open(self):
        self.home = await self.stack.enter_async_context(household(self.folder, self.platforms, uploads_per_hour=9999))
        self.home.app.ports.embedder.provide(Hashes)

    async def join(self):
        for name, space in self.spaces:
            await self.home.member(name).do(f"space {space}")
            self.ids[name, space] = (await self.home.member(name).context()).space.id
        await self.member.do(f"space {self.here[1]}")

    @property
    def member(self):
        return self.home.member(self.here[0])

    @property
    def space(self):
        return self.spaces[self.here]

    @property
    def places(self):
        return [place for place in self.spaces if not (self.merged and place == BOB)]

    def sides(self, place):
        """The models that make up a space. A merged one has two."""
        return [self.spaces[each] for each in ([ANN, BOB] if self.merged and place != WORK else [place])]

    def pick(self, among):
        return self.chance.choice(sorted(among)) if among else None

    async def do(self, line, *files):
        """A command that must not be refused. There is no reply if the bot dies of it."""
        self.log.append(f"{self.here[0]}: {line}" + (f" (dies at commit {self.dying})" if self.dying else ""))
        if self.dying:
            return await self._die_of(line)
        reply = await self.member.do(line, *files)
        assert not reply.refused, reply
        return reply

    async def _die_of(self, line):
        def die():
            self.dying -= 1
            if not self.dying:
                raise Killed

        self.home.app.db.after_commit.append(die)
        with suppress(Killed):
            await self.member.do(line)
        self.home.app.db.after_commit.remove(die)
        await self.stack.aclose()
        (self.home.data / "run" / f"{self.home.bot.worker.presence.name}.lock").touch()  # As a dead worker leaves it.
        await self.open()
        await self.home.bot.drain()
