"""The MCP server, with the SDK's client and with Hermes's."""

import json
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
import yaml
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from skills.agents import tools
from store.records import Kind, Sensitivity, Status
from tests.support.household import household
from tests.support.peers import free_port


def http(token):
    return httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)


@asynccontextmanager
async def connected(issued, **options):
    async with (
        http(issued["token"]) as web,
        Client(streamable_http_client(issued["url"], http_client=web), **options) as client,
    ):
        yield client


async def ask(client, name, **values):
    result = await client.call_tool(name, values)
    assert not result.is_error, result.content
    return json.loads(result.content[0].text)


async def test_only_a_small_post_with_a_token_is_served(served):
    issued = (await served.member("sam").do("token new")).data
    async with http(issued["token"]) as web, http("wrong") as stranger:
        assert (await stranger.get(issued["url"])).status_code == 401
        assert (await web.get(issued["url"])).status_code == 405
        assert (await web.post(issued["url"], json="x" * 300_000)).status_code == 413
        assert (await web.post(issued["url"], json="not a request")).status_code == 400
    assert await works(issued | {"url": issued["url"] + "/"})


async def test_another_sites_page_and_an_unknown_tool_are_refused_as_the_protocol_says(served):
    issued = (await served.member("sam").do("token new")).data
    async with http(issued["token"]) as web:
        for origin, status in [("https://example.org", 403), ("null", 403), ("http://localhost:6274", 405)]:
            assert (await web.get(issued["url"], headers={"Origin": origin})).status_code == status
    async with connected(issued) as client:
        with pytest.raises(MCPError, match="no such tool") as raised:
            await client.call_tool("approve", {})
    assert raised.value.code == -32602


async def works(issued):
    async with http(issued["token"]) as web:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        response = await web.post(
            issued["url"], json=request, headers={"Accept": "application/json, text/event-stream"}
        )
    assert response.status_code in (200, 401), response.text
    return response.status_code == 200


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_each_token_opens_its_one_space(served, mode):
    sam, kim = served.member("sam"), served.member("kim")
    await sam.has("I live in Leeds")
    await sam.do(f"share-memory {await sam.has('I live near the bins')}")
    await kim.has("I live in Porto")
    task = (await sam.do("task add Renew the passport")).data["id"]
    issued = await kim.do("token new laptop")
    assert issued.private
    assert issued.ephemeral
    assert not served.holds(issued.data["token"])
    await kim.do("space work")
    await kim.has("I live at the office")
    async with connected(issued.data, mode=mode) as client:
        listed = (await client.list_tools()).tools
        assert [each.name for each in listed] == list(tools.TOOLS)
        assert not any(each in json.dumps([t.input_schema for t in listed]) for each in ("$ref", "anyOf"))
        found = await ask(client, "recall", query="Where do I live?")
        assert [each["text"] for each in found["memories"]] == ["I live in Porto"]
        (result,) = (await ask(client, "search_history", query="live", full_text=True))["results"]
        assert result["text"] == "I live in Porto. Any ideas?"
        assert result["url"].startswith("https://chatgpt.com/c/")
        assert (await ask(client, "get_profile"))["profile"].splitlines()[1:] == ["Home: Porto"]
        assert (await ask(client, "list_tasks"))["tasks"] == []
        for name, values in (("get_task", {"id": task}), ("comment_on_task", {"id": task, "text": "Hello"})):
            assert (await client.call_tool(name, values)).is_error
        assert (await client.call_tool("recall", {"query": "live", "space": "work"})).is_error


async def test_a_token_ends_with_revoking_unlinking_merging_or_erasing(served):
    sam, kim, lee, old = (served.member(each) for each in ("sam", "kim", "lee", "old"))
    first, second, kims, lees, olds = [(await each.do("token new")).data for each in (sam, sam, kim, lee, old)]
    await old.do("space work")
    whole = (await old.do("token new")).data
    assert all([await works(each) for each in (first, second, kims, lees, olds, whole)])
    assert not await works(first | {"token": "hk_wrong"})
    assert (await kim.do(f"token revoke {first['id']}")).refused
    listed = await sam.do("token list")
    assert "last used" in listed.items[0].note
    await sam.press(listed, "Revoke", 1)
    await served.operator(sam.peer).do(f"merge {old.peer} --yes")
    await kim.do("erase-me --yes")
    async with served.app.db.write() as tx:
        await tx.profiles.remove_alias((await tx.profiles.of_peer(lee.peer)).id, lee.peer)
    assert [await works(each) for each in (first, kims, lees, olds, whole)] == [False] * 5
    assert await works(second)


async def test_hermes_uses_the_tools_over_http(served, hermes):
    sam = served.member("sam")
    await sam.has("I use a ThinkPad", kind=Kind.ENVIRONMENT)
    await sam.has("I have asthma", sensitivity=Sensitivity.HEALTH)
    assert (await served.operator(sam.peer).do(f"connect hermes {hermes} --yes")).data["mcp"] == "http"
    proposal = {"text": "I live in Porto", "quote": "I live in Porto these days"}
    recalls = (["recall", {"query": each}] for each in ("what laptop do I use?", "do I have asthma?"))
    seen = await hermes("mcp", *recalls, ["propose_memory", proposal])
    assert seen["tools"] == [f"mcp__hearthkeep__{name}" for name in tools.TOOLS]
    laptop, asthma = (json.loads(each["result"]) for each in seen["answers"][:2])
    assert [each["text"] for each in laptop["memories"]] == ["I use a ThinkPad"]
    assert asthma["held_back"] and not asthma["memories"]
    await served.bot.drain()
    assert [each.text for each in sam.cards] == ["I live in Porto"]
    assert [each.text for each in await sam.memories(Status.PENDING)] == ["I live in Porto"]


async def test_the_printed_lines_start_a_server_whose_token_can_be_revoked(operator):
    await operator.has("I live in Leeds")
    issued = (await operator.do("connect mcp")).data
    entry = json.loads(issued["lines"]["claude-desktop"])["mcpServers"]["hearthkeep"]
    assert yaml.safe_load(issued["lines"]["hermes"]) == {"mcp_servers": {"hearthkeep": entry}}
    words = shlex.split(issued["lines"]["claude-code"])
    assert words[words.index("--") + 1 :] == [entry["command"], *entry["args"]]
    assert all(f"{name}={value}" in words for name, value in entry["env"].items())
    async with Client(StdioServerParameters(**entry)) as client:
        assert "Leeds" in (await ask(client, "get_profile"))["profile"]
        await operator.do(f"token revoke {issued['id']}")
        assert "revoked" in (await client.call_tool("get_profile", {})).content[0].text


async def test_stdio_by_profile(home, operator, cli):
    await operator.has("I live in Leeds")
    assert "--profile" in cli.attempt("mcp").stderr
    command, *words = cli.command("mcp", "--profile", "discord:sam")
    async with Client(StdioServerParameters(command=command, args=words, env=cli.env)) as client:
        assert "Leeds" in (await ask(client, "get_profile"))["profile"]
        await operator.do("erase-me --yes")
        assert (await client.call_tool("get_profile", {})).is_error


async def test_the_server_runs_alone_and_stops_when_asked(operator, cli):
    port = free_port()
    issued = (await operator.do("token new")).data | {"url": f"http://127.0.0.1:{port}/mcp"}
    env = cli.env | {"HEARTHKEEP_MCP_PORT": str(port)}
    with subprocess.Popen(cli.command("mcp", "--http"), env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert issued["url"] in process.stderr.readline()
            assert await works(issued)
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.stderr.read() == ""
    assert process.returncode == 0


async def test_a_taken_port_is_logged_and_tried_again(tmp_path, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        async with household(tmp_path, mcp={"port": taken.getsockname()[1]}) as home:
            await home.bot.do_chores()
            assert "cannot listen for agents on 127.0.0.1" in caplog.text
            taken.close()
            await home.bot.do_chores()
            assert await works((await home.member("sam").do("token new")).data)


async def test_with_no_port_chat_gets_no_token_and_the_sdk_is_never_loaded(sam, cli):
    assert "mcp.port" in (await sam.do("token new")).text
    script = """
import asyncio, sys
from bot import programs, settings
from bot.process import open_bot

async def idle():
    programs.load()
    async with open_bot(settings.load()) as bot:
        await bot.do_chores()

asyncio.run(idle())
print(sorted({"mcp", "uvicorn", "starlette", "ruamel"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=cli.env, text=True) == "[]\n"
