"""The walls around a server, and what happens when it or the bot fails."""

import logging
import socket
import sys
import time

import pytest
from aiohttp import web

from adapters.agents.servers import mem0
from skills.core import outcomes
from skills.servers import commands
from store.records import Kind, Sensitivity, Status, TaskStatus
from tests.servers import standins
from tests.support.household import text

MINE = "hearthkeep-sam-personal"


@pytest.fixture
async def server():
    async with standins.Honcho().running() as running:
        yield running


@pytest.fixture
async def me(home, server):
    sam = home.operator("sam")
    await sam.has("I live in Lisbon")
    await sam.do(f"server add honcho {server.address}")
    return sam


@pytest.fixture
def impatient(monkeypatch):
    """A failure blocks its task at once, rather than after minutes of trying."""
    monkeypatch.setattr(outcomes, "MOST_ATTEMPTS", 1)


def failing(status, method=None, ending=""):
    async def answer(request):
        if method in (None, request.method) and request.path.endswith(ending):
            return web.Response(status=status)
        return None

    return answer


async def test_nothing_goes_until_its_owner_agrees_and_only_the_terminal_gives_an_address(home, sam, server):
    await sam.has("I live in Lisbon")
    assert (await sam.do(f"server add honcho {server.address}")).refused
    assert not server.requests
    await home.operator(sam.peer).do(f"server add honcho {server.address}")
    await sam.has("I play the oboe")
    asked = await sam.do("server push")
    assert "2 memories would go to honcho at 127.0.0.1" in asked.text
    assert not server.texts
    await sam.press(asked, "Push")
    assert len(server.texts) == 2
    assert "Push to honcho" in text(await sam.do("board"))


async def test_each_space_has_a_namespace_of_its_own(me, home, server):
    kim = home.operator("kim")
    await kim.has("I keep bees")
    assert (await kim.do("server push --yes")).refused
    same = server.address.replace("127.0.0.1", "localhost")
    assert "uses that already" in (await kim.do(f"server add honcho {same}/ --namespace {MINE}/user/agent")).text
    await kim.do(f"server add honcho {server.address}")
    await me.do(f"server add honcho {server.address} --space work")
    for member, space in ((kim, "personal"), (me, "personal"), (me, "work")):
        await member.do(f"server push --yes --space {space}")
    assert {where: words[:11] for where, words, _ in server.entries.values()} == {
        "hearthkeep-kim-personal/user": "I keep bees",
        f"{MINE}/user": "I live in L",
    }


@pytest.mark.both_engines
async def test_a_merge_does_not_hand_a_server_on_but_forgetting_still_reaches_it(me, home, server):
    await me.do("server push --yes")
    kim = home.operator("kim")
    await kim.has("I keep bees")
    await kim.do("merge sam --yes")
    await kim.has("I play the oboe")
    await commands._catch_up(home.app)
    assert (await kim.do("server list")).data == []
    assert server.texts == ["I live in Lisbon (2026-03-01)"]
    lisbon = next(each for each in await kim.memories() if "Lisbon" in each.text)
    await kim.do(f"forget {lisbon.id} --yes")
    assert not server.texts


async def test_sensitive_memories_follow_the_permission_and_dated_ones_their_date(me, home, server, monkeypatch):
    await me.has("I take insulin", sensitivity=Sensitivity.HEALTH)
    await me.has("I am in Oslo this week", kind=Kind.CAREER, expires_at=time.time() + 3600)
    assert "held back 1 memory" in (await me.do("server push --yes")).text
    await me.do("send-sensitive on")
    assert "insulin" in str(server.texts)
    await me.do("send-sensitive off")
    assert len(server.texts) == 2
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    await commands._catch_up(home.app)
    await home.bot.drain()
    assert server.texts == ["I live in Lisbon (2026-03-01)"]


async def test_the_key_is_in_no_database_reply_or_log(home, server, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    sam, server.key = home.operator("sam"), "k-right"
    await sam.has("I live in Lisbon")
    assert "needs a key" in (await sam.do(f"server add honcho {server.address}")).text
    (tmp_path / "key").write_text("k-wrong\n")
    said = [await sam.do(f"server add honcho {server.address} --key-file {tmp_path / 'key'}")]
    assert "refused the key" in said[0].text
    (tmp_path / "key").write_text("k-right\r\n", encoding="utf-8-sig")
    for line in (
        f"server add honcho {server.address} --key-file {tmp_path / 'key'}",
        "server push --yes",
        "server list",
    ):
        said.append(await sam.do(line))
    assert server.texts
    assert not [word for word in ("k-right", "k-wrong", "Lisbon") if word in repr(said) + caplog.text]
    (kept,) = [each for each in home.data.rglob("*") if each.is_file() and b"k-right" in each.read_bytes()]
    assert kept.stat().st_mode & 0o777 == 0o600
    await sam.do("server remove --yes")
    assert not home.holds("k-right")


@pytest.mark.parametrize(
    ("kind", "ending"), [("Honcho", "conclusions"), ("Mem0", "memories"), ("Supermemory", "document")]
)
async def test_an_answer_that_was_lost_makes_no_second_copy(home, impatient, kind, ending):
    sam = home.operator("sam")
    lisbon, _ = await sam.has("I live in Lisbon"), await sam.has("I play the oboe")
    async with getattr(standins, kind)().running() as server:
        await sam.do(f"server add {kind.lower()} {server.address}")
        server.after = failing(502, "POST", ending)
        assert "HTTP 502" in (await sam.do("server push --yes")).text
        server.after = None
        await sam.do("server push")
        assert [str(server.texts).count(word) for word in ("Lisbon", "oboe")] == [1, 1]
        server.after = failing(502, "POST", ending)
        await sam.do(f"edit {lisbon} I live in Faro")
        assert "Faro" in str(server.texts)
        server.after = None
        await sam.do(f"reject {lisbon}")
        assert len(server.texts) == 1


async def test_a_push_mends_what_the_server_lost_and_knows_what_an_earlier_connection_left(me, server):
    await me.do("server push --yes")
    server.entries.clear()
    assert (await me.do("server push")).data["added"] == 1
    await me.do("server remove --keep --yes")
    await me.do(f"server add honcho {server.address}")
    await me.do("server push --yes")
    assert len(server.texts) == 1


async def test_forgetting_says_what_it_could_not_reach_and_goes_on_trying(me, home, server, impatient):
    await me.do("server push --yes")
    server.before = failing(503)
    report = await me.do(f"forget {(await me.memories())[0].id} --yes")
    assert report.title == "Not all forgotten"
    assert "Any copy in honcho" in text(report)
    server.before = failing(204, "DELETE")
    await commands._catch_up(home.app)
    await home.bot.drain()
    async with (await me.context()).read() as space_tx:
        assert [each.block_kind for each in await space_tx.tasks.all([TaskStatus.BLOCKED])] == ["not_removed"]
    server.before = None
    await commands._catch_up(home.app)
    await home.bot.drain()
    assert not server.texts


async def test_forgetting_names_the_servers_own_copy_and_a_pull_keeps_it_out(me, home, server):
    server.put(f"{MINE}/user", "Has a cat called Quillon")
    server.put(f"{MINE}/user", "The wifi password is Tr0ub4dor-horse")
    await me.do("server pull")
    cat = next(each for each in await me.memories(Status.PENDING) if "Quillon" in each.text)
    assert "1 entry that honcho made by itself" in text(await me.do(f"forget {cat.id} --yes"))
    assert not (await me.do("server pull")).data["memories"]["pending"]
    assert not home.holds("Quillon")
    assert not home.holds("Tr0ub4dor")


async def test_a_server_that_is_gone_for_good_can_be_removed(me, server, impatient):
    await me.do("server push --yes")
    server.before = failing(503)
    assert (await me.press(await me.do("server remove"), "Disconnect")).refused
    await me.do("server remove --keep --yes")
    assert (await me.do("server list")).data == []
    assert "blocked (0)" in text(await me.do("board")).lower()


async def test_erasing_a_profile_takes_back_what_was_pushed(me, server):
    await me.do("server push --yes")
    server.put(f"{MINE}/user", "Keeps two goats")
    await me.do("erase-me --yes")
    assert server.texts == ["Keeps two goats"]


async def test_a_pull_says_when_it_was_capped_or_found_nothing(home, monkeypatch):
    monkeypatch.setattr(mem0, "MOST_LISTED", 2)
    sam = home.operator("sam")
    async with standins.Mem0().running() as server:
        await sam.do(f"server add mem0 {server.address} --namespace hermes-user")
        assert "holds nothing" in (await sam.do("server pull")).text
        for words in ("Keeps two goats", "Is learning Welsh", "Drives a blue van"):
            server.put("hermes-user", words)
        report = await sam.do("server pull")
    assert report.data["capped"]
    assert "may hold others" in text(report)


async def test_what_hindsight_concludes_from_our_own_memories_is_not_pulled_back(home):
    sam = home.operator("sam")
    await sam.has("I live in Lisbon")
    async with standins.Hindsight().running() as server:
        await sam.do(f"server add hindsight {server.address}")
        await sam.do("server push --yes")
        (ours,), theirs = list(server.entries), server.put(MINE, "Keeps two goats")
        server.observations = [
            {"id": "1", "text": "The user is based in Portugal", "source_memory_ids": [f"unit-{ours}"]},
            {"id": "2", "text": "Farms in a city", "source_memory_ids": [f"unit-{ours}", f"unit-{theirs}"]},
            {"id": "3", "text": "Keeps no animals", "state": "invalidated"},
        ]
        await sam.do("server pull")
    assert sorted(each.text for each in await sam.memories(Status.PENDING)) == ["Farms in a city", "Keeps two goats"]
    (patch,) = [body for method, _, _, body in server.requests if method == "PATCH"]
    assert list(patch["updates"]["retain_strategies"]) == ["theirs", "hearthkeep"]


async def test_a_server_that_ignores_paging_is_not_read_for_ever(me, server):
    async def same_page(request):
        return web.json_response({"items": [{"id": "1", "content": "Keeps two goats"}], "pages": 10**9})

    server.before = same_page
    assert "does not answer as honcho does" in (await me.do("server pull")).text


async def test_bad_addresses_are_refused_with_their_cause(home, server, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lbmemory", None)
    sam = home.operator("sam")
    deaf = socket.socket()
    deaf.bind(("127.0.0.1", 0))
    causes = {
        "honcho example": "no address",
        f"honcho {server.address.replace('//', '//sam:pw@')}": "key apart",
        f"honcho http://127.0.0.1:{deaf.getsockname()[1]}": "cannot be reached",
        f"honcho {server.address} --namespace ../other": "WORKSPACE/PEER",
        f"honcho {server.address} --key-env NO_SUCH_VARIABLE": "no key there",
        f"holographic {tmp_path}": "Run Hermes once",
        f"ladybug {tmp_path / 'graph'}": "needs its library",
    } | {
        f"{kind} {server.address}": "does not answer as" for kind in ("mem0", "hindsight", "supermemory", "openviking")
    }
    for line, cause in causes.items():
        assert cause in (await sam.do(f"server add {line}")).text
    deaf.close()
    assert (await sam.do("server list")).data == []
    assert not (tmp_path / "memory_store.db").exists()


async def test_doctor_says_where_memories_go_and_whether_it_works(me, home, server):
    await me.do("server push --yes")
    profile = (await me.context()).profile
    (finding,) = await commands._examine(home.app, profile)
    assert finding.ok
    assert MINE in finding.detail
    server.before = failing(500)
    assert [each.ok for each in await commands._examine(home.app, profile)] == [False]
