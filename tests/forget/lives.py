"""Seeded lives of a household, checked against the model after every step.

python -m tests.forget.lives STEPS [--postgres] [--seed N]
"""

import argparse
import asyncio
import json
import random
import re
import shutil
import tempfile
import time
import uuid
import zipfile
import zlib
from collections import Counter
from contextlib import AsyncExitStack, nullcontext, suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sqlalchemy import text

from bot import backups
from bot.forgotten_since import Since
from skills.memory.changes import editing
from skills.memory.gate import DESTINATIONS
from store.records import Form, Kind, Memory, Status
from tests.forget.model import BOARD, NOTES, Space
from tests.support.chatgpt import chat, write_export
from tests.support.household import DEFAULTS, Chat, household
from tests.support.postgres import running

LIFE = 125  # Steps, after which another household begins.
LETTERS = "bcfhjkmnpvw"
# An index stores a word without the letters that it shares with the one before, so a word is known by its end.
WORD = re.compile(r"qx[a-z]{5}o")
EVERY_ROW = """SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), true, true, '')::text, '')
    FROM pg_tables WHERE schemaname = 'public'"""
STEPS = {
    "first_import": 9,
    "later_import": 7,
    "branch": 5,
    "same_import": 5,
    "remember": 6,
    "task": 8,
    "comment": 6,
    "export": 4,
    "own_export": 4,
    "share": 7,
    "switch": 10,
    "merge": 3,
    "undo": 3,
    "back_up": 2,
    "restore": 1,
    "forget_memory": 5,
    "forget_topic": 5,
    "forget_chat": 4,
    "forget_import": 2,
    "erase": 0.3,
    "kill": 2,
}


class Killed(BaseException):
    pass


class Hashes:
    """In place of the embedding model. Here, as with the networks, only what is stored matters."""

    name = "hashes"

    def embed(self, texts):
        return np.eye(384, dtype=np.float32)[[zlib.crc32(each.encode()) % 384 for each in texts]]


def plain(text):
    return Memory(text, Kind.IDENTITY, DESTINATIONS[Kind.IDENTITY], 0.8, Status.ACTIVE)


@dataclass
class Talk:
    """A conversation at the vendor. Each turn is a message id, and the words of a fact, an errand and the reply."""

    key: str
    title: str
    turns: list
    branch: bool = False

    @property
    def words(self):
        return [self.title, *(word for _, *three in self.turns for word in three)]


class Life:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.stack = folder, random.Random(seed), AsyncExitStack()
        self.platforms = [Chat("discord")]
        self.spelt = {}  # Each word in full.
        self.talks = []
        self.spaces = {place: Space() for place in (("ann", "personal"), ("ann", "work"), ("bob", "personal"))}
        self.here = ("ann", "personal")
        self.merged = False  # Whether Bob is merged into Ann.
        self.undone = set()  # Words that an undo took from the database. Exports of them may still lie about.
        self.exports, self.backup, self.dying, self.log = {}, None, 0, []
        self.restored = set()  # Imports of our own exports. They bring notes too, so they are not taken back.
        self.untitled = set()  # Titles whose first message was undone. Only by that is a branch's title known.
        self.remembered = {}

    async def open(self):
        self.home = await self.stack.enter_async_context(household(self.folder, self.platforms, uploads_per_hour=9999))
        self.home.app.ports.embedder.provide(Hashes)
        self.stack.enter_context(patch("skills.distil.describing.Describer.describe", lambda _, said, at: plain(said)))
        self.stack.enter_context(patch("skills.memory.compare.index.judge", lambda *_, **__: None))

    async def join(self):
        self.ids = {}
        for name, space in self.spaces:
            await self.home.member(name).do(f"space {space}")
            self.ids[name, space] = (await self.home.member(name).context()).space.id
        await self.member.do(f"space {self.here[1]}")

    @property
    def member(self):
        return self.home.member(self.here[0])

    def sides(self, place):
        """The models that make up a space. A merged one has two."""
        both = self.merged and place[1] == "personal"
        return [self.spaces[each] for each in ([("ann", "personal"), ("bob", "personal")] if both else [place])]

    @property
    def places(self):
        return [place for place in self.spaces if not (self.merged and place[0] == "bob")]

    def pick(self, among):
        return self.chance.choice(sorted(among)) if among else None

    def word(self):
        letters = "".join(self.chance.choices(LETTERS, k=9))
        end = f"qx{letters[4:]}o"
        self.spelt[end] = f"{letters[:4]}{end}".title()
        return end

    def turn(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128))), self.word(), self.word(), self.word()

    def written(self, talk):
        name = self.spelt
        said = [f"I keep a {name[fact]}. Is {name[errand]} far?" for _, fact, errand, _ in talk.turns]
        export = chat(talk.key, *said, title=f"{'Branch · ' * talk.branch}About {name[talk.title]}")
        ids = {}
        for number, (key, fact, _, reply) in enumerate(talk.turns):
            asked, answer = (f"{talk.key}-{2 * number + at}" for at in (0, 1))
            ids |= {asked: key, answer: str(uuid.uuid5(uuid.UUID(key), "answer"))}
            said = f"Feed the {name[fact]} daily. Visit {name[reply]}."
            export["mapping"][answer]["message"]["content"]["parts"] = [said]
        return json.loads(re.sub(rf"{talk.key}-\d+", lambda found: ids[found[0]], json.dumps(export)))

    async def do(self, line, *files):
        """A command that must not be refused. `dying` is the number of commits after which the bot dies."""
        self.log.append(f"{self.here[0]}: {line}" + (f" (dies at commit {self.dying})" if self.dying else ""))
        if not self.dying:
            reply = await self.member.do(line, *files)
            assert not reply.refused, reply
            return reply

        def die():
            self.dying -= 1
            if not self.dying:
                raise Killed

        self.home.app.db.after_commit.append(die)
        with suppress(Killed):
            await self.member.do(line, *files)
        self.home.app.db.after_commit.remove(die)
        await self.stack.aclose()
        (self.home.data / "run" / f"{self.home.bot.worker.presence.name}.lock").touch()  # As a dead worker leaves it.
        await self.open()
        await self.home.bot.drain()
        return None

    # Steps. One that does not apply just now returns False.

    async def first_import(self):
        talks = [
            Talk(f"chat{len(self.talks)}n{at}", self.word(), [self.turn()]) for at in range(self.chance.randint(1, 2))
        ]
        self.talks += talks
        await self._import(talks)

    async def later_import(self):
        if not self.talks or self.merged:
            return False
        (talk := self.chance.choice(self.talks)).turns.append(self.turn())
        return await self._import([talk])

    async def branch(self):
        if not self.talks or self.merged:
            return False
        stem = self.chance.choice(self.talks)
        turns = [*stem.turns[: self.chance.randint(1, len(stem.turns))], self.turn()]
        self.talks.append(Talk(f"chat{len(self.talks)}b", stem.title, turns, branch=True))
        return await self._import(self.talks[-1:])

    async def same_import(self):
        if not self.talks or self.merged:
            return False
        return await self._import(self.chance.sample(self.talks, min(3, len(self.talks))))

    async def _import(self, talks):
        path = write_export(self.home.scratch / "export.zip", *map(self.written, talks))
        self.log += [f"  {talk.key}: {' '.join(talk.words)}" for talk in talks]
        task = (await self.do("import --yes --no-distil", path)).task
        for talk in talks:
            self.spaces[self.here].take_in(talk.key, talk.words, task)
        # In place of the distiller, whose judgement is no part of the model.
        async with (
            (await self.member.context()).write() as space_tx,
            editing(self.home.app, space_tx, "test") as editor,
        ):
            waiting = await space_tx.conversations.waiting(None)
            messages = [message for each in waiting for message in each.messages]
            quoted = {each[0] for each in await space_tx.memories.quoted(message.id for message in messages)}
            for message in (each for each in messages if each.id not in quoted):
                if (fact := re.match(r"I keep a \w+", message.text)) and self.chance.random() < 0.6:
                    status = self.chance.choice([Status.ACTIVE] * 3 + [Status.PENDING])
                    await editor.add(memory := replace(plain(fact[0]), status=status))
                    await space_tx.memories.add_evidence(memory.id, message.id, *fact.span())
            await space_tx.conversations.mark_distilled(waiting)

    async def remember(self):
        self.spaces[self.here].lines.add((NOTES, word := self.word()))
        await self.do(f"remember I know {self.spelt[word]}")

    async def task(self):
        self.spaces[self.here].lines.add((BOARD, word := self.word()))
        await self.do(f"task add Ring {self.spelt[word]}")

    async def comment(self):
        async with self.home.app.db.reading(self.ids[self.here]) as space_tx:
            task = self.pick([each.id for each in await space_tx.tasks.all() if not each.kind])
        if not task or self.merged:
            return False
        self.spaces[self.here].lines.add((BOARD, word := self.word()))
        return await self.do(f"task comment {task} Ask {self.spelt[word]}.")

    async def export(self):
        if not self.spaces[self.here].lines or self.merged:
            return False
        layout = self.chance.choice(["jsonl", "jsonl", "markdown"])
        reply = await self.member.do(f"export --format {layout}")
        if layout == "jsonl" and reply.files:
            saved = self.home.scratch / f"{len(self.log)}-{reply.files[0].name}"
            self.exports[self.here] = Path(shutil.copy(reply.files[0], saved)), deepcopy(self.spaces[self.here])
        return self.log.append(f"export {layout}")

    async def own_export(self):
        if self.here not in self.exports or self.merged:
            return False
        (path, then), now = self.exports.pop(self.here), self.spaces[self.here]
        task = (await self.do("import --yes --no-distil", path)).task
        now.free |= {word for _, word in (then.tasks.keys() - then.lines) | (now.tasks.keys() - now.lines)}
        for place, word in then.tasks.keys() | then.lines:
            if place not in (NOTES, BOARD):
                now.take_in(place, [word], task)
            elif word not in now.barred and (place, word) not in now.lines:
                now.maybe.add((place, word))
        self.restored.add(task)
        return None

    async def share(self):
        memory = self.pick([each.id for each in await self.member.memories(Status.ACTIVE)])
        return bool(memory) and await self.do(f"share-memory {memory}")

    async def switch(self):
        self.here = self.chance.choice([each for each in self.places if each != self.here])
        await self.do(f"space {self.here[1]}")

    async def merge(self):
        ann, bob = self.spaces["ann", "personal"], self.spaces["bob", "personal"]
        self.here = ("ann", "personal")
        await self.do("space personal")
        self.log.append(line := "unmerge --yes" if self.merged else "merge discord:bob --yes")
        assert not (await self.home.operator("discord:ann").do(line)).refused
        if not self.merged:
            before = deepcopy(ann)
            ann.meet(bob)
            bob.meet(before)
        else:
            ann.part()
            bob.part()
        self.merged = not self.merged

    def _task(self):
        return None if self.merged else self.pick(set(self.spaces[self.here].tasks.values()) - self.restored)

    async def undo(self):
        if not (task := self._task()):
            return False
        space = self.spaces[self.here]
        self.undone |= space.words
        space.undo(task)
        self.untitled |= {t.title for t in self.talks if t.key in space.chats and (t.key, t.title) not in space.tasks}
        return await self.do(f"undo-import {task} --yes")

    async def _forget(self, what, change, *, everywhere=True):
        bar = self.chance.random() > 0.15
        everywhere = everywhere and self.here[0] == "ann" and self.chance.random() < 0.2
        line = f"forget {what}{' --may-return' * (not bar)}{' --all-spaces' * everywhere}"
        for place in [each for each in self.places if each[0] == "ann"] if everywhere else [self.here]:
            for side in self.sides(place):
                change(side, bar)
        if self.dying or self.chance.random() < 0.8:
            report = await self.do(f"{line} --yes")
        else:
            report = await self.member.press(await self.do(line), "Forget")
        assert not report or report.data["confirmed"], report

    async def forget_memory(self):
        memories = {each.id: each for each in await self.member.memories(*Status)}
        if not (chosen := self.pick(memories)):
            return False
        words = set(WORD.findall(memories[chosen].text))
        return await self._forget(chosen, lambda side, bar: side.forget(words, bar=bar))

    async def forget_topic(self):
        if not (word := self.pick({word for side in self.sides(self.here) for word in side.words} - self.untitled)):
            return False
        return await self._forget(f"--topic {self.spelt[word]}", lambda side, bar: side.forget({word}, bar=bar))

    async def forget_chat(self):
        sides = self.sides(self.here)
        if not (key := self.pick({each for side in sides for each in side.chats})):
            return False
        words = {word for side in sides for place, word in side.tasks if place == key}
        change = lambda side, bar: side.forget_chat(key, words, bar=bar)  # noqa: E731
        return await self._forget(f"--conversation {key}", change, everywhere=False)

    async def forget_import(self):
        if not (task := self._task()) or not any(
            self.spaces[self.here].tasks.get(each) == task for each in self.spaces[self.here].lines
        ):
            return False
        return await self._forget(
            f"--import {task}", lambda side, bar: side.forget_import(task, bar=bar), everywhere=False
        )

    async def erase(self):
        if self.merged:
            return False
        await self.do("erase-me --yes")
        for place in [each for each in self.spaces if each[0] == self.here[0]]:
            self.spaces[place] = Space()
            self.exports.pop(place, None)
        self.backup = None
        return await self.join()

    async def kill(self):
        step = self.chance.choice([self.forget_memory, self.forget_topic, self.forget_chat, self.undo])
        self.dying = self.chance.randint(1, 5) + (step == self.undo)  # An undo is on the board from its second.
        try:
            return await step()
        finally:
            self.dying = 0

    async def back_up(self):
        path, killed = self.home.scratch / "backup.tar.gz", self.chance.random() < 0.5
        self.log.append(f"back up, killed: {killed}")
        if killed:
            with patch("shutil.rmtree"), patch.object(backups, "_pack", side_effect=Killed), suppress(Killed):
                await backups.write(self.home.app.db, self.home.data, backups.folder(self.home.data) / path.name)
        else:
            await backups.write(self.home.app.db, self.home.data, path)
            self.backup = None if self.merged else (path, deepcopy(self.spaces))

    async def restore(self):
        """Into another folder, in which all that has been forgotten since must be gone and the rest be there."""
        if not self.backup or self.merged:
            return False
        (path, then), self.backup = self.backup, None
        (data := self.folder / "restored" / "data").mkdir(parents=True)
        await backups.restore(path, data, None, Since(DEFAULTS.get("database_url")))
        async with household(data.parent, [], database_url=None) as restored:
            for place, space in then.items():
                (lines, _, _), now = await self.read(restored, place), self.spaces[place]
                assert not {word for _, word in lines} & (now.barred - space.barred), place
                kept = {each for each in space.lines & now.lines if each[1] not in now.free | self.untitled}
                assert kept <= lines, place
        return shutil.rmtree(data.parent)

    # Checks.

    async def read(self, home, place):
        async with home.app.db.reading(self.ids[place]) as space_tx:
            chats = await space_tx.conversations.newest(forms=Form)
            cells = await space_tx.traces.cells()
            memories = await space_tx.memories.all(Status)
        texts = [(NOTES if c.form == Form.NOTE else c.key, m.text) for c in chats for m in c.messages]
        texts += [(each.key, each.title) for each in chats]
        texts += [(BOARD, c.value) for c in cells if (c.table, c.column) in (("tasks", "title"), ("comments", "text"))]
        for memory in memories:
            assert memory.evidence and all(WORD.findall(e.quote) == WORD.findall(memory.text) for e in memory.evidence)
        lines = {(where, word) for where, said in texts for word in WORD.findall(said) if word not in self.untitled}
        return lines, {word for each in memories for word in WORD.findall(each.text)}, {each.key for each in chats}

    async def check(self, step):
        wide = step in ("merge", "erase") or "--all-spaces" in self.log[-1] or self.chance.random() < 0.1
        for place in self.places if wide else [self.here]:
            before, sides = self.remembered.get(place, set()), self.sides(place)
            lines, self.remembered[place], chats = await self.read(self.home, place)
            for side in sides:
                side.lines |= side.maybe & lines
                side.maybe = set()
            expected = {line for side in sides for line in side.lines if line[1] not in self.untitled}
            assert lines == expected, f"{place} lost {expected - lines}, and should not have {lines - expected}"
            for side in sides:
                side.drop(side.chats - chats)  # One of which nothing is left is not stored.
            if step not in ("merge", "undo", "kill", "forget_import", "erase"):
                assert before & {word for _, word in lines} <= self.remembered[place], "A memory was lost."
        if step.startswith("forget") or step in ("undo", "erase", "kill", "merge", "own_export"):
            held = {word for each in self.spaces.values() for _, word in each.lines | each.unsettled} | self.untitled
            in_database, in_files = await self.everything()
            assert not (left := (in_database & self.spelt.keys()) - held), f"The database still has {left}"
            assert not (left := (in_files & self.spelt.keys()) - held - self.undone), f"A file still has {left}"

    async def everything(self):
        """The words in the bytes of the database, and in those of every other file."""
        found = {True: set(), False: set()}
        for path in (each for each in self.home.data.rglob("*") if each.is_file()):
            raw = path.read_bytes()
            if raw.startswith(b"PK"):
                with zipfile.ZipFile(path) as archive:
                    raw = b"".join(map(archive.read, archive.namelist()))
            found[path.name.startswith("hearthkeep.db") and path.parent == self.home.data].update(
                each.decode() for each in re.findall(WORD.pattern.encode(), raw)
            )
        if DEFAULTS.get("database_url"):
            async with self.home.app.db.engine.connect() as connection:
                found[True].update(WORD.findall(await connection.scalar(text(EVERY_ROW))))
        return found[True], found[False]

    async def run(self, steps):
        done = Counter()
        await self.open()
        try:
            await self.join()
            while done.total() < steps:
                (step,) = self.chance.choices(list(STEPS), STEPS.values())
                if await getattr(self, step)() is not False:
                    await self.check(step)
                    done[step] += 1
        except AssertionError as error:
            error.add_note("\n".join(self.log))
            raise
        finally:
            await self.stack.aclose()
        return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--seed", type=int, default=1000)
    args, done = parser.parse_args(), Counter()
    with running() if args.postgres else nullcontext() as server:
        for seed in range(args.seed, args.seed - (-args.steps // LIFE)):
            DEFAULTS.update({"database_url": server.new_database()} if server else {})
            with tempfile.TemporaryDirectory() as folder:
                done += asyncio.run(Life(Path(folder), seed).run(LIFE))
            print(f"seed {seed}: {done.total()} steps, {time.process_time():.0f} s of CPU", flush=True)
    print(dict(done))


if __name__ == "__main__":
    main()
