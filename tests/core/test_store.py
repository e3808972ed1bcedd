import random
import re
import sqlite3
import stat
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import create_engine
from sqlalchemy.exc import IntegrityError

from store import schema
from store.database import FILE_NAME, Database
from store.errors import StoreError
from store.records import Author, Conversation, Message, Status
from store.search.filters import Filters
from store.tables import metadata
from store.tables.base import PRIVATE


def definitions(connection):
    """Each table's and index's clauses, in no order."""
    rows = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    return {name: {part.strip() for part in re.split("[,\n]", sql)} for name, sql in rows if name != "alembic_version"}


def test_the_migrations_give_the_same_schema_as_the_tables():
    with create_engine("sqlite://").begin() as migrated, create_engine("sqlite://").begin() as created:
        command.upgrade(schema.alembic_config(migrated), "head")
        schema.create(created)
        assert definitions(migrated) == definitions(created)
        assert schema.revision(migrated) == schema.revision(created)


async def test_a_newer_schema_is_refused_untouched(tmp_path):
    await (await Database.open(tmp_path)).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match="newer"):
        await Database.open(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


async def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database " * 100)
    with pytest.raises(StoreError, match="damaged"):
        await Database.open(tmp_path)


async def test_a_damaged_table_is_named_as_such(tmp_path):
    await (await Database.open(tmp_path)).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as raw:
        query = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'profiles'"
        (start,) = raw.execute(query).fetchone()
    with (tmp_path / FILE_NAME).open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100)
    db = await Database.open(tmp_path)
    with pytest.raises(StoreError, match="damaged"):
        async with db.read() as tx:
            await tx.profiles.all()
    await db.close()


async def test_files_are_private(home, sam):
    await sam.has("I keep bees")
    for path in (home.data, *home.data.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_every_table_with_a_space_is_walled():
    assert {table.name for table in metadata.sorted_tables if "space_id" in table.c} == set(PRIVATE)


@pytest.mark.both_engines
async def test_the_database_refuses_a_reference_across_spaces(home, sam):
    alex = home.member("alex")
    mine, theirs = await sam.has("I keep bees"), await alex.memory(await alex.has("I play chess"))
    with pytest.raises(IntegrityError):
        async with (await sam.context()).write() as space_tx:
            await space_tx.memories.add_evidence(mine, theirs.evidence[0].message_id, 0, 5)


@pytest.mark.both_engines
async def test_one_persons_rows_do_not_change_anothers_scores(home, sam):
    async def scores():
        async with (await sam.context()).read() as space_tx:
            return await space_tx.conversations.index.search(["bees"], 5)

    for words in ("I keep bees", "I play chess", "I speak Welsh"):
        await sam.has(words)
    before = await scores()
    await home.member("alex").has("I fear bees")
    assert await scores() == before != {}


@pytest.mark.both_engines
async def test_a_filtered_keyword_search_gives_the_best_that_pass(sam):
    lengths = random.Random(0).sample(range(40), 40)
    said = [Message(str(n), (Author.PERSON, Author.ASSISTANT)[n % 2], "bees" + " hum" * n) for n in lengths]
    async with (await sam.context()).write() as space_tx:
        await space_tx.conversations.add([Conversation("chatgpt", "hive", "Hive", said)])
        best = await space_tx.finder.with_words(["bees"], 3, Filters(author=Author.ASSISTANT))
        assert {message.key for _, message in (await space_tx.conversations.messages(best)).values()} == {"1", "3", "5"}


@pytest.mark.both_engines
@pytest.mark.parametrize("seed", range(2))
async def test_random_commands_never_touch_or_show_anothers_memories(home, seed):
    chance = random.Random(seed)
    people = {name: home.member(name) for name in ("ann", "bob", "cy")}
    owners = {}
    for number in range(9):
        name = chance.choice(list(people))
        owners[await people[name].has(f"Marker {name}{name} {number}", chance.choice(["active", "pending"]))] = name
    for _ in range(40):
        name, target = chance.choice(list(people)), chance.choice(list(owners))
        line = chance.choice(
            ["approve {}", "reject {}", "undo {}", "why {}", "edit {} --kind career", "review", "memories"]
        )
        before = await people[owners[target]].memory(target)
        reply = await people[name].do(line.format(target))
        assert not any(other * 2 in repr(reply) for other in people if other != name)
        if owners[target] != name:
            assert await people[owners[target]].memory(target) == before
    for name, member in people.items():
        assert {memory.id for memory in await member.memories(*Status)} == {i for i in owners if owners[i] == name}
