"""Kills the bot at seeded random points while a household uses it, then checks that nothing was lost.

    python -m tests.upkeep.fault_run [KILLS [SEED]]

Each life of the bot is a forked process that sends itself SIGKILL at a random SQL statement, file replacement or chat
call. Some lives also have a full database, a platform that is down, or rate limits. The people repeat whatever was not
acknowledged, as they would.
"""

import asyncio
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from itertools import cycle
from pathlib import Path

from sqlalchemy import Engine, event

from skills import registry
from skills.core import outcomes
from skills.core.chat import Sent
from skills.core.errors import Unavailable
from store.errors import DiskFull
from store.records import Status, TaskStatus
from store.tasks import OPEN
from tests.support.chatgpt import chat, write_export
from tests.support.household import Chat, household

FACTS = (
    "I have a tortoise called {}.",
    "I work as a librarian at {} College.",
    "My sister {} is a vet.",
    "I am writing a novel called {} about lighthouse keepers.",
)
FILLER = 55  # More than a batch, so that a kill can fall between two.
STEPS = ("import", "connect", "approve 0", "reject 1", "approve 2", "import twin", "merge", "approve 3", "forget 0")


def marker(name, number):
    return f"Zq{name}{'wxyz'[number]}ton"


class Journal:
    """Lines that survive a kill."""

    def __init__(self, path):
        self.path = path

    def read(self):
        return [json.loads(line) for line in self.path.read_text().splitlines()] if self.path.exists() else []

    def add(self, *line):
        with self.path.open("a") as file:
            file.write(json.dumps(line) + "\n")


class Fate:
    """What goes wrong in one life."""

    def __init__(self, chance, trouble, journal):
        self.chance = chance
        self.left = int(chance.expovariate(1 / 150)) + 12
        self.trouble = trouble
        self.journal = journal
        self.doing = "start"

    def point(self, *_):
        self.left -= 1
        if self.left == 0:
            self.journal.add(self.doing, self.trouble)
            os.kill(os.getpid(), signal.SIGKILL)

    def arm(self):
        replace = os.replace

        def replacing(*paths, **options):
            self.point()
            replace(*paths, **options)

        def fill(connection, _record):
            cursor = connection.cursor()
            cursor.execute("PRAGMA max_page_count = 1")  # Raised by SQLite to the present size.
            cursor.close()

        os.replace = replacing
        event.listen(Engine, "before_cursor_execute", self.point)
        event.listen(Engine, "commit", self.point)
        if self.trouble == "full disk":
            event.listen(Engine, "connect", fill)


class LoggedChat(Chat):
    def __init__(self, journal, fate):
        super().__init__("matrix")
        self.journal = journal
        self.fate = fate

    def _call(self, what, message, place, reply):
        if self.fate and self.fate.trouble == "outage":
            raise Unavailable("Down.", retry_after=0.3)
        if self.fate and self.fate.trouble == "rate limits" and self.fate.chance.random() < 0.5:
            raise Unavailable("Too fast.", retry_after=0.01)
        self.journal.add(what, message, place.peer, reply and reply.title, repr(reply))
        if self.fate:
            self.fate.point()  # It has arrived, and the bot does not know yet.

    async def send(self, place, reply, nonce):
        self._call("send", nonce, place, reply)
        return Sent(place, nonce)

    async def edit(self, sent, reply, nonce):
        self._call("edit", sent.message, sent.place, reply)

    async def remove(self, sent):
        self._call("remove", sent.message, sent.place, None)


async def carrying(member, name, number):
    return [each for each in await member.memories(*Status) if marker(name, number).lower() in each.text.lower()]


async def perform(home, name, step):
    """One thing that a person does. Returns the bot's answer, or None if there is nothing left to do."""
    member, operator = home.member(name, "matrix"), home.operator(f"matrix:{name}")
    verb, _, which = step.partition(" ")
    if verb == "import":
        member = home.member(f"{name}-twin", "matrix") if which else member
        numbers = [2, 3] if which else [0, 1, 2]
        chats = [chat(f"{name}-{n}", f"{FACTS[n].format(marker(name, n))} Any tips?") for n in numbers]
        chats += [chat(f"filler-{n}", "What is the capital of Peru?") for n in range(0 if which else FILLER)]
        await member.do("mode strict", drain=False)
        return await member.do("import --yes", write_export(home.scratch / "export.zip", *chats), drain=False)
    if verb == "connect":
        (folder := home.scratch / f"hermes-{name}").mkdir(exist_ok=True)
        (folder / "config.yaml").touch()
        return await operator.do(f"connect hermes {folder} --no-mcp --yes", drain=False)
    if verb == "merge":
        linked = f"matrix:{name}-twin" in (await member.do("whoami", drain=False)).data["aliases"]
        return None if linked else await operator.do(f"merge matrix:{name}-twin --yes", drain=False)
    found = await carrying(member, name, int(which))
    assert len(found) == 1 or (verb == "forget" and not found), (name, step, found)
    return await member.do(f"{verb} {found[0].id}" + " --yes" * (verb == "forget"), drain=False) if found else None


async def settle(home):
    """Let the bot work until every task is done, pressing Retry on those that a full disk blocked."""
    while True:
        await home.bot.drain()
        async with home.app.db.read() as tx:
            space_txs = [tx.space(space.id) for space in await tx.profiles.all_spaces()]
            tasks = [
                (await tx.profiles.owner(space_tx.space_id), t)
                for space_tx in space_txs
                for t in await space_tx.tasks.all(OPEN)
            ]
        if not tasks:
            return
        for profile, task in tasks:
            assert task.status != TaskStatus.REVIEW and task.block_kind in (None, "disk_full"), task
            if task.status == TaskStatus.BLOCKED:
                await home.operator(profile.name).do(f"task retry {task.id}", drain=False)
        await asyncio.sleep(0.05)


async def live(folder, fate, finish):
    """Go on with the script: for ever, or with `finish` to the end of the present people's parts."""
    done = Journal(folder / "done")
    async with household(folder, [LoggedChat(Journal(folder / "chat"), fate)]) as home:
        position = len(done.read())
        # Two people at a time take turns.
        while not (finish and position % (2 * len(STEPS)) == 0):
            pair, within = divmod(position, 2 * len(STEPS))
            name, step = "".join(chr(97 + int(d)) for d in f"{2 * pair + within % 2:03}"), STEPS[within // 2]
            await settle(home)
            if fate:
                fate.doing = step.split()[0]
            reply = await perform(home, name, step)
            if reply and reply.refused:
                assert fate and fate.trouble == "full disk" and "disk is full" in reply.text, (step, reply)
                continue
            done.add(name, step)
            position += 1
        await settle(home)
        if finish:
            await verify(home, folder, list(dict.fromkeys(name for name, _ in done.read())))


async def verify(home, folder, names):
    await home.bot.do_chores()
    while True:
        await settle(home)
        async with home.app.db.read() as tx:
            assert await tx.integrity_problems() == []
            if not await tx.deliveries.count_due("matrix"):
                break
        await asyncio.sleep(0.1)
    calls = Journal(folder / "chat").read()
    for name in names:
        member = home.member(name, "matrix")
        found = [await carrying(member, name, number) for number in range(4)]
        assert [[each.status for each in some] for some in found] == [[], ["rejected"], ["active"], ["active"]], name
        assert len(await member.memories(*Status)) == 3 and all(len(some[0].evidence) == 1 for some in found[1:]), name
        assert (await member.do("status")).data["conversations"] == FILLER + 4, name
        assert not home.holds(marker(name, 0)), (name, [p for p in home.data.rglob("*/*/*") if p.is_file()])
        files = "".join(path.read_text() for path in (home.scratch / f"hermes-{name}").rglob("*.md"))
        assert [marker(name, number) in files for number in range(4)] == [False, False, True, True], (name, files)
        theirs = [call for call in calls if call[2].removesuffix("-twin") == f"matrix:{name}"]
        seen = repr([await member.memories(*Status), files, theirs])
        assert not any(f"Zq{other}" in seen for other in names if other != name), name
        shown = {message: title for _, message, _, title, _ in theirs}
        assert not [title for title in shown.values() if title and title.startswith("Keep this?")], name


def forked(folder, fate, finish=False):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    code = 1
    try:
        if fate:
            fate.arm()
        asyncio.run(live(folder, fate, finish))
        code = 0
    except DiskFull:
        code = 0  # It could not even start.
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(code)


def run(folder, kills, seed):
    # Bad luck may kill one task many times running, which is otherwise taken to be that task's fault.
    outcomes.MOST_ATTEMPTS = 10**6
    registry.commands()  # Loaded once, before forking.
    import_module("skills.distil.run")
    chance, deaths = random.Random(seed), Journal(folder / "deaths")
    troubles = cycle(("none", "outage", "none", "rate limits", "full disk"))
    began = time.monotonic()
    while (lives := len(deaths.read())) < kills:
        trouble = next(troubles)
        code = forked(folder, Fate(random.Random(chance.random()), trouble, deaths))
        assert code in (0, -signal.SIGKILL), f"life {lives} failed"
    assert forked(folder, None, finish=True) == 0, "something was lost"
    return {
        "kills": len(deaths.read()),
        "during": Counter(doing for doing, _ in deaths.read()),
        "with": Counter(trouble for _, trouble in deaths.read()),
        "steps": len(Journal(folder / "done").read()),
        "seconds": round(time.monotonic() - began),
    }


if __name__ == "__main__":
    kills, seed = [*map(int, sys.argv[1:]), None, None][:2]
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(run(Path(scratch), kills or 200, seed or 0)))
