"""The journey against real servers on loopback, with telemetry off and a stand-in for their models.

It is slow, so it is run by hand: tests/servers/install.sh, then tests/run tests/servers/real_servers.py.
"""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.servers.journey import journey
from tests.servers.standins import Models
from tests.support import postgres
from tests.support.peers import PEERS, free_port

pytestmark = [pytest.mark.timeout(900), pytest.mark.usefixtures("small_pages")]
QUIET = {
    "MEM0_TELEMETRY": "False",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


@pytest.fixture
async def models():
    async with Models().running() as standin:
        yield standin.address


@asynccontextmanager
async def started(folder, port, *command, **env):
    env = QUIET | {"HOME": str(folder), "PATH": os.environ["PATH"]} | env
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=log, stderr=log)
    try:
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
            deadline = time.monotonic() + 600
            while True:
                with suppress(httpx.TransportError):
                    await client.get("/health")
                    break
                assert process.poll() is None and time.monotonic() < deadline, (folder / "server.log").read_text()[
                    -3000:
                ]
                await asyncio.sleep(0.5)
            yield client
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(process.wait, 20)
        process.kill()
        process.wait()


async def post(client, path, body, **headers):
    answer = await client.post(path, json=body, headers=headers)
    assert answer.is_success, answer.text
    return answer.text


async def test_hindsight(home, tmp_path, models):
    with postgres.running() as database:
        settings = {
            "DATABASE_URL": database.new_database(),
            "HOST": "127.0.0.1",
            "PORT": str(port := free_port()),
            "LLM_PROVIDER": "openai",
            "LLM_BASE_URL": f"{models}/v1",
            "LLM_API_KEY": "none",
            "LLM_MODEL": "stand-in",
            "EMBEDDINGS_PROVIDER": "openai",
            "EMBEDDINGS_OPENAI_BASE_URL": f"{models}/v1",
            "EMBEDDINGS_OPENAI_API_KEY": "none",
            "EMBEDDINGS_OPENAI_MODEL": "stand-in",
            "RERANKER_PROVIDER": "rrf",
        }
        env = {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        async with started(tmp_path, port, PEERS / "hindsight/bin/hindsight-api", **env) as client:

            async def plant(bank, words):
                # Through our strategy, as the stand-in model extracts nothing.
                await post(
                    client,
                    f"/v1/default/banks/{bank}/memories",
                    {"items": [{"content": words, "strategy": "hearthkeep"}]},
                )

            async def recalls(bank, query):
                return await post(client, f"/v1/default/banks/{bank}/memories/recall", {"query": query})

            await journey(home, "hindsight", client.base_url, plant, recalls)


async def test_openviking(home, tmp_path, models):
    model = {"provider": "openai", "api_base": f"{models}/v1", "api_key": "none", "model": "stand-in"}
    settings = {
        "server": {"host": "127.0.0.1", "port": (port := free_port())},
        "storage": {"workspace": str(tmp_path / "viking")},
        "embedding": {"dense": model | {"dimension": Models.SIZE, "input": "text"}},
        "vlm": model,
    }
    (tmp_path / "ov.conf").write_text(json.dumps(settings))
    server = (PEERS / "openviking/bin/openviking-server", "--config", tmp_path / "ov.conf")
    async with started(tmp_path, port, *server) as client:

        async def plant(user, words):
            uri = f"viking://user/{user}/memories/preferences/agent/{secrets.token_hex(3)}.md"
            body = {"uri": uri, "content": words, "mode": "create"}
            await post(client, "/api/v1/content/write", body, **{"X-OpenViking-User": user})

        async def recalls(user, query):
            await post(client, "/api/v1/system/wait", {})
            return await post(client, "/api/v1/search/find", {"query": query}, **{"X-OpenViking-User": user})

        await journey(home, "openviking", client.base_url, plant, recalls)


async def test_mem0s_library(home, tmp_path, models):
    front = (
        PEERS / "mem0/bin/python",
        Path(__file__).with_name("mem0_front.py"),
        port := free_port(),
        models,
        tmp_path,
    )
    async with started(tmp_path, port, *front) as client:

        async def plant(user, words):
            await post(
                client, "/memories", {"messages": [{"role": "user", "content": words}], "user_id": user, "infer": False}
            )

        async def recalls(user, query):
            return await post(client, "/search", {"query": query, "filters": {"user_id": user}})

        await journey(home, "mem0", client.base_url, plant, recalls)


async def test_ladybugs_library(home, tmp_path, monkeypatch):
    """Without the extensions and the embedding model, which it would download."""
    (packages,) = (PEERS / "ladybug").glob("lib/*/site-packages")
    monkeypatch.setattr("sys.path", [*sys.path, str(packages)])
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)
    import ladybug
    from lbmemory import LadybugMemory

    execute = ladybug.Connection.execute

    def offline(connection, query, *more, **named):
        return None if "INSTALL" in query else execute(connection, query, *more, **named)

    monkeypatch.setattr(ladybug.Connection, "execute", offline)
    monkeypatch.setattr(LadybugMemory, "_get_embedding", lambda self, words: [0.1] * 384)

    async def plant(namespace, words):
        store = LadybugMemory(str(tmp_path / "sam.lbdb"), enable_entity_extraction=False)
        store.link(str(store.store(words).id), str(store.recall(limit=100)[-1].id))
        store.conn.close()
        store.db.close()

    await journey(home, "ladybug", tmp_path / "sam.lbdb", plant)
