"""All that was asked for goes, and nothing else."""

import json
import shutil
import uuid
from pathlib import Path

import pytest

from skills.forget import forgetting
from skills.text.fingerprints import Forgotten
from store.errors import DiskFull
from tests.forget.conftest import meanwhile, stored, talk
from tests.shares.test_fetch import LINK, Handed
from tests.support.chatgpt import chat
from tests.support.household import text

SAID = "I was diagnosed with zorblaxia last spring."
CATS = "I have two cats, can you give me a sourdough recipe?"
RAW = "--no-distil"
OPENING = ("Is Zorblax safe?", "Even daily?")
ORIGINAL = chat("c", *OPENING, title="Quillfeather pills", reply="Wumpus says so.")
BRANCH = chat("b", *OPENING, "And tea?", title="Branch · Quillfeather pills", reply="Wumpus says so.")
LEFT_OF_BRANCH = [*["[forgotten]"] * 5, "And tea?", "Wumpus says so."]


async def test_an_undone_import_leaves_no_word_in_the_index(home, sam):
    await sam.imports(chat("a", "All about zorblax."), options=RAW)
    await sam.do("undo-import --yes")
    assert not home.holds("zorblax")


async def test_words_that_only_the_index_still_has_go_too(home, sam):
    task = (await sam.imports(chat("a", "All about zorblax."), options=RAW)).task
    async with (await sam.context()).write() as space_tx:
        await space_tx.imports.take_back(task, await space_tx.imports.touched(task))
    assert home.holds("zorblax")
    assert "nothing" in (await sam.do("forget --topic zorblax")).text and not home.holds("zorblax")


@pytest.mark.parametrize("previewed", [False, True])
async def test_what_an_import_stores_meanwhile_goes_too(home, sam, illness, monkeypatch, previewed):
    preview = await sam.do(f"forget {illness[0]}")
    meanwhile(monkeypatch, lambda: talk(sam, "late", "Late", f"Hello. {SAID}"))
    report = await (sam.press(preview, "Forget") if previewed else sam.do(f"forget {illness[0]} --yes"))
    assert report.data["confirmed"] and not home.holds("zorblax")


async def test_but_something_new_is_previewed_first(sam, illness, monkeypatch):
    preview = await sam.do("forget --topic zorblaxia")
    meanwhile(monkeypatch, lambda: talk(sam, "late", "Late", "Jo has zorblaxia too."))
    assert "has changed" in (await sam.press(preview, "Forget")).text and len(await sam.memories()) == 2


async def test_a_later_branch_brings_nothing_back(home, sam):
    await sam.imports(ORIGINAL, options=RAW)
    await sam.do("forget --conversation c --yes")
    await sam.imports(BRANCH, chat("other", OPENING[0], reply="Wumpus says so."), options=RAW)
    assert await stored(sam, "b") == LEFT_OF_BRANCH
    assert await stored(sam, "other") == ["Chat other", OPENING[0], "Wumpus says so."]


async def test_a_renamed_branch_of_a_cut_conversation_is_known_by_its_messages_ids(home, sam):
    def with_ids(conversation):
        written = json.dumps(conversation)
        for number in range(6):
            written = written.replace(f"{conversation['id']}-{number}", str(uuid.UUID(int=number)))
        return json.loads(written)

    await sam.imports(with_ids(chat("c", "Is Zorblax safe? I fear Wumpuses.")), options=RAW)
    await sam.do("forget --topic zorblax --yes")
    await sam.do("forget --conversation c --yes")
    await sam.imports(with_ids(chat("b", "Is Zorblax safe? I fear Wumpuses.", "And tea?")), options=RAW)
    assert not home.holds("wumpus") and (await stored(sam, "b"))[3] == "And tea?"


async def test_a_stored_branch_is_named_and_loses_what_it_shares(sam):
    await sam.imports(ORIGINAL, BRANCH, options=RAW)
    preview = await sam.do("forget --conversation c")
    assert "1 branch" in preview.text and (await sam.press(preview, "Forget")).data["confirmed"]
    assert await stored(sam, "b") == LEFT_OF_BRANCH


async def test_a_branch_whose_shared_messages_were_cut_already_loses_its_title(sam):
    other = chat("other", "Buy Zorblax?", "Sell Zorblax?", title="Shares", reply="Zorblax is dear.")
    await sam.imports(ORIGINAL, BRANCH, other, options=RAW)
    await sam.do("forget --topic zorblax,daily,wumpus --yes")
    await sam.do("forget --conversation c --yes")
    assert (await stored(sam, "b"))[0] == "[forgotten]" and (await stored(sam, "other"))[0] == "Shares"


async def test_a_stored_branch_that_is_no_evidence_loses_the_replies_too(home, sam):
    (memory,) = await talk(sam, "c", "Cooking", SAID, "With zorblaxia, rest.", facts=[SAID])
    await talk(sam, "b", "Cooking", SAID, "With zorblaxia, rest.", "And tea?")
    await sam.do(f"forget {memory} --yes")
    assert await stored(sam, "b") == ["Cooking", "[forgotten]", "[forgotten]", "And tea?"]


@pytest.mark.parametrize("what", ["1", "--topic zorblaxia", "--conversation c"])
@pytest.mark.parametrize("way", ["before", "after", "flag"])
async def test_other_spaces_are_offered(home, sam, what, way):
    for space in ("personal", "work"):
        await sam.do(f"space {space}")
        await talk(sam, "c", "Cooking", SAID, facts=[SAID])
    await talk(sam, "d", "Buses", "Which bus?")
    await sam.do("space personal")
    if way == "flag":
        report = await sam.do(f"forget {what} --all-spaces --yes")
    else:
        offer = await sam.do(f"forget {what} {'--yes' * (way == 'after')}")
        assert "Your space “work” has it too" in text(offer) and home.holds("zorblax")
        preview = await sam.press(offer, "In all my spaces" if way == "before" else "Forget in “work” too")
        report = await sam.press(preview, "Forget")
    assert report.data["confirmed"] and not home.holds("zorblax")
    await sam.do("space work")
    assert await stored(sam, "d")


async def test_a_conversation_that_only_another_space_has_is_pointed_to(sam):
    await talk(sam, "c", "Cooking", SAID)
    await sam.do("space work")
    assert "Add --space personal" in (await sam.do("forget --conversation c --all-spaces --yes")).text


async def test_another_space_loses_the_replies_though_it_has_no_memory_of_it(home, sam):
    await talk(sam, "c", "Cooking", SAID, "With zorblaxia, rest.")
    await sam.do("space work")
    (memory,) = await talk(sam, "c", "Cooking", SAID, facts=[SAID])
    assert (await sam.do(f"forget {memory} --all-spaces --yes")).data["confirmed"] and not home.holds("zorblax")


async def test_a_title_that_was_cut_from_a_branch_does_not_come_with_the_original(home, sam):
    await sam.imports(BRANCH, options=RAW)
    await sam.do("forget --topic quillfeather --yes")
    await sam.imports(ORIGINAL, options=RAW)
    assert not home.holds("quillfeather")


async def test_a_merge_deletes_the_export_that_has_what_the_other_forgot(home, sam):
    kim = home.member("kim")
    for each in (sam, kim):
        await talk(each, "c", "Chat", SAID)
    (export,) = (await kim.do("export --format jsonl")).files
    await sam.do("forget --topic zorblaxia --yes")
    assert export.exists()
    await home.operator("discord:sam").do("merge discord:kim --yes")
    assert not export.exists()


async def test_a_task_and_its_comments_do_not_return_with_an_earlier_export(home, sam):
    await sam.do("task add Ring Quillfeather")
    await sam.do("task comment 1 Quillfeather was out.")
    saved = shutil.copy((await sam.do("export --format jsonl")).files[0], home.scratch)
    await sam.do("forget --topic quillfeather --yes")
    await sam.do("import --yes", Path(saved))
    assert not home.holds("quillfeather")


async def test_a_name_goes_from_whom_a_memory_is_about(home, sam):
    kept = await sam.has("My son plays chess", subject="child:Quillfeather")
    assert (await sam.do("forget --topic quillfeather --yes")).data["confirmed"]
    assert (await sam.memory(kept)).subject == "child" and not home.holds("quillfeather")


async def test_only_the_facts_own_words_are_cut(sam):
    recipe = "Keep the cats out. For a sourdough recipe, mix flour and water."
    facts = [("Has two cats", CATS)]
    (cats,) = await talk(sam, "c", "Sourdough recipe", CATS, recipe, "My sourdough is flat.", facts=facts)
    assert (await sam.do(f"forget {cats} --yes")).data["confirmed"]
    assert await stored(sam, "c") == [
        "Sourdough recipe",
        "[forgotten] can you give me a sourdough recipe?",
        "[forgotten] For a sourdough recipe, mix flour and water.",
        "My sourdough is flat.",
    ]


@pytest.mark.parametrize(
    ("fact", "said", "reply"),
    [
        ("Has two cats", "I have two cats, who are getting old.", "Old cats sleep."),
        ("Has two cats", "I have two cats, do cats eat bread?", "A cat may."),
        ("Has a daughter", "My daughter Quillfeather is six.", "Quillfeather may like owls."),
        ("Has a rare illness", "I have a rare case of zorblaxia.", "With zorblaxia, rest."),
    ],
)
async def test_what_still_gives_the_fact_away_goes(sam, fact, said, reply):
    (memory,) = await talk(sam, "c", "Chat", said, reply, "I have a bike too.", facts=[(fact, said)])
    await sam.do(f"forget {memory} --yes")
    assert await stored(sam, "c") == ["Chat", "[forgotten]", "[forgotten]", "I have a bike too."]


async def test_an_import_leaves_what_a_later_one_added(home, sam):
    first = await sam.imports(chat("a", "All about Zorblax.", title="Zorblax"), ORIGINAL, options=RAW)
    later = chat("a", "All about Zorblax.", "And now owls.", title="Zorblax"), BRANCH
    await sam.imports(*later, options=RAW)
    branch = await stored(sam, "b")

    report = await sam.do(f"forget --import {first.task} --yes")

    await sam.imports(*later, options=RAW)
    assert await stored(sam, "a") == [*["[forgotten]"] * 3, "And now owls.", "Here you go."]
    assert await stored(sam, "b") == branch and "stay in 1 branch" in report.text and not await stored(sam, "c")


@pytest.mark.parametrize("what", ["1", "--topic zorblaxia", "--topic cooking", "--import 1"])
async def test_what_may_return_returns(sam, what):
    turns = f"{SAID} I live in Leeds.", "Thanks."
    await sam.imports(chat("c", turns[0], title="Cooking with zorblaxia"))
    await sam.imports(export := chat("c", *turns, title="Cooking with zorblaxia"))
    before, quotes = await stored(sam, "c"), {each.evidence[0].quote for each in await sam.memories()}
    await sam.do(f"forget {what} --may-return --yes")
    assert await stored(sam, "c") != before and len(quotes) == 2

    await sam.imports(export)

    assert await stored(sam, "c") == before and {each.evidence[0].quote for each in await sam.memories()} == quotes
    assert (await sam.do("search zorblaxia")).data


async def test_a_shares_files_stay_if_nothing_was_erased(home, sam, monkeypatch):
    async def full(*_, **__):
        raise DiskFull

    home.app.ports.share_pages.provide(Handed)
    await sam.do(f"fetch {LINK}")
    monkeypatch.setattr(forgetting, "carry_out", full)
    assert "Nothing was lost" in (await sam.do(f"forget --conversation {LINK} --yes")).text
    assert len(list(home.data.glob("profiles/**/*.*"))) == 2


@pytest.mark.parametrize("word", ["dream", "import", "memory", "reading", "done"])
async def test_a_topic_that_the_bot_uses_too_is_confirmed(sam, word):
    await sam.imports(chat("c", f"I had a {word} about owls."), options=RAW)
    await sam.has("I keep bees", "pending")
    await sam.do("dream")
    async with (await sam.context()).read() as space_tx:
        titles = [each.title for each in await space_tx.tasks.all()]

    assert (await sam.do(f"forget --topic {word} --yes")).data["confirmed"]

    async with (await sam.context()).read() as space_tx:
        assert [each.title for each in await space_tx.tasks.all()] == titles and len(titles) > 1


async def test_a_merge_reads_and_compares_before_it_takes_the_write_lock(home, monkeypatch):
    one, two = home.operator("one"), home.operator("two")
    for each in (one, two):
        await talk(each, "c", "Chat", SAID, "Rest now.", facts=[SAID])
    await one.do("forget --topic zorblaxia --yes")
    await one.has("I live in Leeds")
    await two.has("I live in York")
    locked = {"read": [], "compared": []}

    def spy(owner, name, calls):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(home.app.db.turn.locked()) or real(*a, **k))

    spy(Forgotten, "echoes", locked["read"])
    spy(type(home.app.ports.networks().english), "run", locked["compared"])
    assert (await one.do("merge two --yes")).data["forgotten"] == 1
    assert all(calls and not any(calls) for calls in locked.values()), locked
