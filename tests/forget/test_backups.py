"""Forgetting and backups, and a disk that is full."""

import resource
import shutil
import subprocess
import sys

import pytest

from bot import backups, upkeep_commands
from bot.programs import Launch
from bot.settings import Settings
from skills.core import scratch
from skills.core.errors import Refusal
from store.database import FILE_NAME
from tests.forget.conftest import stored, talk
from tests.support.household import DEFAULTS, household

KILLED = """
import os, signal
from bot import backups
from bot.main import main

backups._pack = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


async def restore(backup, folder, **options):
    launch = Launch(Settings(data=folder / "data"), None, None, sys.stdout)
    return await upkeep_commands.restore(launch, upkeep_commands.Restore(backup=backup, **options))


async def test_the_copy_of_a_killed_backup_goes_wherever_it_lies(home, sam, illness, cli, tmp_path):
    line = [sys.executable, "-c", KILLED, "backup", tmp_path / "safe"]
    assert subprocess.run(line, env=cli.env, capture_output=True).returncode == -9
    (left,) = (tmp_path / "safe").iterdir()
    shutil.copytree(left, home.data / "backups" / ".backup-unlinked")

    report = await sam.do(f"forget {illness[0]} --yes")

    assert report.data["confirmed"] and "interrupted backup" in report.text
    assert not left.exists() and not home.holds("zorblax") and not list(home.data.glob(".*"))


def test_a_backup_that_is_being_written_is_left_alone(tmp_path):
    with scratch.working_folder(tmp_path, tmp_path, scratch.BACKUP) as folder:
        (folder / FILE_NAME).touch()
        assert scratch.clear_abandoned(tmp_path) == (0, 0) and (folder / FILE_NAME).exists()


@pytest.fixture
async def backup(home, sam, illness, tmp_path):
    """One from before a memory, a conversation and a task were forgotten, and a profile was erased."""
    kim = home.member("kim")
    await talk(kim, "k", "Kim's", "I row with Wumpuses.")
    await talk(sam, "c2", "Pets", "Quillfeather?", "Yes.")
    await sam.do("task add Ring Jabberwock")
    await sam.do(f"share-memory {illness[0]}")
    (tmp_path / "safe").mkdir()
    await backups.write(home.app.db, home.data, path := tmp_path / "safe" / "first.tar.gz")
    for what in (illness[0], "--conversation c2", "--topic jabberwock"):
        await sam.do(f"forget {what} --yes")
    await kim.do("erase-me --yes")
    return path


@pytest.mark.parametrize("source", ["its folder", "a later backup", "named"])
async def test_a_restore_forgets_again(home, sam, backup, tmp_path, source):
    expected, named = await stored(sam, "c1"), None
    if source != "its folder":
        later = backup.with_name("later.tar.gz") if source == "a later backup" else (named := tmp_path / "x.tar.gz")
        await backups.write(home.app.db, home.data, later)
        (home.data / FILE_NAME).unlink()

    report = await restore(backup, tmp_path / "new", forgotten_from=named and str(named))

    assert report.data["profiles"] == 1 and "stays forgotten" in report.text
    files = b"".join(each.read_bytes() for each in (tmp_path / "new").rglob("*") if each.is_file()).lower()
    assert not [word for word in (b"zorblax", b"quillfeather", b"jabberwock", b"wumpus") if word in files]
    async with household(tmp_path / "new") as restored:
        assert await stored(restored.member("sam"), "c1") == expected
        assert [each.text for each in await restored.member("sam").memories()] == ["I live in Leeds"]


async def test_a_restore_keeps_the_errands_that_forgetting_kept(home, sam, tmp_path):
    for key, errand in (("a", "how do I descale a kettle?"), ("b", "where can I hire a blue van?")):
        said = f"I keep a zorblax{key}, {errand}"
        await talk(sam, key, "Chat", said, facts=[(f"Keeps a zorblax{key}", said)])
    await backups.write(home.app.db, home.data, path := tmp_path / "first.tar.gz")
    await sam.do("forget 1 2 --yes")
    assert (await sam.do('forget --topic "van hire" --yes')).data["passages"] == 1

    await restore(path, tmp_path / "new")

    async with household(tmp_path / "new") as restored:
        left = [(await stored(restored.member("sam"), key))[1] for key in "ab"]
        assert left == ["[forgotten] how do I descale a kettle?", "[forgotten]"] and not restored.holds("zorblax")


@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
async def test_the_newer_database_may_be_postgresql(backup, tmp_path, monkeypatch, engine):
    url = DEFAULTS["database_url"]
    monkeypatch.delitem(DEFAULTS, "database_url")
    report = await restore(backup, tmp_path / "new", forgotten_from=url)
    assert url not in report.text and b"zorblax" not in (tmp_path / "new" / "data" / FILE_NAME).read_bytes()


async def test_a_restore_says_when_it_cannot_and_may_be_told_not_to(home, backup, tmp_path):
    assert "is back" in (await restore(backup, tmp_path / "whole", as_it_was=True)).text
    assert b"zorblax" in (tmp_path / "whole" / "data" / FILE_NAME).read_bytes()
    (home.data / FILE_NAME).unlink()
    async with household(tmp_path / "strangers"):
        pass
    for wrong, why in (("strangers/data", "another household"), ("nowhere", "cannot read")):
        with pytest.raises(Refusal, match=why):
            await restore(backup, tmp_path / "new", forgotten_from=str(tmp_path / wrong))
    (aside := tmp_path / "new" / "data" / f"{FILE_NAME}.damaged").write_text("no database")

    report = await restore(backup, tmp_path / "new")

    assert "is back" in report.text and "--forgotten-from" in report.text and f"could not read {aside}" in report.text
    assert aside.exists()


async def test_a_restore_does_not_take_a_newcomer_for_an_erased_profile_of_the_same_id(home, sam, illness, tmp_path):
    await backups.write(home.app.db, home.data, first := tmp_path / "first.tar.gz")
    await talk(kim := home.member("kim"), "k", "Kim's", "I row.")
    await kim.do("erase-me --yes")
    await restore(first, tmp_path / "second")
    async with household(tmp_path / "second") as second:
        await talk(second.member("lee"), "l", "Lee's", "I ski.")
        await backups.write(second.app.db, second.data, later := tmp_path / "later.tar.gz")

    report = await restore(later, tmp_path / "third", forgotten_from=str(home.data))

    assert report.data["profiles"] == 2


def test_a_disk_without_room_is_not_called_a_damaged_database(cli):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    cli("join")
    line = cli.command("board", "--profile", "sam")
    done = subprocess.run(line, env=cli.env, capture_output=True, text=True, preexec_fn=no_room)
    assert done.returncode == 1 and "disk is full" in done.stderr and "backup" not in done.stderr
