import io
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from bot import backups
from skills.core.errors import Refusal
from store import integrity, schema
from store.database import FILE_NAME, Database
from store.errors import DiskFull
from tests.support.chatgpt import chat
from tests.support.household import DEFAULTS, household

NEXT = """import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"


def upgrade():
    with op.batch_alter_table("memories", recreate="always") as memories:
        memories.add_column(sa.Column("extra", sa.Text))
    {then}
"""


async def holdings(member):
    return [(await member.do(line)).data for line in ("memories", "conversations", "search swim", "board", "whoami")]


@pytest.fixture
async def backup(home, sam, tmp_path):
    await sam.imports(chat("a", "I live in Leeds. Where can I swim?"))
    await sam.has("I keep bees", "pending")
    await backups.write(home.app.db, home.data, tmp_path / "backup.tar.gz")
    return tmp_path / "backup.tar.gz"


@pytest.mark.both_engines
async def test_a_backup_of_the_running_bot_restores_into_an_empty_folder(home, sam, tmp_path, monkeypatch):
    await sam.imports(chat("a", "I live in Leeds. Where can I swim?"))
    await sam.has("I keep bees", "pending")
    profile = (await sam.context()).profile
    (home.app.folder(profile, "chatgpt-shares") / "share.md").write_text("# A share")
    (home.app.folder(profile, "uploads") / "raw").write_text("with its secrets")
    (home.data / "hearthkeep.toml").write_text('workers = 2\ndatabase_url = "postgresql://old/gone"')
    (home.data / "matrix").mkdir()
    with closing(sqlite3.connect(home.data / "matrix" / "keys.db")) as keys:
        keys.executescript("PRAGMA journal_mode = WAL; CREATE TABLE k (v); INSERT INTO k VALUES ('only in the log')")
        await backups.write(home.app.db, home.data, tmp_path / "backup.tar.gz")

    (data := tmp_path / "new" / "data").mkdir(parents=True)
    assert await backups.restore(tmp_path / "backup.tar.gz", data, None) == 1
    assert (data / "profiles" / profile.name / "chatgpt-shares" / "share.md").read_text() == "# A share"
    assert not (data / "profiles" / profile.name / "uploads").exists()
    assert (data / "hearthkeep.toml").read_text().strip() == "workers = 2"
    with closing(sqlite3.connect(data / "matrix" / "keys.db")) as keys:
        assert keys.execute("SELECT v FROM k").fetchall() == [("only in the log",)]
    monkeypatch.delitem(DEFAULTS, "database_url", raising=False)
    async with household(tmp_path / "new", home.app.platforms.values()) as restored:
        again = restored.member("sam")
        assert (await holdings(again))[:2] == (await holdings(sam))[:2]
        assert (await again.do("search swim")).data[0]["conversation"] == "a"
        assert (await again.press(sam.cards[-1], "Approve")).text.startswith("Kept")


async def test_restoring_overwrites_nothing(home, backup):
    with pytest.raises(Refusal, match="not empty"):
        await backups.restore(backup, home.data, None)


@pytest.mark.parametrize("damage", ["cut", "flipped", "text", "escaping"])
async def test_a_bad_backup_is_refused_and_leaves_the_folder_empty(backup, tmp_path, damage):
    raw = bytearray(backup.read_bytes())
    raw[-6] ^= 1
    backup.write_bytes({"cut": raw[: len(raw) // 2], "flipped": raw}.get(damage, b"hello"))
    if damage == "escaping":
        with tarfile.open(backup, "w:gz") as archive:
            archive.addfile(tarfile.TarInfo("profiles/../../../escaped"), io.BytesIO())
    (data := tmp_path / "new").mkdir()
    with pytest.raises(Refusal, match="cannot restore"):
        await backups.restore(backup, data, None)
    assert list(data.iterdir()) == [] and not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("then", ["pass", "raise RuntimeError"])
async def test_a_backup_precedes_a_migration_which_keeps_all_or_changes_nothing(tmp_path, monkeypatch, then):
    async with household(tmp_path) as home:
        await home.member("sam").has("I keep bees")
    last, migrations = schema.REVISIONS[-1], shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (migrations / "versions" / "9000_next.py").write_text(NEXT.format(last=last, then=then))
    monkeypatch.setattr(schema, "MIGRATIONS", migrations)
    monkeypatch.setattr(schema, "REVISIONS", [*schema.REVISIONS, "9000"])
    if then == "pass":
        await (await Database.open(home.data)).close()
    else:
        with pytest.raises(RuntimeError):
            await Database.open(home.data)
    (saved,) = (home.data / "backups").iterdir()
    for path, version in ((saved, last), (home.data / FILE_NAME, "9000" if then == "pass" else last)):
        with closing(sqlite3.connect(path)) as raw:
            assert raw.execute("SELECT * FROM alembic_version").fetchall() == [(version,)]
            assert raw.execute("SELECT text FROM memories JOIN evidence ON memory_id = memories.id").fetchall()


def test_a_damaged_database_is_not_backed_up_as_if_it_were_sound(cli, tmp_path):
    cli("join")
    with closing(sqlite3.connect(cli.data / FILE_NAME)) as raw:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'messages'"
        page, size = raw.execute(query).fetchone()
    with (cli.data / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\7" * size)
    done = cli.attempt("backup", tmp_path / "safe")
    assert done.returncode == 1 and "damaged" in done.stderr and "Traceback" not in done.stderr
    assert list((tmp_path / "safe").iterdir()) == []


async def test_a_database_that_cannot_be_opened_is_neither_restored_nor_overwritten(backup, tmp_path):
    (data := tmp_path / "new").mkdir()
    with closing(sqlite3.connect(tmp_path / "other.db")) as raw:
        raw.execute("CREATE TABLE memories (of_another_program)")
    with pytest.raises(Refusal, match="That backup is damaged"):
        await backups.restore(tmp_path / "other.db", data, None)
    (data / FILE_NAME).write_text("no database" * 100)
    with pytest.raises(Refusal, match="Move it aside"):
        await backups.restore(backup, data, None)


async def test_a_full_disk_is_not_taken_for_a_damaged_backup(backup, tmp_path, monkeypatch):
    async def fill(connection):
        await connection.exec_driver_sql("PRAGMA query_only = 0")
        await connection.exec_driver_sql("PRAGMA max_page_count = 1")
        await connection.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(9000000)")

    monkeypatch.setattr(integrity, "problems", fill)
    with pytest.raises(DiskFull):
        await backups.restore(backup, tmp_path, None)


def test_backup_and_restore_on_the_command_line(cli, tmp_path):
    cli("join")
    cli("task", "add", "Call the vet")
    saved = cli("backup", profile=None)["path"]
    assert cli.attempt("backup", saved).returncode == 1
    cli.env["HEARTHKEEP_DATA"] = str(tmp_path / "elsewhere")
    assert cli("profiles", profile=None) == []
    assert saved in cli.attempt("restore", tmp_path / "data" / "backups").stderr
    assert cli("restore", saved, profile=None) == {"profiles": 1, "forgotten_from": [str(cli.data / FILE_NAME)]}
    assert cli("board")["to do"][0]["title"] == "Call the vet"
