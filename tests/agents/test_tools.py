"""What an agent can and cannot do, and the block for a prompt."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.agents import prompt_block, proposals, tokens, tools
from skills.core.errors import Refusal
from skills.recall.results import MemoryHit
from store.records import Author, Destination, Kind, Memory, Sensitivity, Status
from tests.support.chatgpt import chat
from tests.support.household import text


@pytest.fixture
def agent(home, sam):
    async def call(name, **values):
        ctx = await sam.context()
        answer = await tools.call(tokens.as_agent(ctx.app, ctx.profile, ctx.space), name, values)
        await home.bot.drain()
        return answer

    return call


async def test_sensitive_words_stay_out_of_every_tool_until_allowed(sam, agent):
    secret = await sam.has("I take an inhaler for asthma", sensitivity=Sensitivity.HEALTH)
    await sam.has("My asthma diary is blue", Status.REJECTED, sensitivity=Sensitivity.HEALTH)
    async with (await sam.context()).write() as space_tx:
        task = await space_tx.tasks.add("Collect the asthma inhaler", memory_id=secret)

    async def told():
        asked = [("recall", {"query": "asthma"}), ("search_history", {"query": "asthma"}), ("get_profile", {})]
        return ["asthma" in str(await agent(name, **values)) for name, values in [*asked, ("list_tasks", {})]]

    assert await told() == [False] * 4
    with pytest.raises(Refusal, match="no task"):
        await agent("get_task", id=task.id)
    await sam.do("send-sensitive on")
    assert await told() == [True] * 4


async def test_the_permission_is_for_one_space_and_no_merge_hands_it_on(home, sam):
    await sam.do("space work")
    await sam.do("send-sensitive on")
    assert not (await sam.do("send-sensitive --space personal")).data["send_sensitive"]
    await (kim := home.operator("kim")).context()
    await kim.do(f"merge {sam.peer} --yes")
    assert not (await kim.do("send-sensitive --space work")).data["send_sensitive"]


async def test_a_proposal_is_a_card_with_a_stored_source_even_when_trusting(sam, agent):
    await sam.do("mode trusting")
    answer = await agent("propose_memory", text="I live in Porto", quote="well, I live in Porto now")
    (memory,) = await sam.memories()
    assert (memory.id, memory.status) == (answer["id"], Status.PENDING)
    assert [(each.author, each.quote) for each in memory.evidence] == [(Author.ASSISTANT, "well, I live in Porto now")]
    assert "An agent proposed it" in text(sam.cards[0])
    assert (await agent("recall", query="Porto"))["memories"] == []
    await sam.press(sam.cards[0], "Approve")
    assert [each["id"] for each in (await agent("recall", query="Porto"))["memories"]] == [memory.id]


async def test_a_proposal_from_the_history_is_checked_against_the_message(home, sam, agent):
    await sam.imports(chat("Trip", "I cycle to work every day. Which tyres?"), options="--no-distil")
    result = (await agent("search_history", query="cycle to work"))["results"][0]
    assert "text" not in result
    kim = home.member("kim")
    theirs = (await kim.memory(await kim.has("I own a yacht"))).evidence[0].message_id
    for claim, quote, message in [
        ("I own a yacht", "I cycle to work every day", result["message"]),
        ("I own a yacht", "I own a yacht", result["message"]),
        ("I own a yacht", "I own a yacht", theirs),
        ("I own a yacht", "I own a yacht", 2**70),
        ("I own a yacht", "thanks a lot", None),
    ]:
        with pytest.raises(Refusal, match="support"):
            await agent("propose_memory", text=claim, quote=quote, message=message)
    assert not home.holds("thanks a lot")
    await agent("propose_memory", text="I cycle to work", quote="I cycle to work every day", message=result["message"])
    (memory,) = await sam.memories()
    assert (memory.status, memory.evidence[0].author) == (Status.PENDING, Author.PERSON)


async def test_what_is_known_rejected_forgotten_or_ruled_out_is_not_learnt_back(home, sam, agent):
    said = ("I live in Leeds", "I keep two goats", "My neighbour is called Quillon", "I work at Initech")
    known, rejected, forgotten = [await sam.has(each) for each in said[:3]]
    await sam.do(f"reject {rejected}")
    await sam.do(f"forget {forgotten} --yes")
    await sam.do("never Initech")
    before = await sam.memory(known)
    answers = [await agent("propose_memory", text=each, quote=each) for each in said]
    assert answers == [{"status": "not added", "note": proposals.NOT_ADDED}] * 4
    assert await sam.memories() == [before]
    assert not home.holds("Quillon")


async def test_a_conflicting_proposal_leaves_the_old_memory_standing(sam, agent):
    old = await sam.has("I live in Leeds")
    await agent("propose_memory", text="I live in Porto", quote="I live in Porto")
    assert sam.cards[0].title.startswith("Which is true now?")
    assert (await sam.memory(old)).status == Status.ACTIVE


async def test_secrets_are_blanked_and_proposals_are_bounded(home, sam, agent, monkeypatch):
    key = "sk-proj-" + "aB3dE5gH7j" * 5
    await agent("propose_memory", text="I use OpenAI for work", quote=f"I use OpenAI for work, with the key {key}")
    await agent("add_task", title=f"Rotate {key}")
    assert not home.holds(key)
    monkeypatch.setattr(proposals, "MOST_WAITING", 1)
    with pytest.raises(Refusal, match="review them first"):
        await agent("propose_memory", text="I keep bees", quote="I keep bees")


async def test_tasks(sam, agent):
    added = await agent("add_task", title="Book the ferry", due="2031-05-01")
    await agent("comment_on_task", id=added["id"], text="The 9:00 is full.")
    await sam.do(f"task comment {added['id']} Take the next one.")
    assert "The 9:00 is full." in text(await sam.do(f"task show {added['id']}"))
    comments = (await agent("get_task", id=added["id"]))["comments"]
    assert [each["by"] for each in comments] == ["agent", "agent", "discord"]
    assert [each["due"] for each in (await agent("list_tasks"))["tasks"]] == ["2031-05-01"]
    await sam.do(f"task done {added['id']}")
    assert (await agent("list_tasks"))["tasks"] == []
    assert len((await agent("list_tasks", finished=True))["tasks"]) == 1


@pytest.mark.parametrize(
    ("name", "values", "said"),
    [
        ("approve", {}, "no such tool"),
        ("recall", {}, "query: Field required"),
        ("recall", {"query": "x" * 2001}, "at most 2000"),
        ("search_history", {"query": "x", "since": "soon"}, "since"),
        ("search_history", {"query": "x", "since": "2026", "until": "2025"}, "Swap them"),
        ("get_task", {"id": 2**70}, "no task"),
    ],
)
async def test_bad_arguments_are_named(agent, name, values, said):
    with pytest.raises(Refusal, match=said):
        await agent(name, **values)


async def test_context_is_the_block_alone_and_keeps_to_its_budget(operator):
    await operator.has("Answer in British English", kind=Kind.INSTRUCTION)
    await operator.has("We use Postgres", kind=Kind.DECISION, project="Atlas")
    await operator.has("I have asthma", sensitivity=Sensitivity.HEALTH)
    for number in range(8):
        await operator.has(f"I collect stamps of series {number} from a far country")
    await operator.has("I bake sourdough", kind=Kind.PREFERENCE, confidence=0.3)
    reply = await operator.do("context --tokens 80")
    lines = text(reply).splitlines()
    assert text(reply) == reply.data["text"] and reply.data["tokens"] <= 80
    assert "British English" in lines[1]
    assert lines[-1] == f"({10 - len(reply.data['memories'])} more did not fit.)"
    asked = (await operator.do("context --tokens 80 bread")).data
    assert "sourdough" in asked["text"].partition(prompt_block.BEARING)[2] and asked["tokens"] <= 80
    whole = (await operator.do("context")).verbatim
    assert "Postgres" not in whole
    assert "asthma" not in whole
    assert "Postgres" in (await operator.do("context --project atlas --tokens 80")).verbatim


async def test_contact_details_go_only_when_asked_for(sam, agent):
    await sam.has("My mobile is 07700 900123")
    await sam.has("Send my invoices to sam@example.org", topic="job")
    await sam.has("My phone is a Pixel 8")
    unasked = [await agent("recall", query=each) for each in ("which case fits my phone?", "list open ports", "my job")]
    assert "Pixel" in str(unasked[0])
    for told in (*unasked, await agent("get_profile")):
        assert "900123" not in str(told) and "example.org" not in str(told)
    assert "900123" in str(await agent("recall", query="add my phone number to the flyer"))


async def test_recall_has_dates_and_says_when_something_that_bears_is_held_back(sam, agent):
    allergy = await sam.has("My son is allergic to peanuts", date="2023-04-05", sensitivity=Sensitivity.HEALTH)
    answer = await agent("recall", query="plan dinner for the kids")
    assert answer == {"memories": [], "held_back": True, "note": prompt_block.HELD_BACK}
    assert await agent("recall", query="who wrote Emma?") == {"memories": [], "held_back": False}
    assert prompt_block.NOT_ALL in (await agent("get_profile"))["profile"]
    await sam.do(f"allow {allergy}")
    (hit,) = (await agent("recall", query="plan dinner for the kids"))["memories"]
    assert (hit["first_said"], hit["date"], hit["until"]) == ("2023-04-05", "2023-04-05", None)
    assert (await agent("recall", query="plan dinner for the kids", since="2024"))["memories"] == []
    # The yes was to the memory, not to the conversation around it.
    assert (await agent("search_history", query="peanuts"))["results"] == []
    await sam.do("send-sensitive on")
    assert (await agent("search_history", query="peanuts"))["results"]
    await sam.do(f"withhold {allergy}")
    assert (await agent("search_history", query="peanuts"))["results"] == []


async def test_the_households_memories_go_on_request_and_a_sensitive_one_only_if_its_owner_allows(home, sam, agent):
    kim = home.member("kim")
    tap = await kim.has("The stopcock is under the stairs")
    allergy = await kim.has("My son is allergic to peanuts", sensitivity=Sensitivity.HEALTH)
    for each in (tap, allergy):
        await kim.do(f"share-memory {each}")
    water, dinner = "where do I turn off the water?", "plan dinner for the kids"
    assert (
        await agent("recall", query=dinner)
        == await agent("recall", query=water)
        == {"memories": [], "held_back": False}
    )
    await sam.do("send-household on")
    await sam.do("send-sensitive on")
    (hit,) = (await agent("recall", query=water))["memories"]
    assert hit["id"] is None and "kim" in hit["household"] and not hit["sources"]
    line = f"Shared by {(await kim.context()).profile.name}, in their words: The stopcock"
    assert line in (await sam.do(f"context {water}")).verbatim
    assert "stopcock" not in (await agent("get_profile"))["profile"]
    assert (await agent("recall", query=dinner))["held_back"]
    await kim.do(f"allow {allergy}")
    assert "peanuts" in str(await agent("recall", query=dinner))
    await kim.do("send-sensitive off")
    assert "peanuts" not in str(await agent("recall", query=dinner))


@given(st.lists(st.text(min_size=1, max_size=200), max_size=8), st.integers(1, 400), st.booleans())
def test_no_block_is_over_its_budget_and_each_memory_is_one_line(texts, budget, held_back):
    hits = [MemoryHit(Memory(each, Kind.IDENTITY, Destination.USER_PROFILE, 0.5), 0) for each in texts]
    found = prompt_block.within(prompt_block.Recalled(hits, held_back), budget)
    assert found.tokens <= budget
    assert len(found.memories) + found.left_out == len(texts)
    lines = [each for each in found.text.splitlines() if each not in (prompt_block.BEARING, prompt_block.HELD_BACK)]
    assert len(lines) == len(found.memories)
