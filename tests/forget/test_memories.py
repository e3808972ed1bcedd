import json
import random
import sqlite3
import zipfile
from contextlib import closing

from skills.core.errors import Unavailable
from skills.core.hooks import Line
from skills.forget import sweep
from store.errors import DiskFull
from store.records import Status
from tests.forget.conftest import meanwhile, stored, talk
from tests.support.chatgpt import chat, write_export
from tests.support.household import text


async def test_the_preview_changes_nothing_and_its_button_erases(home, sam, illness):
    preview = await sam.do(f"forget {illness[0]}")
    assert preview.question and "1 memory, 2 passages, 1 title" in preview.text
    assert len(await sam.memories()) == 2 and home.holds("zorblax")

    report = await sam.press(preview, "Forget")

    assert report.data["confirmed"] and "Backups" in text(report)
    assert not home.holds("zorblax")
    assert await stored(sam, "c1") == [
        "[forgotten]",
        "Hello there. [forgotten] I live in Leeds. What can I cook?",
        "Sorry to hear it. [forgotten]\nTry a lentil soup.",
    ]
    (kept,) = await sam.memories()
    assert [each.quote for each in kept.evidence] == ["I live in Leeds"]


async def test_the_other_fact_of_one_sentence_keeps_its_quote(home, sam):
    said = "My cat Quillfeather is ill and I live in Leeds, so where is a vet?"
    cat, _ = await talk(sam, "c", "Vets", said, facts=["My cat Quillfeather is ill", "I live in Leeds"])
    await sam.do(f"forget {cat} --yes")
    assert (await stored(sam, "c"))[1] == "[forgotten] I live in Leeds, so where is a vet?"
    assert [each.evidence[0].quote for each in await sam.memories()] == ["I live in Leeds"]
    assert not home.holds("quillfeather")


async def test_a_memory_that_rests_on_the_same_words_is_named_and_goes_too(home, sam):
    quote = "I breed Quillfeather hens in Leeds"
    first, _ = await talk(
        sam, "c", "Hens", quote, facts=[("Breeds Quillfeather hens", quote), ("Lives in Leeds", quote)]
    )
    preview = await sam.do(f"forget {first}")
    assert "Lives in Leeds" in text(preview) and "goes too" in text(preview)
    await sam.press(preview, "Forget")
    assert await sam.memories() == []


async def test_the_quote_goes_wherever_it_stands_and_mere_mentions_are_offered(home, sam, illness):
    await talk(sam, "c2", "Draft", "Dear Jo,\nI WAS diagnosed  with\nzorblaxia, last spring!\nLove, Sam")
    await talk(sam, "c3", "Science", "Is zorblaxia catching? And is flu, in spring?")

    report = await sam.do(f"forget {illness[0]} --yes")

    assert (await stored(sam, "c2"))[1] == "Dear Jo,\n[forgotten]\nLove, Sam"
    assert report.data["elsewhere"] == {"conversations": 1, "memories": 0}
    assert "zorblax" not in text(report).lower()
    choice = await sam.press(report, "Look at those")
    assert [(each.text, each.note) for each in choice.items] == [
        ("spring", "1 conversation"),
        ("zorblaxia", "1 conversation"),
    ]
    await sam.press(await sam.press(choice, "Preview", item=2), "Forget")
    assert home.holds("in spring")
    assert (await stored(sam, "c3"))[1] == "[forgotten] And is flu, in spring?"
    assert not home.holds("zorblax")


async def test_history_caches_tasks_household_and_files_are_reached(home, sam, illness):
    ctx, words = await sam.context(), "I was diagnosed with zorblaxia last spring"
    await sam.do(f"share-memory {illness[0]}")
    await sam.do(f"edit {illness[0]} I have a rare thing called wumpitis")
    await sam.do(f"task add Tell Jo: {words}")
    await sam.do(f"task comment 1 Done that. {words}.")
    async with ctx.write() as space_tx:
        await space_tx.model_cache.put([(1, "digest", [{"claim": "Has zorblaxia"}])])
    folder = home.app.folder(ctx.profile, "reports")
    (folder / "a.json").write_text(json.dumps({"text": words.replace(" ", "\n")}))
    (folder / "other.md").write_text("I live in Leeds")
    with zipfile.ZipFile(folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("memories.md", words * 20)

    report = await sam.do(f"forget {illness[0]} --yes")

    assert report.data["confirmed"] and "Deleted 2 files" in report.text
    assert not home.holds("zorblax") and not home.holds("wumpitis")
    assert [each.name for each in folder.iterdir()] == ["other.md"]
    assert "Done that. [forgotten]" in text(await sam.do("task show 1"))


async def test_cards_leave_the_chat_and_queued_ones_are_never_sent(home, sam):
    (sent,) = await talk(sam, "a", "A", "I keep a Quillfeather", facts=["I keep a Quillfeather"], status=Status.PENDING)
    assert len(sam.cards) == 1
    chat_platform = home.app.platforms["discord"]
    chat_platform.failure = Unavailable("Down.", 3600)
    (queued,) = await talk(sam, "b", "B", "I fear Wumpuses", facts=["I fear Wumpuses"], status=Status.PENDING)
    assert home.holds("Keep this?")
    chat_platform.failure = None

    await sam.do(f"forget {sent} {queued} --yes")

    assert sam.cards == [] and not home.holds("quillfeather") and not home.holds("wumpus")


async def test_nothing_is_left_in_a_busy_file_while_another_process_has_it_open(home, sam, illness):
    for number in range(30):
        await talk(sam, f"f{number}", "Filler", *(f"Line {number} {at} " + "padding " * (at * 9) for at in range(12)))
    other = sqlite3.connect(home.data / "hearthkeep.db")
    other.execute("SELECT count(*) FROM messages").fetchall()
    await sam.do(f"forget {illness[0]} --yes")
    assert not home.holds("zorblax")
    assert other.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    other.close()


async def test_a_reader_that_holds_the_log_is_reported_and_outwaited(home, sam, illness, monkeypatch):
    monkeypatch.setattr("store.compaction.READERS_MAY_TAKE_MS", 50)
    other = sqlite3.connect(home.data / "hearthkeep.db", isolation_level=None)
    other.execute("BEGIN")
    other.execute("SELECT count(*) FROM messages").fetchall()

    report = await sam.do(f"forget {illness[0]} --yes")

    assert not report.data["confirmed"] and "keep trying" in text(report) and home.holds("zorblax")
    other.execute("COMMIT")
    await home.bot.do_chores()
    assert not home.holds("zorblax")
    other.close()


async def test_other_people_keep_their_words_and_are_not_given_away(home, sam, illness):
    kim = home.member("kim")
    await kim.has("I was diagnosed with zorblaxia last spring")
    assert (await kim.do(f"forget {illness[0]} --yes")).refused

    report = await sam.do(f"forget {illness[0]} --yes")

    assert report.data["confirmed"] and not any(report.data["elsewhere"].values())
    assert (await kim.memories())[0].evidence[0].quote == "I was diagnosed with zorblaxia last spring"


async def test_kept_originals_and_other_spaces_are_named(home, sam, illness):
    ctx = await sam.context()
    original = write_export(home.app.folder(ctx.profile, "uploads") / "kept", chat("x", "Anything."))
    await sam.do("space work")
    await sam.has("I was diagnosed with zorblaxia last spring")
    await sam.do("space personal")
    report = text(await sam.do(f"forget {illness[0]} --yes"))
    assert "1 original file" in report and "“work”" in report and original.exists()


async def test_whoever_wrote_copies_is_told_and_heard(home, sam, illness, monkeypatch):
    async def remover(app, erased):
        assert list(erased.memory_ids) == illness[:1]
        assert erased.holds("- I was diagnosed with zorblaxia last spring") and not erased.holds("I live in Leeds")
        return [Line("Removed 1 entry from an agent."), Line("A server that is down.", reached=False)]

    monkeypatch.setattr("skills.forget.sweep.COPY_REMOVERS", [remover])
    report = await sam.do(f"forget {illness[0]} --yes")
    assert "Removed 1 entry" in report.text and "A server that is down." in report.data["out_of_reach"]
    assert not report.data["confirmed"]


async def test_what_names_nothing_is_refused(sam, illness):
    assert "To forget words" in (await sam.do("forget zorblaxia --yes")).text
    for what in ("", "999", "--topic the", "--import 7", "--conversation x"):
        assert (await sam.do(f"forget {what} --yes")).refused
    assert len(await sam.memories()) == 2


async def test_chinese(home, sam):
    (fact,) = await talk(
        sam, "c", "花生过敏食谱", "我对花生过敏。晚饭吃什么？", "请避免花生。试试米饭。", facts=["我对花生过敏"]
    )
    await sam.do(f"forget {fact} --yes")
    assert await stored(sam, "c") == ["[forgotten]", "[forgotten]晚饭吃什么？", "[forgotten]试试米饭。"]
    assert not home.holds("花生")


async def test_a_title_that_is_the_start_of_the_quote_goes(sam):
    said = "I never want to talk about work at home"
    (fact,) = await talk(sam, "c", "I never want to ta", said, facts=[said])
    await sam.do(f"forget {fact} --yes")
    assert await stored(sam, "c") == ["[forgotten]", "[forgotten]"]


async def test_own_tasks_are_cut_only_as_previewed(sam, illness):
    await sam.do("task add Cooking with Zorblaxia: buy the book")
    await sam.do("task add Tell Jo I was diagnosed with zorblaxia last spring")
    preview = await sam.do(f"forget {illness[0]}")
    assert "1 board entry" in preview.text

    report = await sam.press(preview, "Forget")

    titles = {each["title"] for each in (await sam.do("board")).data["to do"]}
    assert titles == {"Cooking with Zorblaxia: buy the book", "[forgotten]"} and "also in 1 board entry" in report.text


async def test_vectors_of_changed_messages_go_and_search_still_works(home, sam):
    await sam.imports(chat("c", "My daughter is called Quillfeather. Which owls are the largest?"))
    await sam.do("recall daughter")
    with closing(sqlite3.connect(home.data / "hearthkeep.db")) as db:
        before = db.execute("SELECT vectors FROM sentence_vectors").fetchone()[0]

    await sam.do("forget --topic quillfeather --yes")

    assert not any(before[:64] in path.read_bytes() for path in home.data.glob("hearthkeep.db*"))
    assert [each["text"] for each in (await sam.do("search owls")).data][:1] == [
        "[forgotten] Which owls are the largest?"
    ]


async def test_a_quote_that_arrives_while_the_plan_is_made_keeps_its_place(sam, illness, monkeypatch):
    async def quote():
        async with (await sam.context()).write() as space_tx:
            (memory,) = await space_tx.memories.some(illness[1:])
            await space_tx.memories.add_evidence(memory.id, memory.evidence[0].message_id, 74, 90)

    meanwhile(monkeypatch, quote)
    await sam.do(f"forget {illness[0]} --yes")
    assert [each.quote for each in (await sam.memory(illness[1])).evidence] == ["I live in Leeds", "What can I cook?"]


async def test_whatever_is_forgotten_the_other_quotes_read_as_before(home, sam):
    chance = random.Random(7)
    facts = [
        f"I own {chance.choice(['é', '花', '🙂', 'the'])} {name}ulon"
        for name in ("zib", "vex", "quo", "jat", "kry", "wof")
    ]
    said = "".join(each + chance.choice([". ", ", and ", "\n", "!  ", " "]) for each in facts)
    left = dict(zip(await talk(sam, "c", "Things", said, said.upper(), facts=facts), facts, strict=True))
    for memory_id in chance.sample(sorted(left), len(left)):
        await sam.do(f"forget {memory_id} --yes")
        assert not home.holds(left.pop(memory_id).split()[-1])
        assert {each.id: each.evidence[0].quote for each in await sam.memories()} == left


async def test_a_full_disk_is_reported_and_the_sweep_stays_pending(home, sam, illness, monkeypatch):
    async def full(*_):
        raise DiskFull

    with monkeypatch.context() as patch:
        patch.setattr("skills.forget.sweep._reindex", full)
        report = await sam.do(f"forget {illness[0]} --yes")
        await sweep.finish(home.app)
    assert not report.data["confirmed"] and home.holds("zorblax")
    await sweep.finish(home.app)
    assert not home.holds("zorblax")
