import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.recall import history, indexing
from skills.recall.commands import keep_indexed
from store.records import Author, Kind
from store.search import nearest
from store.search.words import segment, terms
from tests.recall.support import Another, Missing, searched, stores
from tests.support.chatgpt import chat, write_export
from tests.support.household import embedder, text

CHATS = (
    chat("bike", "The chain on my bicycle keeps slipping off. How do I fix it?", date="2023-02-10"),
    chat("soup", "Give me a recipe for leek soup.", title="Wigilia menu", date="2023-08-01"),
    chat("rome", "Where should we eat in Rome?", reply="Try Roscioli, near the market.", date="2024-01-05"),
)


@pytest.mark.both_engines
async def test_words_and_meaning_both_find_a_message(sam):
    await sam.imports(*CHATS)
    assert (await searched(sam, "repairing a bike"))[0] == "bike"
    assert (await searched(sam, "restaurants in Italy"))[0] == "rome"
    assert await searched(sam, "wigilia") == ["soup"]
    (hit, *_) = (await sam.do("search where is Roscioli?")).data
    assert {name: hit[name] for name in ("conversation", "title", "date", "author", "text", "url")} == {
        "conversation": "rome",
        "title": "Chat rome",
        "date": "2024-01-05",
        "author": "assistant",
        "text": "Try Roscioli, near the market.",
        "url": "https://chatgpt.com/c/rome",
    }


async def test_when_nothing_fits_it_says_so(sam):
    await sam.imports(*CHATS)
    for query in ("zxqv", "how do black holes form?", "...", 'NOT(" * %'):
        reply = await sam.do(f"search {query}")
        assert "Nothing" in reply.text and not any(hit["close"] for hit in reply.data)
    assert await searched(sam, "zxqv") == []


async def test_the_quote_is_the_part_that_fits(sam):
    padding = "The committee met and approved the minutes. " * 300
    await sam.imports(chat("long", f"{padding}The spare key is under the blue flowerpot. {padding}"))
    reply = await sam.do("search flowerpot")
    assert reply.data[0]["quote"].startswith("…The spare key is under") and len(text(reply)) < 700
    assert "blue flowerpot" in text(await sam.press(reply, "Source", 1))


async def test_a_date_in_the_question_lifts_but_never_filters(sam):
    dates = {"spring": "2023-02-10", "autumn": "2023-10-20", "later": "2024-06-01"}
    await sam.imports(*(chat(key, "Should we be hiring a designer?", date=date) for key, date in dates.items()))
    for question, first in (("in early 2023", "spring"), ("last month --today 2023-11-15", "autumn")):
        found = await searched(sam, f"hiring {question}")
        assert found[0] == first and set(found) == set(dates)
    assert len(await searched(sam, "hiring in 2019")) == 3
    assert set(await searched(sam, "what did I talk about in June 2024?")) == {"later"}


@pytest.mark.both_engines
async def test_filters_hold_for_words_and_for_meaning(sam):
    await stores(sam, "a", "My bicycle has a puncture", "claude", "Atlas", "2022-05-01")
    await stores(sam, "b", "My bicycle needs brakes", "chatgpt", "Heron", "2023-05-01")
    await stores(sam, "c", "Your bicycle is fine", "gemini", None, "2024-05-01", Author.ASSISTANT)
    await sam.has("I ride a bicycle to work", kind=Kind.PREFERENCE, date="2025-01-01")
    await sam.do("reindex")
    for query in ("bicycle", "bike"):
        assert await searched(sam, f"{query} --source Claude") == await searched(sam, f"{query} --as-of 2022") == ["a"]
        assert await searched(sam, f"{query} --project heron") == ["b"]
        assert await searched(sam, f"{query} --since 2023-05-01 --until 2023-05-01") == ["b"]
        assert [hit["date"] for hit in (await sam.do(f"search {query} --kind preference")).data] == ["2025-01-01"]
    assert await searched(sam, "bicycle --author assistant") == ["c"]


async def test_nobody_finds_another_persons_history(home, sam):
    await sam.imports(*CHATS)
    kim = home.member("kim")
    await kim.imports(chat("own", "What is a good name for a goldfish?"))
    message = (await sam.do("search bicycle")).data[0]["message"]
    assert await searched(kim, "bicycle") == await searched(kim, "wigilia") == []
    for name in (f"m{message}", "bike"):
        assert (await kim.do(f"source {name}")).text == (await kim.do("source m99999")).text


@pytest.mark.both_engines
async def test_chinese_and_japanese_are_found(sam):
    await sam.imports(
        chat("zh", "我下个月要去北京出差，请推荐酒店"), chat("ja", "猫が夜中に鳴くのはなぜですか"), *CHATS
    )
    assert (await searched(sam, "北京的酒店"))[0] == "zh"
    assert await searched(sam, "猫") == await searched(sam, "猫の病気") == ["ja"]


@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x4E20), min_size=1, max_size=12), st.data())
def test_any_part_of_a_chinese_text_is_among_its_indexed_words(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    wanted = terms(words[start : data.draw(st.integers(start + 1, len(words)))])
    assert wanted and all(any(each.startswith(term) for each in segment(words).split()) for term in wanted)


async def test_before_distilling_keywords_work_and_the_reply_says_so(sam):
    await sam.imports(*CHATS, options="--no-distil")
    reply = await sam.do("search bicycle")
    assert reply.data[0]["conversation"] == "bike" and "3 conversations by keywords only" in reply.text
    await sam.do("distil")
    assert (await sam.do("search bicycle")).text == ""


async def test_without_the_embedder_keywords_work_and_the_reply_says_so(home, sam):
    await sam.imports(*CHATS)
    home.app.ports.embedder.provide(Missing)
    reply = await sam.do("search bicycle")
    assert reply.data[0]["conversation"] == "bike" and "could not be loaded" in reply.text


@pytest.mark.parametrize("batch", [2, 200])
async def test_what_was_imported_without_the_embedder_is_indexed_later(home, sam, monkeypatch, batch):
    monkeypatch.setattr(indexing, "BATCH", batch)
    home.app.ports.embedder.provide(Missing)
    await sam.imports(*CHATS, chat("marks", "?!"))
    await keep_indexed(home.app)
    assert await searched(sam, "restaurants Italy") == []
    home.app.ports.embedder.provide(embedder)
    await keep_indexed(home.app)
    await home.bot.drain()
    assert await searched(sam, "restaurants Italy") == ["rome"]
    assert "already" in (await home.operator("discord:sam").do("reindex")).text


async def test_the_terminal_follows_a_change_of_model_by_itself(home):
    sam = home.operator("sam")
    await sam.imports(*CHATS)
    assert await searched(sam, "restaurants Italy") == ["rome"]
    home.app.ports.embedder.provide(Another)
    assert await searched(sam, "restaurants Italy") == ["rome"]


async def test_what_another_process_imports_or_merges_is_found_by_meaning(home, sam, cli, tmp_path):
    await home.operator("other").imports(CHATS[1])
    await sam.imports(CHATS[0])
    assert await searched(sam, "restaurants Italy") == []
    await asyncio.to_thread(cli, "import", write_export(tmp_path / "more.zip", CHATS[2]), profile="discord:sam")
    assert await searched(sam, "restaurants Italy") == ["rome"]
    await asyncio.to_thread(cli, "merge", "other", "--yes", profile="discord:sam")
    assert (await searched(sam, "cooking a vegetable broth"))[0] == "soup"


async def test_vectors_leave_memory_when_deleted_idle_or_too_many(home, sam, monkeypatch):
    def held():
        return sum(shelf.size for shelf in nearest.shelves(home.app.db.engine.sync_engine).values())

    first = await stores(sam, "a", "My bicycle has a puncture")
    await stores(sam, "b", "The soup is too salty")
    await sam.do("reindex")
    assert await searched(sam, "bike") == ["a"]
    both = held()
    async with (await sam.context()).write() as space_tx:
        await space_tx.conversations.delete([first])
    monkeypatch.setattr(nearest, "IDLE_SECONDS", 3600)
    assert await searched(sam, "bike") == [] and held() == both / 2
    monkeypatch.setattr(nearest, "IDLE_SECONDS", 0)
    await sam.do("search bike")
    assert held() == 0
    monkeypatch.setattr(nearest, "IDLE_SECONDS", 3600)
    monkeypatch.setattr(nearest, "MOST_BYTES", 1)
    assert await searched(sam, "salted broth") == ["b"] and held() == 0


async def test_source_shows_the_turns_around_and_pages_through_them(home, sam):
    await sam.imports(
        chat("long", *(f"Question about {each}." for each in ["ants", "bees", "cats", "dogs", "eels", "fish"]))
    )
    reply = await sam.press(await sam.do("search dogs"), "Source", 1)
    assert [each["text"] for each in reply.data["messages"][::2]] == [
        f"Question about {each}." for each in ("cats", "dogs", "eels")
    ]
    assert reply.ephemeral and reply.link == "https://chatgpt.com/c/long" and "this one" in reply.items[2].note
    earlier, later = await sam.press(reply, "Earlier"), await sam.press(reply, "Later")
    assert "1 to 4 of 12" in earlier.text and "10 to 12 of 12" in later.text
    assert [each.label for each in earlier.buttons] == ["Later"]
    assert "1 to 5 of 12" in (await sam.do("source long")).text


async def test_source_opens_a_conversation_whose_id_is_a_number(sam):
    await stores(sam, "4711", "Where do bees go in winter?")
    assert (await sam.do("source 4711")).data["conversation"] == "4711"


async def test_source_leads_from_a_memory_to_its_message(sam):
    memory = await sam.has("I keep bees")
    assert "I keep bees. Any ideas?" in text(await sam.do(f"source #{memory}"))
    for wrong in (f"{memory} --quote 2", "999", "9" * 30, "m0"):
        assert (await sam.do(f"source {wrong}")).refused


async def test_odd_questions_and_far_dates_get_an_answer(sam):
    await sam.imports(*CHATS, chat("odd", "İİİİ " * 90 + "100% _sure_ ½ 🐝"))
    await sam.has("I keep bees")
    odd = ("½", "🐝", "100%", "_", "sure", "\u0301", "a " * 999, "ー", "last year --today 0001", "bees --as-of 9999")
    for command in ("search", "recall", "ask"):
        for query in (*odd, "between 2024 and 2020", "999 years ago", "bees --since 0001 --limit 1000"):
            assert not (await sam.do(f"{command} {query}")).refused
        assert "2000 characters" in (await sam.do(f"{command} {'a' * 2001}")).text


async def test_a_filter_finds_what_many_better_matches_would_crowd_out(sam, monkeypatch):
    monkeypatch.setattr(history, "CANDIDATES", 1)
    await sam.imports(chat("many", *["Bees!"] * 12), options="--no-distil")
    await stores(sam, "one", "This longer message mentions bees only in passing", "claude")
    assert await searched(sam, "bees --source claude --limit 1") == ["one"]
