import asyncio
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bot import health
from skills.core.jobs import enqueue
from store.database import FILE_NAME, Database
from store.errors import StoreError
from store.records import TaskStatus
from tests.support.chatgpt import chat
from tests.support.cli import ROOT
from tests.support.household import household
from tests.support.peers import free_port, installed
from tests.support.postgres import HOME, Server
from tests.support.waiting import until


async def test_one_command_moves_a_household(tmp_path, cli, postgres):
    async with household(tmp_path) as home:
        sam = home.member("sam")
        await sam.imports(chat("a", "I live in Leeds. Where can I swim?"), chat("b", "東京で泳げるプールを教えて"))
        await sam.has("I keep bees", "pending")
        gone = await sam.has("I play chess")
        await sam.do(f"forget {gone} --yes")
        before = [(await sam.do(line)).data for line in ("memories", "conversations", "board")]
    url = postgres.new_database()
    with pytest.raises(StoreError, match="move-to-postgres"):
        await Database.open(home.data, url)
    assert cli("move-to-postgres", url, profile=None)["rows"]["profiles"] == 1
    assert not (home.data / FILE_NAME).exists()
    assert cli("memories", profile="discord:sam") == before[0]

    async with household(tmp_path, home.app.platforms.values(), database_url=url) as moved:
        sam = moved.member("sam")
        assert [(await sam.do(line)).data for line in ("memories", "conversations", "board")] == before
        for query, key in (("swimming", "a"), ("somewhere to do lengths in a pool", "a"), ("プール", "b")):
            assert (await sam.do(f"search {query}")).data[0]["conversation"] == key
        assert (await sam.press(sam.cards[-1], "Approve")).text.startswith("Kept")
        assert await sam.has("I speak Welsh") > gone


async def test_a_database_that_cannot_be_used_is_explained_without_its_password(tmp_path, postgres):
    for url, words in (
        ("mysql://x/y", "postgresql://"),
        (f"postgresql://keeper:hunter2@127.0.0.1:{free_port()}/x", "Check the server"),
        (f"postgresql://keeper:hunter2@127.0.0.1:{postgres.port}/absent", "does not exist"),
    ):
        with pytest.raises(StoreError, match=words) as error:
            await Database.open(tmp_path, url)
        assert "hunter2" not in str(error.value)


@pytest.mark.both_engines
@pytest.mark.timeout(1200)
async def test_three_workers_finish_every_task_once_though_one_is_killed(home, cli, tmp_path):
    members = [home.member(name) for name in "abcd"]
    for member in members:
        chats = [chat(f"{n}", f"I live in Leeds. What is on in week {n}?") for n in range(120)]
        await member.imports(*chats, options="--no-distil")
    ids = {}
    for member in members:
        async with (await member.context()).write() as space_tx:
            ids[space_tx.space_id] = (await enqueue(space_tx, "distil", "distil", "Distil"))[0].id

    async def tasks():
        async with home.app.db.read() as tx:
            return [await tx.space(space_id).tasks.get(task_id) for space_id, task_id in ids.items()]

    async def finished():
        return all(task.status == TaskStatus.DONE for task in await tasks())

    def start(command):
        with log.open("a") as file:
            return subprocess.Popen(command, env=cli.env, stderr=file)

    cli.env |= {"HEARTHKEEP_WORKERS": "1", "HEARTHKEEP_DATABASE_URL": home.bot.settings.url or ""}
    health.mark_folder(home.data, home.app.db.key)
    log = tmp_path / "workers.log"
    workers = [victim := start(cli.dying("tally", "worker"))]
    try:
        await until(lambda: victim.poll() is not None, 300)
        (midway,) = [task for task in await tasks() if task.status == TaskStatus.RUNNING]
        assert 0 < midway.state["tally"]["distilled"] < 120
        workers += [start(cli.command("worker")) for _ in range(2)]
        await until(finished, 600)  # A busy machine takes a minute or more.
        # One may have done it all while the other was still starting, and could not yet stop cleanly.
        await until(lambda: log.read_text().count("Waiting for tasks") == 3)
    finally:
        for worker in workers:
            worker.send_signal(signal.SIGTERM)
        codes = [await asyncio.to_thread(worker.wait) for worker in workers]
    assert codes == [-signal.SIGKILL, 0, 0], log.read_text()
    assert [task.state["tally"]["distilled"] for task in await tasks()] == [120] * 4
    kept = [[(memory.text, len(memory.evidence)) for memory in await member.memories()] for member in members]
    assert kept[0] and all(each == kept[0] for each in kept)


def test_a_worker_without_the_households_folder_says_so(cli, postgres):
    cli.env["HEARTHKEEP_DATABASE_URL"] = postgres.new_database()
    done = cli.attempt("worker")
    assert done.returncode == 1 and "mount its folder" in done.stderr


async def test_the_tests_server_does_not_outlive_a_run_that_is_killed():
    installed("postgres", HOME)
    script = "from tests.support.postgres import running\nwith running() as it: input(f'{it.port} {it.folder}\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as run:
        port, folder = run.stdout.readline().strip().split(maxsplit=1)
        server = Server(port, Path(folder))
        assert server.sql("SELECT 1").returncode == 0
        run.kill()
    await until(lambda: not server.folder.exists())
    assert server.sql("SELECT 1").returncode
