import pytest

from tests.forget.conftest import stored, talk
from tests.shares.test_fetch import LINK, SHARE, Handed
from tests.support.chatgpt import chat
from tests.support.household import household, text


async def buttons(member):
    async with (await member.context()).read() as space_tx:
        cells = await space_tx.traces.cells()
    return repr([each.value for each in cells if each.table == "actions"]).lower()


@pytest.mark.both_engines
async def test_a_topic_goes_from_every_conversation_and_no_button_holds_it(home, sam, illness):
    await talk(sam, "c2", "Trips", "Is Kraków far? Zorblaxias are rare. Planning is hard.", "About ZORBLAXIA: rest.")
    await sam.do("task add Ask about zorblaxia")

    preview = await sam.do('forget --topic "my zorblaxia, krakow, ann"')
    assert "places" in (held := await buttons(sam)) and "zorblax" not in held and "krak" not in held
    report = await sam.press(preview, "Forget")

    assert report.data["confirmed"] and not home.holds("zorblax") and not home.holds("kraków")
    assert await stored(sam, "c2") == ["Trips", "[forgotten] Planning is hard.", "[forgotten]"]
    assert [each.text for each in await sam.memories()] == ["I live in Leeds"]


async def test_a_topic_of_several_words_needs_them_all_in_one_sentence(sam):
    await talk(sam, "c", "Work", "The job at Acme was dull. Acme makes anvils. I want a job.")
    await sam.do('forget --topic "Acme job" --yes')
    assert (await stored(sam, "c"))[1] == "[forgotten] Acme makes anvils. I want a job."


async def test_a_topic_is_found_in_its_other_forms_but_a_name_is_not_cut_short(sam):
    gone = "My cat is old. The therapy helps. The divorce hurt. We are divorcing. I told James."
    await talk(sam, "c", "Life", gone, "Jam is new. Good news.")
    await sam.press(await sam.do('forget --topic "cats, therapies, divorced, James, news"'), "Forget")
    assert (await stored(sam, "c"))[1:] == ["[forgotten]", "Jam is new. [forgotten]"]


async def test_a_whole_field_is_a_topic(sam):
    await talk(sam, "c", "Notes", "I take insulin daily. I like jazz.", facts=["I take insulin daily", "I like jazz"])
    await sam.press(await sam.do("forget --topic health"), "Forget")
    assert [each.text for each in await sam.memories()] == ["I like jazz"]


async def test_a_topic_that_is_the_bots_own_word_breaks_nothing(sam, illness):
    await sam.imports(chat("x", "That person is done with active imports."), options="--no-distil")
    await sam.do('forget --topic "person, done, active, import, chatgpt" --yes')
    assert len(await sam.memories()) == 2
    assert not (await sam.do("board")).refused and not (await sam.do("task show 1")).refused


async def test_a_topic_only_on_the_board(home, sam):
    await sam.do("task add Ring Quillfeather")
    await sam.press(await sam.do("forget --topic quillfeather"), "Forget")
    assert not home.holds("quillfeather")
    assert "nothing" in (await sam.do("forget --topic quillfeather")).text


async def test_the_button_erases_no_more_than_was_previewed(sam, illness):
    preview = await sam.do("forget --topic zorblaxia")
    await sam.has("My sister has zorblaxia too")

    again = await sam.press(preview, "Forget")

    assert again.question and "has changed" in again.text and len(await sam.memories()) == 3
    assert (await sam.press(again, "Forget")).data["memories"] == 2
    assert (await sam.press(again, "Forget")).refused


async def test_a_conversation_takes_only_the_memories_that_rest_on_it_alone(home, sam, illness):
    await sam.do(f"edit {illness[1]} I live in Leeds, on Wumpus Street")
    await talk(sam, "c2", "Buses", "I live in Leeds. Which bus?", facts=[(illness[1], "I live in Leeds")])

    await sam.press(await sam.do('forget --conversation "cooking with zorblaxia"'), "Forget")

    assert await stored(sam, "c1") is None
    (kept,) = await sam.memories()
    assert (kept.text, [each.conversation for each in kept.evidence]) == ("I live in Leeds", ["c2"])
    assert not any(map(home.holds, ("zorblax", "lentil", "wumpus")))


async def test_an_import_takes_what_it_added_and_leaves_the_rest(home, sam):
    await sam.imports(chat("a", "First words."), options="--no-distil")
    later = chat("a", "First words.", "Then came Quillfeather."), chat("b", "All about Wumpuses.")
    second = await sam.imports(*later, options="--no-distil")

    report = await sam.press(await sam.do(f"forget --import {second.task}"), "Forget")

    assert report.data["conversations"] == 1 and report.data["confirmed"]
    await sam.imports(*later, options="--no-distil")
    assert (await stored(sam, "a"))[1:] == ["First words.", "Here you go.", "[forgotten]", "[forgotten]"]
    assert not home.holds("quillfeather") and not home.holds("wumpus")


async def test_an_import_made_by_mistake_may_return(sam):
    first = await sam.imports(chat("a", "Wrong space."), options="--no-distil")
    await sam.do(f"forget --import {first.task} --may-return --yes")
    assert await stored(sam, "a") is None
    await sam.imports(chat("a", "Wrong space."), options="--no-distil")
    assert await stored(sam, "a")


@pytest.mark.both_engines
async def test_erase_me_offers_the_export_then_leaves_nothing(home, sam, illness):
    kim, old = home.member("kim"), home.operator("oldname")
    await kim.has("I row on Sundays")
    await old.has("I collect Wumpus stamps")
    (home.app.folder((await old.context()).profile, "keys") / "model-1").write_text("k")
    await home.operator(sam.peer).do("merge oldname --yes")
    await sam.do(f"share-memory {illness[0]}")
    await sam.has("I keep a Quillfeather", "pending")
    name = (await sam.context()).profile.name
    assert sam.cards

    asked = await sam.do("erase-me")
    assert "Export first" in text(asked) and len(await sam.memories()) == 4
    report = await sam.press(asked, "Erase everything")

    assert report.data["confirmed"] and sam.posts == []
    assert not any(map(home.holds, ("zorblax", "leeds", "wumpus", "quillfeather", "oldname", name)))
    assert not (home.data / "profiles" / "oldname").exists()
    assert len(await kim.memories()) == 1 and (await kim.do("household")).data == []
    assert await sam.memories() == []


async def test_erase_me_asks_again_after_a_merge(home, sam, illness):
    asked = await sam.do("erase-me")
    await home.operator("other").has("I row on Sundays")
    await home.operator(sam.peer).do("merge other --yes")
    assert (await sam.press(asked, "Erase everything")).question


async def test_a_shares_files_and_the_message_that_carried_them_go(home, sam):
    home.app.ports.share_pages.provide(Handed)
    await sam.do(f"fetch {LINK}")
    assert len(list(home.data.glob("profiles/**/*.*"))) == 2 and any(each.files for each in sam.inbox)

    report = await sam.do(f"forget --conversation {LINK} --yes")

    assert "Deleted 2 files" in report.text and list(home.data.glob("profiles/**/*.*")) == []
    assert not any(each.files for each in sam.inbox) and not home.holds(SHARE.title)
    assert report.data["confirmed"] and not home.holds(LINK.rpartition("/")[2])


@pytest.mark.parametrize("into", ["wumpus/2026/notes.md", "wumpus/exports", "wumpus-shares"])
@pytest.mark.parametrize("what", ["--topic dough", "--topic wumpus", f"--conversation {LINK}"])
async def test_the_names_that_were_chosen_for_a_shares_files_go_with_them(home, sam, what, into):
    home.app.ports.share_pages.provide(Handed)
    await sam.do(f"fetch {LINK} --into {into}")
    (folder,) = home.data.glob("profiles/*/wumpus*")

    assert (await sam.do(f"forget {what} --yes")).data["confirmed"]

    assert not folder.exists() and folder.parent.exists() and not home.holds("wumpus")


async def test_our_own_names_headings_and_styles_take_no_share_with_them(home, sam):
    home.app.ports.share_pages.provide(Handed)
    await sam.do(f"fetch {LINK}")
    await talk(sam, "c", "Money", "Are my shares safe? What font is this? Name a source.")
    await sam.do("forget --topic shares,font,source --yes")
    assert len(list(home.data.glob("profiles/*/chatgpt-shares/*"))) == 2


async def test_a_running_import_starts_again_from_what_is_left(home, sam, illness):
    started = await sam.imports(
        chat("later", "I was diagnosed with zorblaxia last spring."), options="--no-distil", drain=False
    )
    async with home.app.db.write() as tx:
        await tx.queue.claim(["import"], "elsewhere:1", 600)

    await sam.do(f"forget {illness[0]} --yes")

    assert (await sam.do(f"task show {started.task}")).data["status"] == "done"
    assert (await stored(sam, "later"))[1] == "[forgotten]"


async def test_kept_originals_are_named_and_go_only_with_their_import(tmp_path):
    async with household(tmp_path, keep_originals=True) as home:
        sam = home.member("sam")
        first = await sam.imports(chat("a", "All about Wumpuses."), chat("b", "Other words."), options="--no-distil")
        (original,) = home.data.glob("profiles/*/originals/*")
        await sam.imports(chat("c", "More words."), options="--no-distil")

        assert "2 original files" in text(await sam.do("forget --topic wumpuses --yes")) and original.exists()
        assert "1 original file" in text(await sam.do(f"forget --import {first.task} --yes")) and not original.exists()
