"""Whole imports: accepted advice, other languages, the first cards, and reading a history again."""

import pytest

from skills.distil import run
from skills.distil.builtin import reading
from store.records import Author, Kind, Status
from tests.support.chatgpt import chat
from tests.support.household import household, text

ADVICE = "I recommend SQLite. It needs no server, and your readings are few."
ABROAD = {
    "de": ("Ich wohne in Bremen. Wo kann man gut schwimmen?", "Ich wohne in Bremen"),
    "es": ("Trabajo como enfermero en un hospital. ¿Qué zapatos me compro?", "Trabajo como enfermero en un hospital"),
    "fr": ("J'ai deux chats. Quelles plantes faut-il éviter dans le salon ?", "J'ai deux chats"),
    "ru": ("Я живу в Казани. Куда сходить в выходные?", "Я живу в Казани"),
    "zh": ("我对花生过敏。有什么零食可以推荐？", "我对花生过敏"),
    "ja": ("私は大阪に住んでいます。週末はどこへ行けばいいですか？", "私は大阪に住んでいます"),
}


async def test_accepted_advice_is_a_decision_that_quotes_both_sides_and_waits(sam):
    await sam.do("mode trusting")
    await sam.imports(chat("db", "InfluxDB or SQLite?", "ok, let's go with that", reply=ADVICE))
    (memory,) = await sam.memories()
    assert (memory.kind, memory.status) == (Kind.DECISION, Status.PENDING)
    assert "SQLite" in memory.text and "InfluxDB" not in memory.text
    assert [(each.author, each.quote) for each in memory.evidence] == [
        (Author.PERSON, "ok, let's go with that"),
        (Author.ASSISTANT, "I recommend SQLite."),
    ]
    assert "I recommend SQLite." in text(sam.cards[0])


async def test_six_languages_are_distilled(sam):
    await sam.imports(*(chat(key, said) for key, (said, _) in ABROAD.items()))
    assert sorted(each.text for each in await sam.memories()) == sorted(fact for _, fact in ABROAD.values())


async def test_a_stray_foreign_chat_fetches_nothing_and_is_read_once_the_history_needs_it(sam):
    english = [chat(f"e{number}", f"What is the capital of country number {number}?") for number in range(30)]
    await sam.imports(*english, chat("de", ABROAD["de"][0]))
    assert "1 conversation not in English" in "\n".join(text(each.reply) for each in sam.posts)
    assert await sam.memories() == []
    await sam.imports(chat("fr", ABROAD["fr"][0]))
    assert {each.text for each in await sam.memories()} == {ABROAD["de"][1], ABROAD["fr"][1]}


async def test_the_operator_can_rule_the_multilingual_model_out(tmp_path):
    async with household(tmp_path, multilingual="never") as home:
        report = await home.operator("sam").imports(chat("de", ABROAD["de"][0]))
        assert "1 conversation not in English" in text(report)
        assert await home.operator("sam").memories() == []


async def test_the_first_card_comes_before_the_history_is_read(sam, monkeypatch):
    monkeypatch.setattr(run, "BATCH", 1)
    store, out = run.store, []

    async def watched(job, *rest):
        async with job.app.db.reading(job.space_id) as space_tx:
            out.append(len(await space_tx.posts.open_cards()))
        await store(job, *rest)

    monkeypatch.setattr(run, "store", watched)
    await sam.imports(chat("a", "I have asthma.", date="2026-01-01"), chat("b", "What is a haiku?"))
    assert out == [0, 1]


@pytest.mark.both_engines
async def test_reading_again_replaces_only_what_nobody_answered(sam, monkeypatch):
    facts = ["I live in Hull", "I work as a nurse", "I have two cats", "I play the cello", "I drive a Skoda"]
    missed = "I speak Welsh"
    await sam.do("mode strict")
    with monkeypatch.context() as older:
        candidates = reading._candidates

        def worse(*given):
            for each in candidates(*given):
                each.memory.text = each.memory.text.replace("I drive", "Drive")
                if "Welsh" not in each.quote:
                    yield each

        older.setattr(reading, "_candidates", worse)
        await sam.imports(*(chat(f"c{n}", f"{fact}. Any tips?") for n, fact in enumerate([*facts, missed])))
    kept, rejected, forgotten, edited, _ = (each.id for each in await sam.memories())
    for line in (f"approve {kept}", f"reject {rejected}", f"forget {forgotten} --yes", f"edit {edited} I play viola"):
        assert not (await sam.do(line)).refused

    await sam.do("distil --again --yes")
    assert {each.text: each.status for each in await sam.memories(*Status)} == {
        "I live in Hull": Status.ACTIVE,
        "I work as a nurse": Status.REJECTED,
        "I play viola": Status.PENDING,
        "I drive a Skoda": Status.PENDING,
        missed: Status.PENDING,
    }
    assert not sam.home.holds("two cats")
