import asyncio
import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.household import household
from tests.support.peers import free_port, installed


class Hermes:
    """A Hermes home, and the real Hermes to look at it."""

    def __init__(self, folder):
        self.path = folder / ".hermes"
        self.path.mkdir(parents=True)
        self.config = self.path / "config.yaml"
        self.config.write_text("# Never install at run time.\nsecurity:\n  allow_lazy_installs: false\n")

    def __str__(self):
        return f'"{self.path}"'

    def run(self, function, *arguments):
        answer = self.path.parent / f"{function}.json"
        env = {"PATH": os.environ["PATH"], "HOME": str(self.path.parent), "HERMES_HOME": str(self.path)}
        done = subprocess.run(
            [installed("hermes") / "python", "-P", Path(__file__).with_name("in_hermes.py"), answer],
            input=json.dumps([function, *arguments]),
            env=env | {"HERMES_DISABLE_LAZY_INSTALLS": "1"},
            cwd=self.path.parent,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(answer.read_text())

    async def __call__(self, function, *arguments):
        return await asyncio.to_thread(self.run, function, *arguments)

    def file(self, name="USER.md"):
        return self.path / "memories" / name

    def entries(self, name="USER.md"):
        return list(filter(None, self.file(name).read_text().split("\n§\n")))

    def put(self, text, name="USER.md"):
        self.file(name).parent.mkdir(exist_ok=True)
        self.file(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def holds(self, words):
        files = [each for each in self.path.rglob("*") if each.is_file()]
        return any(words.lower().encode() in bytes(each).lower() + each.read_bytes().lower() for each in files)


@pytest.fixture
def hermes(tmp_path):
    return Hermes(tmp_path / "hermes user")


@pytest.fixture
async def operator(home, sam):
    """Sam, at the terminal."""
    await sam.context()
    return home.operator(sam.peer)


@pytest.fixture
async def served(tmp_path):
    """A household whose bot serves agents over HTTP."""
    async with household(tmp_path, mcp={"port": free_port()}) as opened:
        await opened.bot.do_chores()
        yield opened
