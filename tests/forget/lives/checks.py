"""Comparing the bot with the model: what each space holds, and what is left in any byte."""

import re
import zipfile
from typing import NamedTuple

from sqlalchemy import text

from store.records import Form, Status
from tests.forget.lives.model import BOARD, NOTES
from tests.forget.lives.vendor import WORD
from tests.support.household import DEFAULTS

EVERY_ROW = """SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), true, true, '')::text, '')
    FROM pg_tables WHERE schemaname = 'public'"""
TYPED = text("SELECT title FROM tasks WHERE space_id = :id UNION SELECT text FROM comments WHERE space_id = :id")


class Held(NamedTuple):
    lines: set
    remembered: set  # The words of memories.
    chats: set


async def read(life, home, place):
    async with home.app.db.reading(life.ids[place]) as space_tx:
        chats = await space_tx.conversations.newest(forms=Form)
        memories = await space_tx.memories.all(Status)
        texts = [(BOARD, each) for each in await space_tx.tasks.connection.scalars(TYPED, {"id": space_tx.space_id})]
    texts += [(NOTES if c.form == Form.NOTE else c.key, m.text) for c in chats for m in c.messages]
    texts += [(each.key, each.title) for each in chats]
    for memory in memories:
        quoted = [WORD.findall(each.quote) for each in memory.evidence]
        assert quoted and all(each == WORD.findall(memory.text) for each in quoted), f"Misquoted: {memory}"
    lines = {(where, word) for where, said in texts for word in WORD.findall(said) if word not in life.untitled}
    return Held(lines, {word for each in memories for word in WORD.findall(each.text)}, {each.key for each in chats})


async def check(life, step):
    wide = step in ("merge", "erase") or "--all-spaces" in life.log[-1] or life.chance.random() < 0.1
    for place in life.places if wide else [life.here]:
        await _check_space(life, place, step)
    if step.startswith("forget") or step in ("undo", "erase", "kill", "merge", "own_export"):
        await _check_bytes(life)


async def _check_space(life, place, step):
    before, sides = life.remembered.get(place, set()), life.sides(place)
    lines, life.remembered[place], chats = await read(life, life.home, place)
    for side in sides:
        side.lines |= side.maybe & lines
        side.maybe = set()
    expected = {line for side in sides for line in side.lines if line[1] not in life.untitled}
    assert lines == expected, f"{place} lost {expected - lines}, and should not have {lines - expected}"
    for side in sides:
        side.drop(side.chats - chats)  # One of which nothing is left is not stored.
    if step not in ("merge", "undo", "kill", "forget_import", "erase"):
        lost = before & {word for _, word in lines} - life.remembered[place]
        assert not lost, f"{place} lost the memories of {lost}"


async def _check_bytes(life):
    held = {word for each in life.spaces.values() for _, word in each.lines | each.unsettled} | life.untitled
    gone = life.vendor.spelt.keys() - held
    for path in (each for each in life.home.data.rglob("*") if each.is_file()):
        is_database = path.name.startswith("hearthkeep.db") and path.parent == life.home.data
        left = _words_in(path) & (gone if is_database else gone - life.undone)
        assert not left, f"{path.relative_to(life.home.data)} still has {left}"
    if DEFAULTS.get("database_url"):
        async with life.home.app.db.engine.connect() as connection:
            left = gone.intersection(WORD.findall(await connection.scalar(text(EVERY_ROW))))
        assert not left, f"A row still has {left}"


def _words_in(path):
    raw = path.read_bytes()
    if raw.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            raw = b"".join(map(archive.read, archive.namelist()))
    return {each.decode() for each in re.findall(WORD.pattern.encode(), raw)}
