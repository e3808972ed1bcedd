"""Intake against a bare baseline, and how fast buttons answer meanwhile.

python -m tests.benchmarks.intake EXPORT.zip [LARGER.zip]

Both are sharded ChatGPT exports. The larger one is also imported as one single JSON file.
"""

import asyncio
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path


def baseline(export, folder):
    """Unzip, parse and index, checking nothing."""
    with closing(sqlite3.connect(Path(folder, "baseline.db"))) as database, zipfile.ZipFile(export) as archive:
        began = time.perf_counter()
        database.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize='porter unicode61')")
        for shard in archive.infolist():
            for chat in json.loads(archive.read(shard)):
                messages = filter(None, (node["message"] for node in chat["mapping"].values()))
                rows = [(part,) for message in messages for part in message["content"].get("parts", ())]
                database.executemany("INSERT INTO said VALUES (?)", rows)
        database.commit()
        print(time.perf_counter() - began)


def intake(export):
    """Seconds, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "bot", "import", str(export), "--no-distil", "--profile", "benchmark"]
        began = time.perf_counter()
        child = subprocess.Popen(
            command, env=os.environ | {"HEARTHKEEP_DATA": data}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return time.perf_counter() - began, round(usage.ru_maxrss / 1024)


def joined(export, path):
    with zipfile.ZipFile(export) as archive, path.open("wb") as file:
        for number, shard in enumerate(archive.infolist()):
            file.write((b"," if number else b"[") + archive.read(shard).strip()[1:-1])
        file.write(b"]")
    return path


async def presses(export, folder):
    """One member approves and undoes a memory, over and over, while another's export is read."""
    from tests.support.household import household

    async with household(folder) as home:
        sam, ben = home.member("sam"), home.member("ben")
        await ben.has("I keep bees", status="pending")
        card = ben.cards[0]

        async def press():
            nonlocal card
            due = time.perf_counter() + 0.25  # Timed from when it was due, so that a held-up loop counts.
            await asyncio.sleep(0.25)
            card = await ben.press(card, "Undo" if card.buttons[0].label != "Approve" else "Approve", drain=False)
            return time.perf_counter() - due

        idle, waits = [await press() for _ in range(40)], []
        serving = [asyncio.create_task(home.bot.worker.serve())]
        started, ctx = await sam.do("import --no-distil", export, drain=False), await sam.context()
        while True:
            waits.append(await press())
            async with ctx.read() as space_tx:
                if (status := (await space_tx.tasks.get(started.task)).status) not in ("to do", "running"):
                    break
        for each in serving:
            each.cancel()
    assert status == "done"
    slow = [round(1000 * statistics.quantiles(each, n=20)[-1]) for each in (idle, waits)]
    return {"presses": len(waits), "idle_press_p95_ms": slow[0], "press_p95_ms": slow[1]}


def main(export, larger=None):
    with tempfile.TemporaryDirectory() as folder:
        # In a child, because a later child's peak memory would start from this process's.
        call = "import sys; from tests.benchmarks.intake import baseline; baseline(*sys.argv[1:])"
        floor = float(subprocess.check_output([sys.executable, "-c", call, export, folder]))
        seconds, megabytes = intake(export)
        result = {"baseline_s": round(floor, 1), "times_baseline": round(seconds / floor, 2), "mb": megabytes}
        for name in ("larger", "single_file") if larger else ():
            longer, megabytes = intake(larger if name == "larger" else joined(larger, Path(folder, "one.json")))
            result |= {f"{name}_times_as_long": round(longer / seconds, 1), f"{name}_mb": megabytes}
        print(json.dumps(result | asyncio.run(presses(export, Path(folder)))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
