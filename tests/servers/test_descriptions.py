"""What the servers' own API descriptions and source say that they do."""

import pytest
from aiohttp import web

from adapters.agents import servers
from skills.core.errors import Blocked, Unavailable
from skills.core.ports.memory_servers import Fact, Target
from store.records import Kind
from tests.servers import standins
from tests.support.household import text

TEA = Fact("tea", "I like tea", Kind.PREFERENCE, None)


def answering(body, status=200, when=lambda request: True):
    async def answer(request):
        return web.json_response(body, status=status) if when(request) else None

    return answer


async def test_hindsight_is_told_when_a_memory_has_no_date():
    async with standins.Hindsight().running() as server, servers.open(Target("hindsight", server.address, "b")) as ours:
        await ours.add(TEA)
    assert server.requests[-1][3]["items"][0]["timestamp"] == "unset"


async def test_a_memory_that_hindsight_declines_holds_up_no_other(home):
    sam = home.operator("sam")
    declined = await sam.has("I pick locks")
    await sam.has("I play the oboe")
    async with standins.Hindsight().running() as server:
        violations = {"detail": {"violations": [{"index": 0}]}}
        server.before = answering(violations, 422, lambda _: "locks" in str(server.requests[-1]))
        await sam.do(f"server add hindsight {server.address}")
        assert f"declined: {declined}." in text(await sam.do("server push --yes"))
        assert len(server.texts) == 1 and "oboe" in server.texts[0]


async def test_a_pull_from_openviking_reads_what_an_agent_learned():
    async with standins.OpenViking().running() as server:
        for path in ("memories/a.md", "peers/hermes/memories/preferences/b.md", "peers/hermes/resources/c.md"):
            server.put("", path[-4], key=f"viking://user/sam/{path}")
        async with servers.open(Target("openviking", server.address, "sam")) as ours:
            assert sorted([each.text async for page in ours.pages() for each in page.entries]) == ["a", "b"]


@pytest.mark.parametrize(
    ("namespace", "role", "said"),
    [
        ("home/sam", "user", "is connected"),
        ("sam", "user", "is connected"),
        ("kim", "admin", "is connected"),
        ("work/sam", "user", "--namespace home/sam"),
        ("kim", "user", "--namespace home/sam"),
        ("sam", "root", "a user's key"),
    ],
)
async def test_openviking_goes_by_the_key_and_not_the_namespace(home, monkeypatch, namespace, role, said):
    monkeypatch.setenv("VIKING_KEY", "key")
    async with standins.OpenViking().running() as server:
        server.health = {"auth_mode": "api_key", "account_id": "home", "user_id": "sam", "role": role}
        typed = f"server add openviking {server.address} --namespace {namespace} --key-env VIKING_KEY"
        assert said in text(await home.operator("sam").do(typed))


async def test_supermemorys_limits_and_failures(home):
    async with standins.Supermemory().running() as server:
        refused = await home.operator("sam").do(f"server add supermemory {server.address} --namespace sam@example.org")
        assert refused.refused and not server.requests
        async with servers.open(Target("supermemory", server.address, "sam")) as ours:
            await ours.add(TEA)
            failed = {"count": 0, "errors": [{"id": "tea", "error": "Still processing"}]}
            server.before = answering(failed, when=lambda request: request.method == "DELETE")
            with pytest.raises(Unavailable):
                await ours.remove("tea")
            await ours.remove("one that is gone")
            server.before = answering({}, 402)
            with pytest.raises(Blocked, match="no credit"):
                await ours.add(TEA)
