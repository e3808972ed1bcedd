"""The real command, in processes of its own."""

import asyncio
import ipaddress
import json
import logging
import os
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing
from functools import partial

import pytest

from skills.core.errors import Blocked, log_fault
from skills.ingest.background import in_process
from tests.support.chatgpt import chat
from tests.support.shared import shared


def conversations_in(data):
    with closing(sqlite3.connect(f"file:{data}/hearthkeep.db?mode=ro", uri=True)) as database:
        return database.execute("SELECT count(*) FROM conversations").fetchone()[0]


def test_an_import_resumes_after_kill_9_and_its_report_adds_up(cli, tmp_path):
    chats = [chat(f"c{n}", f"Note {n}. " + "More words. " * 100) if n % 10 else chat(f"c{n}") for n in range(1500)]
    (path := tmp_path / "conversations.json").write_text(json.dumps(chats))
    words = ("import", path, "--no-distil", "--report", tmp_path / "report.json")
    # This ends only when the reader's process, which shares the pipe, has ended too.
    first = subprocess.run(cli.dying("position", *words, "--profile", "sam"), env=cli.env, capture_output=True)
    assert first.returncode == -signal.SIGKILL and b"Traceback" not in first.stderr, first.stderr
    assert 0 < conversations_in(cli.data) < 1350

    counts = cli(*words)["conversations"]
    assert counts == {"found": 1500, "imported": 1350, "unchanged": 0, "empty": 150, "opted_out": 0, "failed": 0}
    lines = json.loads((tmp_path / "report.json").read_text())["each"]
    assert [each["conversation"] for each in lines] == [each["id"] for each in chats]
    assert conversations_in(cli.data) == 1350


def test_the_samples_give_their_counts(cli):
    root = shared("samples/exports")
    paths = [each for each in sorted(root.glob("*/*")) if each.name != "agent-sessions"]
    counts = cli("import", *paths, "--no-distil")["conversations"]
    assert (counts["found"], counts["imported"], counts["empty"]) == (100, 16, 84)
    listed = cli("conversations", "--limit", "0")
    typed = Counter(each["source"] for each in listed for message in each["messages"] if message["author"] == "person")
    assert typed == {"chatgpt": 18, "claude": 7, "grok": 5, "claude-code": 10, "codex": 3, "gemini": 9}


def test_a_refusal_from_the_readers_process_has_no_traceback(cli, tmp_path):
    (path := tmp_path / "other.json").write_text(json.dumps([{"n": n} for n in range(50_000)]))
    done = cli.attempt("import", path, "--profile", "sam")
    assert done.returncode == 1
    assert "not laid out as any export" in done.stderr
    assert "Traceback" not in done.stderr


async def test_a_reader_that_dies_blocks_the_task():
    with pytest.raises(Blocked, match="reader was stopped"):
        await anext(in_process(partial(os._exit, 1)))


async def test_a_fault_in_the_reader_is_logged_with_its_place_and_without_its_words(caplog, capfd, faults):
    work = partial(ipaddress.ip_address, "Otley")
    with pytest.raises(ValueError, match="Otley") as caught:
        await anext(in_process(work))
    log_fault(logging.getLogger(__name__), "a test", caught.value)
    faults.clear()
    assert "in ip_address" in caplog.text
    assert "ValueError" in caplog.text
    assert "Otley" not in caplog.text + capfd.readouterr().err


async def test_a_reader_can_be_cancelled_while_it_is_silent():
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.5):
            await anext(in_process(partial(time.sleep, 1000)))


async def test_the_reader_can_stand_back_for_people():
    (niceness,) = [each async for each in in_process(partial(map, os.nice, [0]), stand_back=True)]
    assert niceness >= 10
