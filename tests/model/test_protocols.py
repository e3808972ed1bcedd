import time
from email.utils import formatdate

import pytest

from adapters.models.chat import HttpChatModels
from adapters.models.openai import OpenAi
from skills.core.errors import Blocked, Unavailable
from skills.core.ports.chat_models import Answer, Request, Unanswered
from skills.core.ports.endpoint import Endpoint
from tests.model.scripted import HANG_UP, SILENCE, Raw, Said, error
from tests.support.peers import free_port

KEY = "made-up-key-123"
REQUEST = Request("Be brief.", "I live in Leeds", 50, {"type": "object"})
both = pytest.mark.parametrize("api", ["openai", "anthropic"])


def ask(server, request=REQUEST, models=None, **fields):
    endpoint = Endpoint(**{"url": server.url, "model": "small", "key": KEY} | fields)
    return (models or HttpChatModels()).ask(endpoint, request)


async def test_openai_request(server):
    server.will(Said("hello"))
    assert await ask(server) == Answer("hello", "complete", 1000, 100)
    (call,) = server.calls
    assert (call.path, call.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert [(m["role"], m["content"]) for m in call.body["messages"]] == [
        ("system", "Be brief."),
        ("user", REQUEST.text),
    ]
    assert call.body["response_format"]["json_schema"]["schema"] == REQUEST.schema


async def test_anthropic_request(server):
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "hel"}, {"type": "text", "text": "lo"}]
    usage = {"input_tokens": 5, "cache_read_input_tokens": 7, "cache_creation_input_tokens": None, "output_tokens": 2}
    server.will(Raw(200, {"content": blocks, "stop_reason": "end_turn", "usage": usage}))
    assert await ask(server, api="anthropic") == Answer("hello", "complete", 12, 2)
    (call,) = server.calls
    assert (call.path, call.headers["x-api-key"], call.headers["anthropic-version"]) == (
        "/v1/messages",
        KEY,
        "2023-06-01",
    )
    user = {"role": "user", "content": REQUEST.text}
    assert call.body.pop("thinking") == {"type": "disabled"}
    assert call.body == {"model": "small", "max_tokens": 50, "system": "Be brief.", "messages": [user]}


async def test_ollama_is_asked_for_the_whole_window_and_no_thinking(server):
    server.will(Said("hello"), Said("", "cut off"), Raw(400, {"error": "the input length exceeds the context length"}))
    assert await ask(server, api="ollama", context=6000) == Answer("hello", "complete", 1000, 100)
    (call,) = server.calls
    assert call.body["options"] == {"num_ctx": 6000, "num_predict": 50, "temperature": 0, "repeat_penalty": 1}
    assert [call.body[each] for each in ("think", "truncate", "shift", "stream")] == [False] * 4
    assert (call.path, call.body["format"]) == ("/api/chat", REQUEST.schema)
    assert (await ask(server, api="ollama")).ending == "cut off"
    with pytest.raises(Blocked, match="smaller context"):
        await ask(server, api="ollama")


async def test_ollama_behind_a_proxy_that_passes_on_only_v1(server):
    server.will(Raw(404, "404 page not found"), Said("hello"), Raw(404, {"error": "model 'small' not found"}))
    assert (await ask(server, api="ollama")).text == "hello"
    with pytest.raises(Blocked, match="no model small"):
        await ask(server, api="ollama")
    assert [each.path for each in server.calls] == ["/api/chat", "/v1/chat/completions", "/api/chat"]


@pytest.mark.parametrize(
    ("url", "asked"),
    [
        ("https://api.deepseek.com/v1", {"thinking": {"type": "disabled"}}),
        ("https://api.openai.com/v1", {"reasoning_effort": "none"}),
        ("http://127.0.0.1:8080/v1", {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
def test_each_provider_is_asked_not_to_think_in_its_own_way(url, asked):
    endpoint = Endpoint(url=url, model="small", price_in=1, price_out=1)
    body = OpenAi(endpoint).body(endpoint, Request("", "hello", 5))
    assert {key: body[key] for key in body.keys() - {"model", "messages", "max_tokens", "temperature"}} == asked


@pytest.mark.parametrize(
    ("api", "complaints", "option", "value"),
    [
        ("openai", ["Reasoning is mandatory for this endpoint"] * 2, "reasoning_effort", "low"),
        ("openai", ["Unrecognized request argument supplied: reasoning_effort"] * 3, "reasoning_effort", None),
        ("anthropic", ['"thinking.type.disabled" is not supported'], "output_config", {"effort": "low"}),
    ],
)
async def test_a_model_that_cannot_stop_thinking_is_asked_for_little(server, api, complaints, option, value):
    server.will(*(error(400, each) for each in complaints), Said("hello"))
    assert (await ask(server, api=api)).text == "hello"
    assert server.calls[-1].body.get(option) == value


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (error(400, "Content Exists Risk"), "refused"),
        (error(403, "Blocked", code=403, metadata={"reasons": ["violence"], "flagged_input": "I live"}), "refused"),
        (error(200, "Your chosen model requires moderation", code=403), "refused"),
        (error(400, "The response was filtered", code="content_filter"), "refused"),
        (error(400, "Could not finish the message. Please try again with higher max_tokens."), "cut off"),
    ],
)
async def test_an_ending_that_comes_as_an_error(server, answer, ending):
    server.will(answer)
    assert (await ask(server)).ending == ending


@both
@pytest.mark.parametrize("ending", ["cut off", "refused"])
async def test_an_unfinished_answer_says_so(server, api, ending):
    server.will(Said("{", ending, tokens=None))
    assert await ask(server, api=api) == Answer("{", ending, None, None)


async def test_options_that_a_server_refuses_are_dropped_once(server):
    server.will(
        error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
        error(400, "This response_format type is unavailable now"),
    )
    models = HttpChatModels()
    await ask(server, models=models)
    await ask(server, models=models)
    assert len(server.calls) == 5
    last = server.calls[-1].body
    assert (last["max_completion_tokens"], last["response_format"]) == (50, {"type": "json_object"})
    assert "temperature" not in last and "max_tokens" not in last


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (error(429, "Rate limit reached", {"retry-after": "7"}), 7),
        (error(429, "Rate limit reached", {"retry-after": "soon"}), None),
        (error(500), None),
        (Raw(502, "<html>Bad gateway</html>"), None),
        (error(503, "Loading model"), None),
        (error(529, "Overloaded", type="overloaded_error"), None),
        (error(402, "In-flight budget exhausted", {"retry-after": "2"}), 2),
        (error(200, "Provider returned error", code=502), None),
        (Raw(200, {"choices": [{"message": {"content": "{"}, "finish_reason": "error"}]}), None),
        (Raw(200, '{"choices": [{"mess'), None),
        (HANG_UP, None),
    ],
)
async def test_trouble_that_passes(server, answer, wait):
    server.will(answer)
    with pytest.raises(Unavailable) as raised:
        await ask(server)
    assert raised.value.retry_after == wait


async def test_retry_after_may_be_a_date(server):
    server.will(error(429, headers={"retry-after": formatdate(time.time() + 600, usegmt=True)}))
    with pytest.raises(Unavailable) as raised:
        await ask(server)
    assert 300 < raised.value.retry_after <= 600


async def test_a_silent_server_and_an_absent_one(server):
    server.will(SILENCE)
    with pytest.raises(Unanswered, match=r"did not answer.*smaller context"):
        await ask(server, timeout=0.3)
    with pytest.raises(Unavailable, match="server is running"):
        await ask(server, url=f"http://127.0.0.1:{free_port()}/v1")


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "model_key"),
        (error(403), "model_key"),
        (error(402, "Insufficient Balance"), "model_credit"),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "model_credit"),
        (error(400, "Your credit balance is too low to access the API."), "model_credit"),
        (error(200, "Insufficient credits", code=402), "model_credit"),
        (error(404, "model 'small' not found"), "model_address"),
        (Raw(200, "<html>Welcome</html>"), "model_address"),
        (Raw(200, {"choices": []}), "model_address"),
        (Raw(307, headers={"location": "/elsewhere"}), "model_address"),
        (error(400, "too long", code="context_length_exceeded"), "model_context"),
        (error(400, f"Cannot parse '{REQUEST.text}'"), "model_refused"),
    ],
)
async def test_trouble_that_needs_a_person(server, answer, kind):
    server.will(answer)
    with pytest.raises(Blocked) as raised:
        await ask(server)
    assert (raised.value.kind, len(server.calls)) == (kind, 1)
    assert KEY not in str(raised.value) and "Leeds" not in str(raised.value)


async def test_a_trial_passes_on_the_servers_words_but_not_the_key(server):
    server.will(error(400, f"Region not supported for {KEY}"))
    with pytest.raises(Blocked, match=r"Region not supported for \[secret\]"):
        await ask(server, Request("", "hello", 5, private=False))


async def test_a_prompt_that_the_server_cut_is_noticed(server):
    server.will(Said("{}", tokens=(2048, 2)), Said("{}", tokens=(2048, 2)))
    assert (await ask(server, Request("", "word " * 1600, 5))).text == "{}"
    with pytest.raises(Blocked, match="context 2048"):
        await ask(server, Request("", "word " * 4000, 5))
    server.will(Said("{}", tokens=(2050, 2)))
    with pytest.raises(Blocked, match="context 4096"):
        await ask(server, Request("", "word " * 4000, 5))
