import asyncio
import json
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

from bot import doctor, health, process
from skills.core.errors import Refusal
from tests.support.peers import free_port
from tests.support.waiting import until


async def test_the_bot_is_healthy_runs_once_and_stops_cleanly(cli):
    assert cli.attempt("health").returncode == 1
    with subprocess.Popen(cli.command("run", "--headless"), env=cli.env, stderr=subprocess.PIPE, text=True) as bot:
        try:
            await until(lambda: not health.why_unhealthy(cli.data))
            assert cli("health", profile=None)["ok"]
            assert "Stop it first" in cli.attempt("run", "--headless").stderr
        finally:
            bot.send_signal(signal.SIGTERM)
        assert "Traceback" not in bot.stderr.read()
    assert bot.returncode == 0
    assert health.why_unhealthy(cli.data) == "The bot is not running."


async def test_a_platform_is_connected_again_until_its_settings_are_refused(home, faults, monkeypatch):
    endings = [RuntimeError(), None, Refusal("Its token is wrong.")]

    async def serve(host):
        if error := endings.pop(0):
            raise error

    monkeypatch.setattr(process, "FIRST_PAUSE", 0)
    monkeypatch.setattr(discord := home.app.platforms["discord"], "serve", serve)
    await home.bot._connect(discord)
    assert home.bot.refused == {"discord": "Its token is wrong."}
    assert isinstance(faults.pop(), RuntimeError)


async def test_a_stop_waits_for_the_platform_that_closes_last(home, monkeypatch):
    connected, closed = asyncio.Event(), []

    async def serve(host):
        connected.set()
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.3)
            closed.append("matrix")

    monkeypatch.setattr(home.app.platforms["matrix"], "serve", serve)
    serving = asyncio.create_task(home.bot.serve())
    await connected.wait()
    serving.cancel()
    await asyncio.wait([serving])
    assert closed == ["matrix"]


async def test_a_platform_that_fails_to_close_is_not_connected_again(home, faults, monkeypatch):
    connected = asyncio.Event()

    async def serve(host):
        if faults:
            raise Refusal("It was connected again.")
        connected.set()
        try:
            await asyncio.Event().wait()
        finally:
            raise OSError

    monkeypatch.setattr(process, "FIRST_PAUSE", 0)
    monkeypatch.setattr(home.app.platforms["matrix"], "serve", serve)
    serving = asyncio.create_task(home.bot.serve())
    await connected.wait()
    serving.cancel()
    await asyncio.wait([serving])
    assert isinstance(faults.pop(), OSError) and not home.bot.refused


def test_setup_skips_what_is_not_wanted_and_saves_the_rest(cli):
    address = f"http://127.0.0.1:{free_port()}"
    done = cli.attempt("setup", "--json", typed=f"y\n\nn\n{address}\n")
    assert json.loads(done.stdout) == {"saved": ["web"]}, done.stderr
    assert "Reset Token" in done.stderr and address in (cli.data / "hearthkeep.toml").read_text()


def test_damaged_notes_of_an_earlier_run_do_not_stop_the_next(tmp_path):
    (tmp_path / "run").mkdir()
    for name in ("pulse.json", "starts.json"):
        (tmp_path / "run" / name).write_text('{"at": "noon"}')
    assert health.why_unhealthy(tmp_path) == "The bot is not running." and health.note_start(tmp_path) == 0


def test_a_stuck_bot_and_a_refused_platform_are_unhealthy(tmp_path, monkeypatch):
    health.pulse(tmp_path, {"discord": "Its token is wrong."})
    assert health.why_unhealthy(tmp_path) == "Discord is off: Its token is wrong."
    health.pulse(tmp_path, {})
    later = time.time() + 200
    monkeypatch.setattr(time, "time", lambda: later)
    assert "has not reached its database" in health.why_unhealthy(tmp_path)


def test_crashes_make_it_wait_longer_until_a_clean_stop(tmp_path):
    assert [health.note_start(tmp_path) for _ in range(12)] == [0, 0, 0, 5, 10, 20, 40, 80, 160, 320, 600, 600]
    health.note_clean_stop(tmp_path)
    assert health.note_start(tmp_path) == 0


async def test_doctor_names_each_failure_with_its_fix(home, sam, tmp_path):
    await sam.has("I keep bees")
    home.data.chmod(0o755)
    with closing(sqlite3.connect(home.data / "hearthkeep.db")) as raw, raw:
        raw.execute("DELETE FROM messages")
    broken = {
        "embedder": str(tmp_path),
        "shares": home.bot.settings.shares.model_copy(update={"browser": tmp_path / "x"}),
    }
    findings = await doctor.examine(home.bot.settings.model_copy(update=broken), None)
    assert {each.subject for each in findings if not each.ok} == {"File modes", "Database", "Embedder", "Share links"}
    assert all(each.fix for each in findings if not each.ok)
    (profile,) = [each for each in findings if each.subject.startswith("Profile")]
    assert "discord:sam" in profile.detail and "no model, agent or server" in profile.detail
    assert "bees" not in repr(findings)


def test_doctor_passes_on_an_empty_folder_and_fails_on_a_ruined_database(cli):
    assert cli("doctor", profile=None)["ok"]
    (cli.data / "hearthkeep.db").write_text("ruined " * 100)
    done = cli.attempt("doctor", "--json")
    (failure,) = [each for each in json.loads(done.stdout)["findings"] if not each["ok"]]
    assert done.returncode == 1 and failure["fix"] == doctor.RESTORE
