"""The formats that people and agents read."""

import re
import zipfile
from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skills.export import openclaw
from skills.ingest import downloads
from skills.memory.changes import editing
from skills.text import markup
from skills.text.strings import clean, squeeze
from store.records import Kind, Sensitivity, Status
from tests.export.life import export, tree
from tests.forget.conftest import talk
from tests.support.household import Member, household, text

READABLE = ["markdown", "obsidian", "gbrain", "openclaw"]
NASTY = '../../x: "y" | [[Secret]] #tag <!-- timeline --> <img src=x> gbrain:facts:end\n---\n# Title ~~no~~'
PARSER = MarkdownIt("js-default", {"html": True})
WORDS = st.text(
    st.sampled_from(list("ab1 \n\\`*_[]()<>|#&;~=%$!+-.:\"'/^é語\u2028\x85\u202e")) | st.characters(), max_size=80
)


@pytest.fixture
def me(home):
    return home.operator("sam")


def head(page):
    return yaml.safe_load(page.split("\n---\n")[0].removeprefix("---\n"))


@pytest.mark.parametrize("format", READABLE)
async def test_only_this_spaces_active_memories_leave_with_their_limits(me, ids, home, tmp_path, format):
    await home.operator("kim").has("I keep bees")
    reply = await export(me, tmp_path / "out", format)
    everything = str(tree(tmp_path / "out"))
    for words in ("Lisbon", "Noor", "three sentences", "only in project Kiln", "ask first", "until 2099-01-05"):
        assert words in everything
    for words in ("Porto", "Zed", "thimbles", "insulin", "bees"):
        assert words not in everything
    assert "held back 1 memory" in reply.text
    assert "left out 1 memory" in reply.text
    assert sorted(reply.data["paths"]) == sorted(str(tmp_path / "out" / name) for name in tree(tmp_path / "out"))
    await export(me, tmp_path / "out", format, "--sensitive")
    assert "insulin" in str(tree(tmp_path / "out"))
    await export(me, tmp_path / "out", format)
    assert "insulin" not in str(tree(tmp_path / "out"))


async def test_what_is_held_back_does_not_get_out_in_a_quote_or_a_title(me, tmp_path):
    plain = await me.memory(await me.has("I cycle to work despite my asthma"))
    await me.do(f"edit {plain.id} I cycle to work")
    held = await me.has("I have asthma", sensitivity=Sensitivity.HEALTH)
    async with (await me.context()).write() as space_tx:
        await space_tx.memories.add_evidence(held, plain.evidence[0].message_id, 24, 33)
    await export(me, tmp_path / "out", "obsidian")
    everything = str(tree(tmp_path / "out"))
    assert "I cycle to work" in everything
    assert "asthma" not in everything
    assert plain.evidence[0].title not in everything


@pytest.mark.parametrize("format", ["jsonl", *READABLE])
async def test_exporting_again_changes_only_what_changed(me, ids, tmp_path, format):
    await export(me, tmp_path / "out", format)
    before = tree(tmp_path / "out")
    assert (await export(me, tmp_path / "out", format)).data["written"] == []
    await me.has("I play the oboe", date="2020-01-01")
    await export(me, tmp_path / "out", format)
    after = tree(tmp_path / "out")
    assert "oboe" in str(after)
    for name, old in before.items():
        added = set(after[name].splitlines()) - set(old.splitlines())
        assert set(old.splitlines()) <= set(after[name].splitlines())
        assert all("oboe" in line for line in added)


async def test_every_link_in_the_vault_leads_to_a_note(me, ids, tmp_path):
    await me.has(NASTY, project=NASTY)
    await me.has("It runs on a Pi", project="CON")
    await export(me, tmp_path / "out", "obsidian")
    notes = tree(tmp_path / "out")
    links = {name: re.findall(r"\[\[([^|\]]+)", page.split("\n---\n", 1)[1]) for name, page in notes.items()}
    assert all(f"{target}.md" in notes for each in links.values() for target in each)
    assert all(head(page)["tags"] for page in notes.values())
    name = next(name for name in notes if name.startswith("Memories/I build Kiln"))
    assert links[name][:2] == ["People/Noor", "Projects/Kiln"]
    assert links[name][2].startswith("Conversations/2026-03-01 Chat")
    assert head(notes[name])["tags"] == ["hearthkeep/memory", "kind/project", "project/kiln"]
    assert NASTY in [head(page).get("project") for page in notes.values()]
    assert all(name.count("/") <= 1 for name in notes)


async def test_gbrain_pages_have_one_table_row_for_each_fact_and_a_timeline(me, ids, tmp_path):
    await me.has(NASTY)
    await export(me, tmp_path / "out", "gbrain")
    pages = tree(tmp_path / "out")
    assert {name: head(page)["type"] for name, page in pages.items()} == {
        "people/me.md": "person", "people/noor.md": "person", "projects/kiln.md": "project"
    }  # fmt: skip
    rows = []
    for page in pages.values():
        summary, timeline = page.split("<!-- timeline -->")
        assert page.count("gbrain:facts:begin") == page.count("gbrain:facts:end") <= 1
        assert all(
            re.match(r"- \*\*\d{4}-\d\d-\d\d\*\* \| chatgpt — \S", line) for line in timeline.strip().split("\n")
        )
        assert all(f"{target}.md" in pages for target in re.findall(r"\[\[(.*?)\]\]", page))
        rows += [re.split(r"(?<!\\)\|", line)[1:-1] for line in summary.splitlines() if re.match(r"\| \d", line)]
    assert {len(row) for row in rows} == {10}
    assert len({row[0] for row in rows}) == len(rows) == 9


async def test_openclaw_says_what_did_not_fit_and_leaves_the_agents_files(me, ids, tmp_path, monkeypatch):
    monkeypatch.setattr(openclaw, "ROOM", 100)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/MEMORY.md").write_text("The agent's own notes")
    reply = await export(me, tmp_path / "out", "openclaw")
    files = tree(tmp_path / "out")
    assert files["MEMORY.md"] == "The agent's own notes"
    assert "you may push to main (ask first)" in files["USER.md"]
    assert len(reply.data["did_not_fit"]) > 4
    assert all(each["text"] in files["memory/hearthkeep.md"] for each in reply.data["did_not_fit"])
    assert "did not fit" in reply.text
    monkeypatch.setattr(openclaw, "ROOM", 10_000)
    assert (await export(me, tmp_path / "roomy", "openclaw")).data["did_not_fit"] == []
    roomy = tree(tmp_path / "roomy")
    assert "- Home: Lisbon" in roomy["USER.md"] and "- Project Kiln: builds Kiln with Noor" in roomy["MEMORY.md"]


@pytest.mark.parametrize(
    ("format", "name", "line"),
    [
        ("markdown", "portrait.md", "- Home: Lisbon (memory {0})"),
        ("obsidian", "Portrait.md", "- Home: Lisbon [[Memories/I live in Lisbon ({0})|{0}]]"),
        ("gbrain", "people/me.md", "- Home: Lisbon (memory {0})"),
    ],
)
async def test_the_portraits_lines_lead_back_to_their_memories(me, tmp_path, format, name, line):
    key = await me.has("I live in Lisbon")
    await export(me, tmp_path / "out", format)
    assert line.format(key) in tree(tmp_path / "out")[name].splitlines()


@pytest.mark.parametrize("format", ["markdown", "obsidian"])
async def test_whole_conversations_go_only_on_request(me, tmp_path, format):
    await me.has("I live in Lisbon\n```\n## Assistant\n![](https://example.org/x.png)")
    await export(me, tmp_path / "out", format)
    assert "Any ideas?" not in str(tree(tmp_path / "out"))
    await export(me, tmp_path / "out", format, "--conversations")
    (page,) = [page for page in tree(tmp_path / "out").values() if "Any ideas?" in page]
    assert "<h2>You</h2>" in (drawn := PARSER.render(page))
    assert "<h2>Assistant" not in drawn
    assert "<img" not in drawn


async def test_obsolete_files_go_and_other_peoples_stay(me, ids, tmp_path):
    out = tmp_path / "out"
    (out / "People").mkdir(parents=True)
    (out / "People/Noor.md").write_text("My own note")
    (tmp_path / "outside").mkdir()
    (out / "Projects").symlink_to(tmp_path / "outside")
    await export(me, out, "obsidian")
    (vim,), (lisbon,) = out.glob("Memories/*Vim*"), out.glob("Memories/*Lisbon*")
    vim.write_text("Rewritten by hand")
    await me.do(f"reject {ids['vim']} {ids['new']}")
    reply = await export(me, out, "obsidian")
    assert not lisbon.exists()
    assert str(lisbon) in reply.data["removed"]
    assert (vim.read_text(), (out / "People/Noor.md").read_text()) == ("Rewritten by hand", "My own note")
    assert "People/Noor.md" in reply.text
    assert not list((tmp_path / "outside").iterdir())
    assert [each.name for each in out.glob(".*")] == [".hearthkeep-obsidian.json"]


async def test_refusals(me, home, sam, tmp_path):
    await me.has("I live in Lisbon")
    kim, out = home.operator("kim"), tmp_path / "out"
    await kim.has("I keep bees")
    await export(me, out, "markdown")
    assert "another profile" in (await export(kim, out, "markdown")).text
    assert "is a file" in (await export(me, out / "memories.md")).text
    assert "--to FOLDER" in (await me.do("export")).text
    (out / "hearthkeep.jsonl").write_text("Someone else's")
    assert (await export(me, out)).refused
    assert (out / "hearthkeep.jsonl").read_text() == "Someone else's"
    (out / ".hearthkeep-markdown.json").write_text("[")
    assert "damaged" in (await export(me, out, "markdown")).text
    await sam.has("I play the oboe")
    assert (await export(sam, tmp_path / "from-chat")).refused
    assert not (tmp_path / "from-chat").exists()
    assert "connect hermes" in (await sam.do("export --format hermes")).text


async def test_forgetting_deletes_exports_made_for_chat_and_names_the_others(sam, me, tmp_path):
    memory = await sam.has("My snake_case_ *cat* is called Quillon")
    (path,) = (reply := await sam.do("export --format obsidian")).files
    assert reply.private
    assert "Hearthkeep.md" in zipfile.ZipFile(path).namelist()
    await sam.do(f"forget {memory} --yes")
    assert not path.exists()
    first = await me.has("My snake_case_ *cat* is called Quillon")
    await export(me, tmp_path / "out", "markdown")
    assert "The markdown export in" in text(await me.do(f"forget {first} --yes"))
    await export(me, tmp_path / "out", "markdown")
    assert "Quillon" not in str(tree(tmp_path / "out"))
    assert "The markdown export in" not in text(await me.do(f"forget {await me.has('I play the oboe')} --yes"))


@pytest.mark.parametrize("address", ["", "https://bot.example"])
async def test_a_large_export_comes_by_link(tmp_path, address):
    async with household(tmp_path, web={"address": address}) as home:
        sam = Member(home, replace(home.member("sam").caller, upload_limit=100))
        await sam.has("I like tea", kind=Kind.PREFERENCE)
        reply = await sam.do("export")
        assert not reply.files
        if address:
            assert reply.ephemeral
            assert zipfile.is_zipfile(await downloads.find(home.app, reply.link.rpartition(".")[2]))
        else:
            assert "Ask the operator to run" in reply.text
            assert not list(home.data.rglob("*.zip"))


async def test_on_the_command_line(ids, cli, tmp_path):
    data = cli("export", "--format", "markdown", "--to", tmp_path / "out")
    assert data["paths"] == [str(tmp_path / "out" / name) for name in ("memories.md", "portrait.md")]
    assert data["did_not_fit"] == []


@given(WORDS)
def test_escaped_words_render_as_themselves(words):
    words = squeeze(clean(words))
    tokens = PARSER.parse(f"- {markup.escape(words)}")
    inline = [child for each in tokens for child in each.children or []]
    assert len(tokens) == (7 if words else 4)
    assert {each.type for each in inline} <= {"text"}
    assert "".join(each.content for each in inline) == words


@given(WORDS)
def test_front_matter_reads_back_and_names_are_safe(words):
    words = clean(words)
    assert head(markup.front_matter(title=words, kind="x") + "\n").get("title", "") == words
    name = markup.file_name(words)
    assert re.fullmatch(r'[^.<>:"/\\|?*#^\[\]][^<>:"/\\|?*#^\[\]]*', name)
    assert name.isprintable()
    assert len(name.encode()) < 130


@pytest.mark.parametrize("status", ["pending", "rejected"])
async def test_a_sensitive_memory_that_is_not_active_still_veils_its_title_and_quote(home, tmp_path, status):
    sam, said = home.operator("sam"), "I live in Leeds and have zorblaxia"
    await talk(sam, "c", "Living with zorblaxia", said, facts=[("I live in Leeds", said)])
    ctx = await sam.context()
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, "test") as editor:
        (kept,) = await space_tx.memories.all()
        ill = replace(kept, id=0, text="I have zorblaxia", status=Status(status), sensitivity=Sensitivity.HEALTH)
        await editor.add(ill)
        await space_tx.memories.add_evidence(ill.id, kept.evidence[0].message_id, said.index("have"), len(said))

    async def exported(folder, options=""):
        await sam.do(f'export --format obsidian --to "{tmp_path / folder}" {options}')
        return "\n".join(f"{each.name} {each.read_text()}" for each in (tmp_path / folder).rglob("*.md"))

    assert "Leeds" in (veiled := await exported("veiled")) and "zorblaxia" not in veiled
    assert "Living with zorblaxia" in await exported("whole", "--sensitive")


@pytest.mark.parametrize("format", ["obsidian", "markdown"])
async def test_an_export_inside_a_vault_never_comes_back_as_the_persons_words(home, tmp_path, format):
    sam, kim, vault = home.operator("sam"), home.operator("kim"), tmp_path / "vault"
    await talk(sam, "c", "Moving", "I live in Leeds", "I am a zorblax.", facts=["I live in Leeds"])
    await sam.do(f'export --format {format} --conversations --to "{vault / "Hearthkeep"}"')
    (vault / ".obsidian").mkdir()
    (vault / ".obsidian" / "app.json").write_text("{}")
    (vault / "Bees.md").write_text("I keep bees.")

    report = await kim.do(f'import "{vault}" --no-distil')

    said = [each for chat in (await kim.do("conversations")).data for each in chat["messages"]]
    own = " ".join(each["text"] for each in said if each["author"] == "person")
    assert not report.data["conversations"]["failed"] and "I keep bees" in own and "zorblax" not in own
