"""The past, as an agent may see it."""

import pytest

from skills.agents import history_tools, tokens, tools
from skills.core.errors import Refusal
from store.records import Sensitivity


@pytest.fixture
def agent(sam):
    async def call(name, **values):
        ctx = await sam.context()
        return await tools.call(tokens.as_agent(ctx.app, ctx.profile, ctx.space), name, values)

    return call


async def test_an_agent_gets_the_timeline_and_its_source(agent, sensors, clock):
    old, new = sensors
    await clock.reads("2025-06-18T12:00+00:00")
    answer = await agent("history", query="what did we decide two weeks ago")
    (step,) = answer["steps"]
    assert (answer["period"], step["id"], step["from"]) == ("2025-06-01 to 2025-06-07", new, "2025-06-04")
    assert step["redline"] == "I use [-MQTT-] {+Zigbee+} for the sensors"
    assert [each["status"] for each in (await agent("history", query=f"#{old}"))["steps"]] == ["superseded", "active"]
    assert [each["id"] for each in (await agent("history", query="sensors", limit=1))["steps"]] == [new]

    read = await agent("source", memory=new)
    assert read == await agent("source", message=step["quotes"][0]["message"])
    assert [each["text"] for each in read["messages"]] == ["I use Zigbee for the sensors. Any ideas?"]
    (hit,) = (await agent("search_history", query="MQTT", limit=1))["results"]
    assert hit["superseded"] == {"memory": old, "date": "2025-06-04"}


async def test_what_was_never_approved_or_was_edited_out_stays_here(sam, agent):
    never = await sam.has("I live in Gondor", "pending", date="2020-01-01")
    kept = await sam.has("I live in Leeds with Quillfeather", "pending", date="2021-01-01", rival=never)
    await sam.do(f"approve {kept}")
    await sam.do(f"edit {kept} I live in Leeds")
    waiting = await sam.has("I live in Mordor", "pending", date="2022-01-01", rival=kept)

    told = str(await agent("history", query="home"))
    assert "Leeds" in told and not any(word in told for word in ("Gondor", "Mordor", "Quillfeather"))
    for each in (never, kept, waiting, 999):
        with pytest.raises(Refusal, match=history_tools.NO_SOURCE):
            await agent("source", memory=each)
    with pytest.raises(Refusal, match="either"):
        await agent("source")


async def test_a_sensitive_step_leaves_no_words_in_its_neighbours_until_allowed(sam, agent):
    old = await sam.has("I am off work with zorblaxia", date="2020-01-01", sensitivity=Sensitivity.HEALTH)
    new = await sam.has("I work at the bakery", "pending", date="2021-01-01", rival=old)
    await sam.do(f"approve {new}")
    message = (await sam.memory(old)).evidence[0].message_id

    answer = await agent("history", query="bakery")
    assert "zorblaxia" not in str(answer) and "1 step about health" in answer["note"]
    for asked in ({"memory": old}, {"message": message}):
        with pytest.raises(Refusal, match=history_tools.NO_SOURCE):
            await agent("source", **asked)
    await sam.do("send-sensitive on")
    assert "zorblaxia" in str(await agent("history", query="bakery")) and await agent("source", message=message)


async def test_another_members_past_is_out_of_reach(home, agent):
    kim = home.member("kim")
    hers = await kim.memory(await kim.has("I keep a Quillfeather"))
    assert not (await agent("history", query=str(hers.id)))["steps"]
    for asked in ({"memory": hers.id}, {"message": hers.evidence[0].message_id}):
        with pytest.raises(Refusal, match=history_tools.NO_SOURCE):
            await agent("source", **asked)
