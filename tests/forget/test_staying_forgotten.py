import json
import shutil
import sqlite3
import subprocess
import sys
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.text.matching import Needles, fold
from skills.text.spans import cut, joined, moved, overlaps
from tests.forget.conftest import stored, talk
from tests.support.chatgpt import chat, write_export

SAID = "My daughter is called Zoë Quillfeather."
FIRST = chat(
    "c",
    f"{SAID} What is a good bedtime story?",
    title="Stories for Quillfeather",
    reply="Tell Quillfeather about owls.",
)


def holds(folder, words):
    return any(words.encode() in path.read_bytes().lower() for path in folder.rglob("*") if path.is_file())


async def forgets_her(member):
    await member.imports(FIRST)
    ids = [str(each.id) for each in await member.memories() if "Quillfeather" in each.text]
    assert (await member.do(f"forget {' '.join(ids)} --yes")).data["confirmed"]


async def test_it_does_not_return_with_the_same_a_resaved_or_a_later_export(home, sam):
    await forgets_her(sam)
    resaved = chat("other-id", unicodedata.normalize("NFD", SAID).upper().replace(" ", "  ") + "\r\nAnd a poem?")
    later = chat("c", f"{SAID} What is a good bedtime story?", "Quillfeather liked it! Another one?")

    for export in (FIRST, resaved, later):
        await sam.imports(export)

    assert not home.holds("quillfeather") and await sam.memories() == []
    assert (await stored(sam, "c"))[3] == "[forgotten] Another one?"


async def test_it_does_not_return_with_our_own_markdown(home, sam):
    await sam.imports(FIRST)
    (memory,) = await sam.memories()
    await sam.do(f"approve {memory.id}")
    await sam.do(f"edit {memory.id} Has a girl (six) named Quillfeather")
    saved = shutil.copy((await sam.do("export --format markdown")).files[0], home.scratch)
    await sam.do(f"forget {memory.id} --yes")
    await sam.do("import --yes", Path(saved))
    assert not home.holds("quillfeather")


@pytest.mark.parametrize("layout", ["gbrain", "openclaw", "obsidian", "markdown", "hermes"])
async def test_it_does_not_return_with_an_export_for_an_agent(home, tmp_path, layout):
    one = home.operator("one")
    await one.imports(FIRST, chat("d", "I live in Leeds. Which bus goes to the station?"))
    await one.do("approve 1 2")
    await one.do(f"export --format {layout} --to {tmp_path / layout}")
    assert holds(tmp_path / layout, "quillfeather")
    copy = shutil.copytree(tmp_path / layout, tmp_path / "copy")  # Out of the reach of forgetting.
    await one.do("forget 1 --yes")
    await one.do(f"import {copy} --yes")
    assert not home.holds("quillfeather")
    kept = [each.text for each in await one.memories()]
    assert kept[0] == "I live in Leeds" and (layout == "hermes" or not kept[1:])


async def test_what_an_agent_added_to_our_page_is_imported_without_the_portrait(home, tmp_path):
    one, two = home.operator("one"), home.operator("two")
    await one.has("I live in Leeds")
    await one.do(f"export --format openclaw --to {tmp_path / 'out'}")
    page = tmp_path / "out/USER.md"
    page.write_text(page.read_text() + "- Keeps bees on the roof\n\n## Notes\n\n- Editor: uses Vim\n")
    await two.do(f"import {page} --yes")
    assert {each.text for each in await two.memories()} == {"Keeps bees on the roof", "Editor: uses Vim"}


@pytest.mark.parametrize("what", ["1", "--topic quillfeather"])
@pytest.mark.parametrize("merged", [False, True])
async def test_it_does_not_return_in_the_replies_of_a_branch(home, what, merged):
    one, two = home.operator("one"), home.operator("two")
    await one.imports(FIRST)
    await one.do(f"forget {what} --yes")
    branch = chat("b", f"{SAID} What is a good bedtime story?", "And a song?", reply="Quillfeather may hum. Try it.")
    await (two if merged else one).imports(branch, options="--no-distil")
    if merged:
        await one.do("merge two --yes")
    assert not home.holds("quillfeather") and (await stored(one, "b"))[3:] == ["And a song?", "[forgotten] Try it."]


def test_it_does_not_return_as_the_name_of_a_file(cli, tmp_path):
    cli("import", write_export(tmp_path / "quillfeather.zip", FIRST), "--yes")
    cli("forget", cli("memories")[0]["id"], "--yes")
    assert not holds(cli.data, "quillfeather")
    named = write_export(tmp_path / "for_Quillfeather.zip", FIRST, chat("d", "Hello"))
    assert cli("import", named, "--no-distil")["conversations"]["imported"] == 1
    assert not holds(cli.data, "quillfeather")


@pytest.mark.parametrize(
    ("word", "found", "spared"),
    [("car", "cars", "card cares caring"), ("jog", "jogs jogged jogging", ""), ("box", "boxes boxed boxing", "")],
)
def test_a_topics_word_takes_only_its_own_endings(word, found, spared):
    words = f"{found} {spared}"
    assert [words[start:end] for start, end in Needles(topics=[[word]]).find(words)] == found.split()


async def test_a_topic_does_not_return_when_its_conversation_goes_on(home, sam):
    await sam.imports(chat("c", "Tell me about Zorblax stock."), options="--no-distil")
    await sam.do("forget --topic zorblax --yes")
    await sam.imports(chat("c", "Tell me about Zorblax stock.", "Are Zorblaxes dear? And gold?"), options="--no-distil")
    assert not home.holds("zorblax") and (await stored(sam, "c"))[3] == "[forgotten] And gold?"


@pytest.mark.parametrize("heir", ["one", "two"])
async def test_it_does_not_return_with_a_merge_either_way_round_or_its_undoing(home, heir):
    one, two = home.operator("one"), home.operator("two")
    await two.imports(
        FIRST, chat("d", "I live in Leeds. Which bus goes to the station?"), chat("e", "All about Wumpuses.")
    )
    await forgets_her(one)
    await one.imports(chat("e", "All about Wumpuses."))
    await one.do("forget --conversation e --yes")
    (home.app.folder((await two.context()).profile, "reports") / "old.md").write_text(SAID)

    await home.operator(heir).do(f"merge {'two' if heir == 'one' else 'one'} --yes")

    assert not home.holds("quillfeather") and not home.holds("wumpus")
    assert not (await home.operator(heir).do("unmerge --yes")).refused
    assert ["Leeds" in each.evidence[0].quote for each in await two.memories()] == [True]


async def test_the_copies_that_a_merge_put_out_of_sight_go_too(home):
    one, two = home.operator("one"), home.operator("two")
    for each in (one, two):
        await each.imports(FIRST)
    await one.do("merge two --yes")
    await forgets_her(one)
    assert not home.holds("quillfeather")
    await one.do("unmerge --yes")
    assert await two.memories() == []


async def test_a_fact_forgotten_after_its_neighbour_is_still_known_by_its_fingerprint(home, sam):
    said = "I keep a Wumpus here. I fear the Quillfeather."
    for each in await talk(sam, "c", "Pets", said, facts=["I keep a Wumpus here.", "I fear the Quillfeather"]):
        await sam.do(f"forget {each} --yes")
    await sam.imports(chat("new", said), options="--no-distil")
    assert not home.holds("wumpus") and not home.holds("quillfeather")


KILLED = """
import os, signal, sys
from bot.main import main
from skills.forget import sweep

async def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

setattr(sweep, sys.argv.pop(1), die)
main()
"""


@pytest.mark.parametrize(
    ("step", "words"), [("_remove_outside_copies", "forget --topic quillfeather"), ("_remove_folders", "erase-me")]
)
def test_a_kill_in_the_middle_is_finished_by_the_next_command(cli, tmp_path, step, words):
    cli("import", write_export(tmp_path / "export.zip", FIRST), "--no-distil")
    (cli.data / "profiles" / "sam").mkdir(parents=True, exist_ok=True)
    (cli.data / "profiles" / "sam" / "notes.md").write_text("About Quillfeather")
    # Another process keeps the log from being cleared on closing.
    with closing(sqlite3.connect(cli.data / "hearthkeep.db")) as other:
        other.execute("SELECT count(*) FROM messages").fetchall()
        line = [sys.executable, "-c", KILLED, step, *words.split(), "--profile", "sam", "--yes"]
        assert subprocess.run(line, env=cli.env, capture_output=True).returncode == -9
        assert holds(cli.data, "quillfeather")
        cli("profiles", profile=None)
        assert not holds(cli.data, "quillfeather")


def test_the_command_line(cli, tmp_path):
    cli("import", write_export(tmp_path / "export.zip", FIRST), "--yes")
    (memory,) = cli("memories")
    report = cli("forget", memory["id"], "--yes")
    assert (report["forgotten"], report["confirmed"]) == (1, True)
    assert "quillfeather" not in json.dumps(report).lower() and not holds(cli.data, "quillfeather")


TEXT = st.text(st.sampled_from("ab é\u0301İß.\n花"), max_size=30)


@given(TEXT, st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)), min_size=2, max_size=5))
def test_a_quote_that_no_cut_touches_reads_the_same_afterwards(words, places):
    quote, *spans = [(min(start, len(words)), min(start + length, len(words))) for start, length in places]
    cuts = joined(words, [each for each in spans if each[0] < each[1]])
    if not overlaps(quote, cuts):
        assert cut(words, cuts)[slice(*moved(quote, cuts))] == words[slice(*quote)]


@given(TEXT, TEXT)
def test_a_phrase_is_found_in_any_surroundings_and_form(before, after):
    for form in ("Zoë's café", "ZOE’S\nCAFE", unicodedata.normalize("NFD", "zoë's, Café")):
        words = f"{before} {form} {after}"
        assert len(fold(words)) == len(words)
        assert [words[start:end] for start, end in Needles(["Zoë's café"]).find(words)] == [form]
