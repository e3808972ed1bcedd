import asyncio

import pytest

from skills.core.chat import Parameter, Usage
from skills.core.replies import Reply
from tests.discord.simulator import simulated

USAGES = (
    Usage(
        "recall",
        "Find memories. " * 20,
        (
            Parameter("limit", "How many.", "integer", False, False),
            Parameter("query", "What to look for.", "text", True, True),
            Parameter("dry_run", "", "flag", False, False),
            Parameter("kind", "Of one kind.", "text", False, False, choices=("project", "career")),
        ),
    ),
    Usage("import", "Read an export.", (Parameter("paths", "The file.", "file", True, True, many=True),)),
    Usage("task", "List tasks.", ()),
    Usage("task add", "Add a task.", (Parameter("title", "Its title.", "text", True, True),)),
    Usage("help", "List the commands.", ()),
)


class Notes(dict):
    async def get(self, key):
        return super().get(key)

    async def put(self, key, value):
        self[key] = value


class FakeHost:
    """Records each call, and answers with `reply`."""

    def __init__(self):
        self.calls = []
        self.reply = Reply("Fine.")
        self.seconds = 0
        self.notes = Notes()

    def notebook(self, platform):
        return self.notes

    async def accounts(self, platform):
        return []

    async def answered(self, sent, reply, at):
        pass

    async def outdated(self, peer, at):
        return False

    def usages(self):
        return USAGES

    def __getattr__(self, method):
        async def answer(*arguments):
            self.calls.append((method, *arguments))
            await asyncio.sleep(self.seconds)
            return self.reply

        return answer

    @property
    def caller(self):
        return self.calls[-1][1]


@pytest.fixture
def host():
    return FakeHost()


@pytest.fixture
async def server(host):
    async with simulated() as server:
        await server.connect(host)
        yield server


@pytest.fixture
def ada(server):
    return server.person("ada")


@pytest.fixture
def ben(server):
    return server.person("ben")
