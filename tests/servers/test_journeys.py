"""The journey for each server that can be had in a few seconds, and our requests beside the vendors' own."""

import asyncio
import os
import subprocess

import pytest

from adapters.agents import servers
from skills.core.ports.memory_servers import Fact, Target
from store.records import Kind
from tests.servers import standins
from tests.servers.journey import journey
from tests.support.peers import installed

HOLOGRAPHIC = """
import sys
from plugins.memory.holographic.retrieval import FactRetriever
from plugins.memory.holographic.store import MemoryStore
store = MemoryStore()
for line in sys.stdin:
    action, words = line.strip().split(" ", 1)
    print(store.add_fact(words) if action == "add" else FactRetriever(store).search(words), flush=True)
"""
HONCHO = """
import sys
from honcho import Honcho
client = Honcho(base_url=sys.argv[1], workspace_id="home", api_key="key")
conclusions = client.peer("sam").conclusions
(made,) = conclusions.create([{"content": "I like tea"}])
assert [each.content for each in client.conclusions.get_many([made.id])] == ["I like tea"]
assert [each.id for each in client.conclusions.list(filters={"observed_id": "sam"}, size=100)] == [made.id]
conclusions.delete(made.id)
"""
SUPERMEMORY = """
import sys
from supermemory import Supermemory
from supermemory.types import DocumentRef, ListResponse
client = Supermemory(base_url=sys.argv[1], api_key="key")
marks = {"id": "tea", "metadata": {"hearthkeep": "preference"}, "date": "2026-03-01T00:00:00+00:00"}
DocumentRef.model_validate(client.add("home", content="The user says: I like tea", **marks).dict())
client.documents.get("home", "tea")
assert ListResponse.model_validate(client.list("home", "memories", page=1, limit=100).dict()).memories[0].is_latest
client.documents.delete("home", ids=["tea"])
"""


@pytest.mark.parametrize("kind", ["Honcho", "Supermemory", "Mem0", "Hindsight", "OpenViking"])
async def test_with_a_stand_in(home, small_pages, kind):
    async with getattr(standins, kind)().running() as server:

        async def plant(namespace, words):
            uri = f"viking://user/{namespace}/memories/entities/{words}.md"
            server.put(namespace, words, key=uri if kind == "OpenViking" else None)

        await journey(home, kind.lower(), server.address, plant)


async def test_with_hermess_own_holographic_store(home, small_pages, tmp_path):
    env = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path / "hermes"), "HERMES_DISABLE_LAZY_INSTALLS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([installed("hermes") / "python", "-c", HOLOGRAPHIC], env=env, **pipes) as hermes:

        async def ask(line):
            print(line, file=hermes.stdin, flush=True)
            return await asyncio.to_thread(hermes.stdout.readline)

        assert await ask("search anything") == "[]\n"
        await journey(
            home,
            "holographic",
            tmp_path / "hermes",
            lambda _, words: ask(f"add {words}"),
            lambda _, query: ask(f"search {query}"),
        )
    assert b"quillon" not in (tmp_path / "hermes/memory_store.db").read_bytes().lower()


@pytest.mark.parametrize(
    ("kind", "namespace", "script"),
    [("Honcho", "home/sam", HONCHO), ("Supermemory", "home", SUPERMEMORY)],
    ids=["honcho", "supermemory"],
)
async def test_our_requests_are_the_ones_that_the_vendors_client_makes(kind, namespace, script):
    async with getattr(standins, kind)().running() as theirs, getattr(standins, kind)().running() as ours:
        theirs.key = ours.key = "key"
        command = [installed("sdks") / "python", "-c", script, theirs.address]
        done = await asyncio.to_thread(
            subprocess.run, command, capture_output=True, text=True, env={"PATH": os.defpath}
        )
        assert done.returncode == 0, done.stderr
        async with servers.open(Target(kind.lower(), ours.address, namespace, "key")) as remote:
            await remote.prepare()
            made = await remote.add(Fact("tea", "I like tea", Kind.PREFERENCE, 1772323200))
            assert await remote.has(made)
            assert [len(page.entries) async for page in remote.pages()] == [1]
            await remote.remove(made)
    assert [each for each in ours.requests if each not in theirs.requests] == []
    assert [each for each in theirs.requests if each not in ours.requests] == []
