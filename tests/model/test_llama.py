"""Both protocols against a real llama.cpp server, whose tiny model is a good trial of the evidence check."""

import subprocess
import time

import httpx
import pytest

from adapters.models.chat import HttpChatModels
from skills.core.errors import Blocked
from skills.core.ports.chat_models import Request
from skills.core.ports.endpoint import Endpoint
from skills.distil.model.examine import examine
from skills.memory.evidence import bears_on
from store.records import Author
from tests.support.chatgpt import chat
from tests.support.peers import PEERS, free_port, installed, missing

KEY = "made-up-key-123"
both = pytest.mark.parametrize("api", ["openai", "anthropic"])
pytestmark = pytest.mark.xdist_group("llama")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program, model = installed("llama") / "llama-server", PEERS / "smollm2.gguf"
    if not model.exists():
        missing("The chat model for llama.cpp")
    port, log = free_port(), tmp_path_factory.mktemp("llama") / "log"
    # One thread: several spin while they wait for each other, which is ruinous on a busy machine.
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --ctx-size 2048 --parallel 1 --threads 1 --no-webui"
    with log.open("wb") as output:
        process = subprocess.Popen([program, "--model", model, *options.split()], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not ready(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


def ask(url, request, api="openai", key=KEY):
    return HttpChatModels().ask(Endpoint(url=url, model="smol", api=api, key=key), request)


async def test_it_answers_and_counts_tokens(url):
    answer = await ask(url, Request("Answer briefly.", "What is the capital of France?", 30))
    assert "Paris" in answer.text and answer.ending == "complete" and answer.tokens_in > answer.tokens_out > 0


@both
async def test_a_cut_off_answer(url, api):
    answer = await ask(url, Request("Answer at length.", "Tell a long story about a lighthouse.", 3), api)
    assert (answer.ending, answer.tokens_out) == ("cut off", 3) and answer.text and answer.tokens_in > 10


@both
async def test_a_wrong_key_and_too_much_text(url, api):
    with pytest.raises(Blocked) as raised:
        await ask(url, Request("", "hello", 3), api, key="wrong")
    assert raised.value.kind == "model_key"
    with pytest.raises(Blocked) as raised:
        await ask(url, Request("", "word " * 3000, 3), api)
    assert raised.value.kind == "model_context"


async def test_whatever_it_says_nothing_unfounded_is_kept(home, url, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", KEY)
    # Room for one memory, as so small a model may repeat itself until it has no more.
    monkeypatch.setattr("skills.distil.model.packing.MOST_TOKENS_OUT", 90)
    monkeypatch.setattr("skills.core.ports.chat_models.THINKING", 0)
    operator = home.operator("sam")
    await operator.do(f"model use distil {url} smol --context 2048")
    await operator.do("model key distil --env LLAMA_KEY")
    assert [each.ok for each in await examine(home.app, (await operator.context()).profile)] == [True]
    said = "I keep bees on the roof."
    report = await operator.press(await operator.imports(chat("a", said)), "Send")
    async with (await operator.context()).read() as space_tx:
        assert await space_tx.conversations.count_waiting() == report.refused
    if report.refused:
        assert "no complete JSON answer" in report.text
    else:
        used, estimate = report.data["model"]["used"], report.data["model"]["estimate"]
        assert 0.7 < used["tokens_in"] / used["calls"] / estimate["tokens_in"] < 1.3
    for memory in await operator.memories():
        (evidence,) = memory.evidence
        assert (
            evidence.author == Author.PERSON and evidence.quote in said and bears_on(memory.text, evidence.quote, said)
        )
