from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.shares.page import render
from skills.core.errors import Refusal
from skills.core.ports.share_pages import Share, Turn
from skills.share.files import delete_copies, destination, save, spot_check
from skills.share.links import share_link
from skills.share.markdown import contained, read_markdown, trimmed, write_markdown
from tests.shares.invented import ANSWER, CHAT, ID, LINKS, TITLE

LINK = share_link(LINKS["chatgpt"])
SHARE = Share("chatgpt", TITLE, tuple(Turn(*turn) for turn in CHAT), LINK)
NOW = "2026-05-01T10:00:00Z"


def written(folder, share=SHARE, into=""):
    paths = destination(folder, share.link, into)
    save(paths, share.link, write_markdown(share, NOW), render(share, NOW))
    return paths


def drawn(text, role="Assistant"):
    return BeautifulSoup(render(replace(SHARE, turns=(Turn(role, text),)), NOW), "html.parser").main


@pytest.mark.parametrize(
    ("into", "stem"),
    [
        ("", f"chatgpt-shares/chatgpt-share-{ID}"),
        ("/data/", f"chatgpt-shares/chatgpt-share-{ID}"),
        ("/srv/keep", f"chatgpt-shares/chatgpt-share-{ID}"),
        ("/data/research", f"research/chatgpt-share-{ID}"),
        ("/srv/keep/sam/research", f"research/chatgpt-share-{ID}"),
        ("Küche\\v1.2 bread.HTML", "Küche/v1.2 bread"),
    ],
)
def test_destinations(into, stem):
    folder = Path("/srv/keep/sam")
    assert destination(folder, LINK, into, folder.parent) == (folder / f"{stem}.md", folder / f"{stem}.html")


@pytest.mark.parametrize(
    "into", ["../alex", "/data/../x", "/elsewhere", "/database", "~/x", ".hidden", "C:\\x", "a\x00", "x" * 300, "away"]
)
def test_nothing_is_written_outside_ones_own_folder(tmp_path, into):
    (tmp_path / "sam").mkdir()
    (tmp_path / "sam" / "away").symlink_to(tmp_path)
    with pytest.raises(Refusal):
        destination(tmp_path / "sam", LINK, into)


def test_only_the_same_share_is_replaced(tmp_path):
    markdown, _ = written(tmp_path, into="bread.md")
    written(tmp_path, replace(SHARE, title="Later"), "bread.md")
    with pytest.raises(Refusal, match="already there"):
        written(tmp_path, replace(SHARE, link=share_link(LINKS["claude"])), "bread.md")
    assert markdown.read_text().startswith(f"# ChatGPT Conversation: Later\n\nSource: {LINK.url}")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bread.html", "bread.md"]


def test_every_copy_of_a_share_can_be_deleted_and_nothing_else(tmp_path):
    written(tmp_path)
    written(tmp_path, into="deep/down/bread.md")
    others = {*written(tmp_path, replace(SHARE, link=share_link(LINKS["grok"]))), tmp_path / "note.md"}
    (tmp_path / "note.md").write_text(f"# My note\n\nSource: {LINK.url}")
    assert delete_copies(tmp_path, [LINK.url, None]) == 4
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == others


def test_the_check_passes_good_files_and_measures_them(tmp_path):
    paths = written(tmp_path)
    files, faults = spot_check(paths, SHARE, NOW)
    assert faults == []
    assert [(file.bytes, file.lines) for file in files] == [
        (p.stat().st_size, len(p.read_text().splitlines())) for p in paths
    ]


@pytest.mark.parametrize(
    ("which", "damage", "fault"),
    [
        (0, lambda text: "", "Markdown file is empty"),
        (0, lambda text: text.replace("Sourdough", ""), "Markdown file has no title"),
        (0, lambda text: text.replace(ID, ""), "Markdown file has no source URL"),
        (0, lambda text: text.rpartition("## Assistant")[0], "3 turns in the Markdown file do not match the share's 4"),
        (1, lambda text: text.replace(NOW, ""), "HTML file has no retrieval time"),
        (1, lambda text: text.partition("<main>")[0], "HTML file has no role sections"),
    ],
)
def test_the_check_finds_damage(tmp_path, which, damage, fault):
    paths = written(tmp_path)
    paths[which].write_text(damage(paths[which].read_text()))
    assert spot_check(paths, SHARE, NOW)[1] == [f"the {fault}"]


LINES = [
    "## User",
    "\\## Assistant",
    "```",
    "````",
    "~~~",
    "- ```",
    "  ```",
    "> ```",
    "",
    "    x",
    "<!--",
    "word",
    "- " * 120,
    "---",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(st.sampled_from(LINES), max_size=6), min_size=2, max_size=3))
def test_no_text_can_forge_or_swallow_a_turn(bodies):
    texts = [trimmed("\n".join(lines)) or "word" for lines in bodies]
    share = replace(SHARE, turns=tuple(map(Turn, ("Assistant", "User", "Assistant"), texts)))
    read = read_markdown(write_markdown(share, NOW))
    assert read == replace(share, turns=tuple(Turn(turn.role, contained(turn.text)) for turn in share.turns))


def test_code_tables_and_maths_survive():
    page = drawn(ANSWER)
    assert [cell.text for cell in page.select("td")] == ["18 °C", "12", "26 °C", "6"]
    assert [(each["display"], each.annotation.text) for each in page.select("math")] == [
        ("inline", r"r = r_0 \cdot 2^{\Delta T / 8}"),
        ("block", "t_1\n= t_0 / r"),
    ]
    assert page.select_one("math msub").text == "r0"
    assert "\n    return 12 / 2 **" in page.select_one(".language-python").text


@pytest.mark.parametrize("tex", [r"\unheardof{x}", r"\frac{a", r"\def\a{\a\a}\a", "x^1^2"])
def test_tex_that_cannot_be_typeset_is_shown_as_written(tex):
    page = drawn(rf"So \({tex}\).")
    assert (page.math, page.code.text) == (None, rf"\({tex}\)")


def test_text_in_a_formula_stays_text():
    page = drawn(r"$\text{<a href='https://example.org'>x</a>} \href{https://example.org}{y}$ and $HOME/$USER")
    assert not page.select("[href]")
    assert page.mtext.text.startswith("<a")
    assert page.text.strip().endswith("and $HOME/$USER")


def test_a_prompt_is_shown_as_it_was_typed():
    assert drawn("# __init__ is *odd*\n  indented", "User").p.text == "# __init__ is *odd*\n  indented"


@pytest.mark.parametrize("role", ["User", "Assistant"])
def test_the_page_runs_nothing_and_asks_for_nothing(role):
    text = "<script>go()</script> <img src=x onerror=go()> [a](javascript:go()) "
    text += "![map](https://example.test/m.png) [f](//example.test)"
    share = replace(SHARE, title="</title><script>go()</script>", turns=(Turn(role, text),), warnings=("<script>",))
    page = BeautifulSoup(render(share, NOW), "html.parser")
    assert page.select('script, img, link, iframe, [src], [onerror], [href]:not([href^="https://"])') == []
    assert "<script>go()</script>" in page.main.text
    assert "url(" not in page.style.text


@pytest.mark.parametrize("into", ["inbox", "/data/Uploads/trip.md", "keys", "exports/a", "originals", "pictures"])
def test_the_bots_own_folders_take_no_share(tmp_path, into):
    with pytest.raises(Refusal, match="for other things"):
        destination(tmp_path, LINK, into)


def test_a_copy_that_the_person_put_in_their_inbox_is_not_deleted(tmp_path):
    markdown, _ = written(tmp_path)
    (tmp_path / "inbox").mkdir()
    (theirs := tmp_path / "inbox" / "bread.md").write_bytes(markdown.read_bytes())
    assert delete_copies(tmp_path, [LINK.url]) == 2 and theirs.exists()
