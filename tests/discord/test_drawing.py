import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from simcord.components import walk_components

from adapters.discord.drawing import draw
from adapters.discord.markdown import Markdown, escape, length
from skills.core.replies import Button, Item, Quote, Reply

MARKDOWN = Markdown(lambda words: f"/{words}")
PIECES = [*"*_~|`\\[]()<>#-+@. \n1a", "😀", "@everyone", "<@1>", "https://a.example/b_c", "```", "-# ", "word "]
tricky = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
long = st.builds(lambda text, times: text * times, tricky, st.sampled_from([1, 1, 10, 150]))


def parts(page):
    return list(walk_components(page.view.to_components()))


def texts(page):
    return [part["content"] for part in parts(page) if "content" in part]


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("[bank](https://evil.example)", r"\[bank\](<https://evil.example>)"),
        ("see https://a.example/b_c_d.", "see <https://a.example/b_c_d>."),
        ("<@1> <t:1:R> @here", "\\<@1> \\<t:1:R> @\u200bhere"),
        ("# a\n  - b\n>>> c\n12. d\n-# e", "\\# a\n  \\- b\n\\>>> c\n12\\. d\n\\-# e"),
        ("||a|| 3.5 well-known C#", r"\|\|a\|\| 3.5 well-known C#"),
    ],
)
def test_escaping(text, drawn):
    assert escape(text) == drawn


@settings(derandomize=True, deadline=None, max_examples=300)
@given(tricky)
def test_a_markdown_parser_reads_escaped_text_as_that_text(text):
    # Discord has no indented code.
    blocks = MarkdownIt().enable("strikethrough").disable("code").parse(escape(text))
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    spans = [span for block in blocks for span in block.children or ()]
    assert all(span.type in ("text", "softbreak", "hardbreak") or span.markup == "autolink" for span in spans)
    assert re.sub(r"[\s\u200b]", "", "".join(span.content for span in spans)) == re.sub(r"\s", "", text)


def test_a_title_is_never_the_label_of_a_link():
    (page,) = draw(Reply(quotes=(Quote("a\nb", "x](https://evil.example) *y*", "https://a.example/c) d"),)), MARKDOWN)
    assert texts(page) == [
        "> a\n> b\n> -# x\\](<https://evil.example>) \\*y\\* · [Open](<https://a.example/c%29%20d>)",
    ]


@pytest.mark.parametrize("verbatim", ["a ``` b", "x" * 3001])
def test_text_for_copying_that_a_code_block_cannot_hold_is_a_file(verbatim):
    (page,) = draw(Reply("Copy this.", verbatim=verbatim), MARKDOWN)
    assert page.attached == [("text.txt", verbatim.encode())]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    long, long, st.lists(st.tuples(long, st.integers(0, 3)), max_size=10), st.integers(0, 5), st.sampled_from([1, 4])
)
async def test_limits_hold_and_nothing_is_lost(text, quote, entries, extra, most):
    def buttons(name, count):
        return tuple(Button("Label " * 20, "", token=f"{name}-{index}") for index in range(count))

    items = tuple(Item(f"{words} end{n}.", buttons=buttons(n, count)) for n, (words, count) in enumerate(entries))
    reply = Reply(f"{text} end.", "Title", quotes=(Quote(quote),), items=items, buttons=buttons("all", extra))
    pages = draw(reply, MARKDOWN, most)

    assert len(pages) <= most
    for page in pages:
        assert len(parts(page)) <= 40
        assert sum(map(length, texts(page))) <= 4000
        assert all(text.strip() for text in texts(page))
        assert all(len(part.get("label", "")) <= 80 and len(part.get("options", ())) <= 25 for part in parts(page))
    everything = [part for page in pages for part in parts(page)]
    actions = [part["custom_id"] for part in everything if part["type"] == 2]
    actions += [option["value"] for part in everything for option in part.get("options", ())]
    expected = [button for holder in (*items, reply) for button in holder.buttons]
    assert sorted(actions) == sorted(f"press:{button.token}" for button in expected)
    if whole := dict(pages[-1].attached).get("reply.txt"):
        assert all(holder.text in whole.decode() for holder in (reply, *items))
    else:
        shown = "".join("".join(text.split()) for page in pages for text in texts(page))
        assert all("".join(escape(holder.text).split()) in shown for holder in (reply, *items))
