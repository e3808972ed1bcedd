"""Writes a small invented household in today's format, to be opened by every later version.

    python -m tests.upkeep.format_sample /data

Run it once for each new format, and never again for an old one. The folder must not exist. Its path ends up in the
sample, so name one that says nothing about your machine.
"""

import asyncio
import gzip
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from skills.ingest.commands import EXAMPLE
from store import schema
from store.database import FILE_NAME
from store.records import Status
from store.transfer import snapshot
from tests.support.household import button, household

FORMATS = Path(__file__).with_name("formats")
LINES = [
    *(f"memories --status {status}" for status in Status),
    *("conversations --limit 0", "board", "whoami", "mode", "never", "household", "why 2", "memories --space work"),
]


async def answers(home):
    """What its owner can read, as JSON."""
    operator, found = home.operator("discord:1"), {}
    for line in LINES:
        words, _, space = line.partition(" --space ")
        found[line] = (await home.bot.host.said(operator.caller, f"/{words}", space=space or None)).data
    return json.loads(json.dumps(found))


def row_counts(path):
    with closing(sqlite3.connect(path)) as raw:
        names = [name for (name,) in raw.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        kept = [name for name in names if schema.declared(name) and not name.startswith("sqlite_")]
        return {name: raw.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in kept}


async def live_a_little(home):
    home.app.platforms["discord"].cards_at_once = 10
    sam, twin = home.member("1"), home.member("@sam:example.org", "matrix")
    await sam.do("import --yes", Path(shutil.copy(EXAMPLE, home.scratch)))
    await sam.do(f"forget {await sam.has('I keep bees in Otley')} --yes")
    await sam.do(f"reject {await sam.has('I play chess', 'pending')}")
    old = await sam.has("I drive a Skoda", date="2024-01-01")
    await sam.do(f"keep {await sam.has('I drive a Kia now', 'pending', rival=old)} new")
    for line in (
        "edit 2 I eat no meat",
        "share-memory 2",
        "never politics",
        "task add Call the vet",
        "dream",
    ):
        assert not (await sam.do(line)).refused, line
    await sam.do("review --all approve --yes")
    await sam.has("I like jazz", "pending")
    await twin.has("I speak Welsh")
    for line in ("space work", "remember 我在东京的办公室工作", "mode strict"):
        await twin.do(line)
    await home.operator("discord:1").do("merge matrix:@sam:example.org --yes")
    return button(next(card for card in sam.cards if card.text == "I like jazz"), "Approve").token


async def write(folder):
    async with household(folder) as home:
        token = await live_a_little(home)
        expected = {"button": token, "answers": await answers(home)}
        await snapshot(home.app.db.engine, copy := home.scratch / FILE_NAME)
    stem = FORMATS / schema.REVISIONS[-1]
    stem.with_suffix(".db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    text = json.dumps(expected | {"rows": row_counts(copy)}, indent=1, ensure_ascii=False)
    stem.with_suffix(".json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    (scratch := Path(sys.argv[1])).mkdir()
    try:
        asyncio.run(write(scratch))
    finally:
        shutil.rmtree(scratch)
