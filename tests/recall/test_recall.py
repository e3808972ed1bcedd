import time

import pytest

from skills.memory.changes import editing
from skills.recall.bearing import bearing_for
from skills.recall.cues import make_cues
from skills.recall.training import examples
from store.records import Kind, Sensitivity
from tests.recall.support import Another, Missing, recalled
from tests.support.chatgpt import epoch
from tests.support.household import embedder, multilingual_embedder, text

FACTS = ("I'm vegetarian", "I drive a Skoda", "I play the cello", "My sister lives in Lyon", "I use Neovim")


@pytest.fixture
async def known(sam):
    return [await sam.has(each) for each in FACTS]


async def test_a_question_in_other_words_finds_its_memory(sam, known):
    questions = ("would a steakhouse suit me?", "what car have I got?", "am I musical?", "any siblings?", "my editor")
    assert [(await recalled(sam, each))[0] for each in questions] == list(FACTS)


async def test_a_hit_has_its_quote_date_link_limits_and_buttons(sam):
    await sam.has("You may book trains for me", ask_first=True, expires_at=epoch("2099-01-01"), date="2024-02-03")
    reply = await sam.do("recall trains")
    for part in ("“You may book trains for me”", "2024-02-03", "https://chatgpt.com/c/", "until 2099-01-01, ask first"):
        assert part in text(reply)
    await sam.press(reply, "Remove", 1)
    assert await recalled(sam, "trains") == []


@pytest.mark.parametrize("query", ["zxqv", "blorft snarg", "how do black holes form?", "?!", '" OR * AND('])
async def test_when_nothing_fits_it_says_so(sam, known, query):
    reply = await sam.do(f"recall {query}")
    assert reply.data == [] and "None of your memories fits" in reply.text


async def test_chat_shows_only_what_is_close_and_the_nearest_on_request(sam, known):
    reply = await sam.do("recall what car have I got?")
    assert reply.text == "" and [each.text for each in reply.items] == ["I drive a Skoda"]
    await sam.has("My cousin flies helicopters", "pending")
    reply = await sam.do("recall when was the cathedral in Lyon built?")
    assert not reply.items and "None of your memories fits" in reply.text and "are not recalled" in reply.text
    reply = await sam.press(reply, "Show the nearest")
    assert "Nothing fits closely" in reply.text and reply.items[0].text == "My sister lives in Lyon"


async def test_whom_a_question_is_about_decides_between_like_facts(sam):
    mine, brothers = "We moved to Pudsey", "My brother lives in Calgary"
    wilfs, own = "My son Wilf can't have sesame", "I'm allergic to latex"
    for each in (mine, brothers, wilfs, own):
        await sam.has(each)
    assert (await recalled(sam, "where do I live"))[0] == mine
    assert (await recalled(sam, "where does my brother live"))[0] == brothers
    assert (await recalled(sam, "what is Wilf allergic to?"))[0] == wilfs


async def test_a_greeting_looks_nothing_up(sam):
    await sam.has("I soak the dog's kibble every morning")
    assert not (await sam.do("recall good morning")).items
    assert (await sam.do("recall kibble")).items and (await sam.do("recall the kibble")).items


def test_the_weights_were_made_from_the_examples_as_they_stand():
    matters = examples.matters()
    for learned in (bearing_for(embedder()), bearing_for(multilingual_embedder())):
        assert len(learned.facts) == sum(len(each.facts) for each in matters)
        assert len(learned.messages) == sum(len(each.messages) for each in matters)


@pytest.mark.both_engines
async def test_only_what_holds_now_is_recalled_unless_more_is_asked_for(sam):
    await sam.has("I live in Leeds", "superseded", date="2020-01-01", ended_at=epoch("2023-05-01"))
    await sam.has("I live in York", date="2023-05-01")
    await sam.has("I live in a hotel", date="2021-01-01", expires_at=epoch("2021-02-01") + 86_399)
    await sam.has("I live in Hull", "pending", date="2019-01-01")
    await sam.has("I live in Bath", "rejected", date="2019-01-01")

    async def homes(options):
        return {each.split()[-1] for each in await recalled(sam, f"where do I live? {options}")}

    assert await homes("") == {"York"}
    assert await homes("--superseded") == {"York", "Leeds", "hotel"}
    assert await homes("--as-of 2022") == await homes("--as-of 2021-02-02") == {"Leeds"}
    assert await homes("--as-of 2021-02-01") == {"Leeds", "hotel"}
    assert await homes("--as-of 2023-04-30") == {"Leeds"}
    assert await homes("--as-of 2023-05-01") == {"York"}
    assert await homes("--as-of 2019") == set()


async def test_filters_narrow_and_a_date_in_the_question_only_lifts(sam):
    old, new = "I decided to pause hiring", "I decided to start hiring"
    await sam.has(old, kind=Kind.DECISION, date="2023-02-10")
    await sam.has(new, kind=Kind.CAREER, date="2024-09-01")
    assert await recalled(sam, "what did I decide about hiring in early 2023?") == [old, new]
    assert await recalled(sam, "what did I decide about hiring last month? --today 2024-10-05") == [new, old]
    assert await recalled(sam, "what did I say in 2023?") == [old]
    assert await recalled(sam, "hiring --until 2023-02") == await recalled(sam, "hiring --kind decision") == [old]
    assert await recalled(sam, "hiring --since 2024 --source ChatGPT") == [new]
    assert await recalled(sam, "hiring --source claude") == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--since March", "2024-03-31"), ("--as-of 2024-02-30", "day"), ("--since 2025 --until 2024", "Swap")],
)
async def test_a_wrong_date_is_refused_with_its_cause(sam, options, cause):
    reply = await sam.do(f"recall bees {options}")
    assert reply.refused and cause in reply.text


async def test_a_projects_memories_do_not_surface_for_another(sam):
    atlas, heron, anywhere = "The database is Postgres", "The database is SQLite", "I back up every database nightly"
    await sam.has(atlas, project="Atlas")
    await sam.has(heron, project="Heron")
    await sam.has(anywhere)
    assert set(await recalled(sam, "database --project atlas")) == {atlas, anywhere}
    assert set(await recalled(sam, "which database does Heron use?")) == {heron, anywhere}
    assert await recalled(sam, "database --project Other") == [anywhere]
    assert "only in project Atlas" in text(await sam.do("recall database"))


async def test_a_project_note_is_found_by_its_projects_name(sam, known):
    await sam.has("Releases go out on Tuesdays", project="Quillon")
    assert await recalled(sam, "Quillon") == ["Releases go out on Tuesdays"]


async def test_only_what_was_shared_crosses_to_another_member(home, sam):
    await sam.has("My diary is under the stairs")
    shared = await sam.has("The stopcock is under the stairs")
    await sam.do(f"share-memory {shared}")
    kim = home.member("kim")
    reply = await kim.do("recall what is under the stairs?")
    (hit,), (shown,) = reply.data, reply.items
    assert hit["shared"] and "stopcock" in hit["text"] and "chatgpt.com" not in str(hit)
    assert "household" in shown.note and not shown.buttons
    assert await recalled(kim, "where do I turn off the water?") == [hit["text"]]
    assert [each["shared"] for each in (await sam.do("recall stairs")).data] == [False, False]


async def test_spaces_are_apart(sam, known):
    await sam.do("space work --yes")
    assert await recalled(sam, "cello") == []
    assert await recalled(sam, "cello --space personal") == ["I play the cello"]


async def test_health_is_not_left_on_discord(sam):
    await sam.has("I have asthma", sensitivity=Sensitivity.HEALTH)
    await sam.has("I keep bees")
    assert (await sam.do("recall asthma")).ephemeral and not (await sam.do("recall bees")).ephemeral


async def test_an_edited_memory_is_recalled_by_its_new_meaning(sam, known):
    assert await recalled(sam, "pets") == []
    async with (await sam.context()).write() as space_tx, editing(sam.home.app, space_tx, "test") as editor:
        await editor.change(await space_tx.memories.get(known[4]), "edited", text="My dog is a whippet")
    assert await recalled(sam, "pets") == ["My dog is a whippet"]
    async with (await sam.context()).read() as space_tx:
        assert set(await space_tx.memories.vectors(embedder().name)) == set(known)


async def test_without_the_embedder_keywords_work_and_the_reply_says_so(home, sam, known):
    home.app.ports.embedder.provide(Missing)
    reply = await sam.do("recall what do I drive?")
    assert [each["text"] for each in reply.data] == ["I drive a Skoda"] and "keywords only" in reply.text


async def test_a_change_of_model_is_followed(home, sam, known):
    before = await recalled(sam, "am I musical?")
    home.app.ports.embedder.provide(Another)
    assert (await recalled(sam, "am I musical?"))[0] == before[0] == "I play the cello"
    assert await make_cues(home.app, (await sam.context()).space.id, 10) == 0


async def test_chinese_and_japanese_are_found_and_nothing_else_is_taken_for_them(sam):
    for each in ("我的猫叫馒头", "東京に住んでいます", "我每天早上跑步", "서울에서 살아요"):
        await sam.has(each)
    assert await recalled(sam, "我的猫叫什么名字？") == await recalled(sam, "猫") == ["我的猫叫馒头"]
    assert await recalled(sam, "どこに住んでいますか") == await recalled(sam, "東京") == ["東京に住んでいます"]
    assert await recalled(sam, "서울") == ["서울에서 살아요"]
    assert await recalled(sam, "飞机票") == []


async def test_today_does_not_bring_back_what_has_expired(sam):
    await sam.has("My exam is on Friday", date="2020-01-01", expires_at=time.time() - 60)
    assert await recalled(sam, "exam --today 2020-01-02") == []
