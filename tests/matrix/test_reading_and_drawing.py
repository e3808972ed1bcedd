import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.choices import choices, named
from adapters.list_answers import read_list_answers, spans
from adapters.matrix import events
from adapters.matrix.drawing import as_edit, draw
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Quote, Reply, cmd
from tests.matrix.rig import buttons

ITEMS = [choices(buttons(number)) for number in range(1, 7)]
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def tokens(text):
    return " ".join(f"{order.choice.token} {order.text}".strip() for order in read_list_answers(text, ITEMS))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("approve 1 3-4", "approve-1 approve-3 approve-4"),
        ("Approve: 1, 2 and 4–5.", "approve-1 approve-2 approve-4 approve-5"),
        ("reject 2 to 3; approve 1 1", "reject-2 reject-3 approve-1"),
        ("approve all, reject 2-6", "reject-2 reject-3 reject-4 reject-5 reject-6 approve-1"),
        ("edit 4 Has 2 cats, reject 3\nreject 1", "edit-4 Has 2 cats, reject 3 reject-1"),
        ("edit 4: 3 cats", "edit-4 3 cats"),
        ("edit 4", "edit-4"),
    ],
)
def test_answers_to_a_digest(text, meaning):
    assert tokens(text) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "approve 0",
        "approve #2",
        "approve 1-999999",
        "approve 1 reject 1",
        "approve all but 2",
        "edit 1-2 x",
        "edit all",
        "reject 1 2x",
    ],
)
def test_a_faulty_answer_does_nothing(text):
    with pytest.raises(Refusal, match="I did nothing"):
        read_list_answers(text, ITEMS)


@pytest.mark.parametrize("text", ["", "approve", "approved 2 loans", "I reject 2 things", "edit my notes", "3"])
def test_other_text_is_no_answer(text):
    assert read_list_answers(text, ITEMS) is None


@quick
@given(st.sets(st.integers(1, 6), min_size=1))
def test_the_numbers_of_a_receipt_read_back_the_same(numbers):
    assert {order.number for order in read_list_answers(f"reject {spans(numbers)}", ITEMS)} == numbers


@quick
@given(st.data())
def test_an_event_of_any_shape_is_read_or_passed_over(data):
    names = st.sampled_from(["size", "event_id", "rel_type", "key", "m.in_reply_to", "is_falling_back"])
    leaves = st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["m.thread", "m.annotation"])
    junk = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=3), max_leaves=5
    )
    fields = dict.fromkeys(["body", "filename", "info", "m.relates_to", "m.mentions", "formatted_body"], junk)
    content = data.draw(st.fixed_dictionaries({"msgtype": st.sampled_from(["m.text", "m.file", []])}, optional=fields))
    message = events.read({"type": "m.room.message", "content": content}, "@bot:example.org")
    assert (message is None) == (content["msgtype"] == [])
    if message and message.attachment:
        assert message.attachment.name and "/" not in message.attachment.name


PILL = '<a href="https://matrix.to/#/%40bot%3Aexample.org">Keep &amp; Co</a>'


@pytest.mark.parametrize(
    ("body", "formatted", "heard"),
    [
        ("Keep & Co: !board", f"{PILL}: !board", "!board"),
        ("where do I live, Keep & Co?", f"where do I live, {PILL}?", "where do I live?"),
        ("[@bot:example.org](https://matrix.to/#/@bot:example.org) I keep bees", "", "I keep bees"),
        ("hi @bot:example.org I keep bees", "", "hi I keep bees"),
        ("@Bot: I keep bees", "", "I keep bees"),
        ("@bot I keep bees", "", "I keep bees"),
        ("@bot:example.org.uk hello", "", None),
        ("@bot:other.org hello", "", None),
        ("@botany hello", "", None),
        ("Keep & Co is slow", f"<mx-reply>{PILL}</mx-reply>Keep &amp; Co is slow", None),
    ],
)
def test_a_mention_is_heard_without_the_name(body, formatted, heard):
    content = {"msgtype": "m.text", "body": body, "formatted_body": formatted}
    message = events.read({"type": "m.room.message", "content": content}, "@bot:example.org")
    assert (message.mentions_us, message.text) == (heard is not None, heard or body)


@pytest.mark.parametrize("mark", ["", "\ufe0f", "\ufe0e", "\U0001f3ff"])
def test_a_reaction_counts_in_every_variant(mark):
    tokens = [named(ITEMS[0], key + mark).token for key in "✅👍✔☑❌👎✖"]
    assert tokens == ["approve-1"] * 4 + ["reject-1"] * 3
    assert named(ITEMS[0], "🎉" + mark) is None


def test_a_checklist_has_a_line_for_each_entry_and_a_decided_card_is_one():
    items = (Item("Keeps bees", heading="Home", buttons=buttons(1)), Item("Rows", "Rejected", struck=True))
    content = draw(Reply(items=items, checklist="Tick the wrong ones")).content
    assert content["body"].startswith("Home\n1. Keeps bees\n2. Rows · Rejected\n\n") and "Tick" not in content["body"]
    assert "<del>Rows</del>" in content["formatted_body"]
    decided = draw(Reply("Kept: bees", buttons=(Button("Undo", "undo"),))).content
    assert decided["formatted_body"] == f"<p>{decided['body']}</p>" == "<p>Kept: bees · ↩️ Undo</p>"


def test_imported_text_stays_text():
    nasty = '<a href="https://example.org">@room</a><img src=x> &amp; </code>'
    quotes = (Quote(nasty, nasty, "javascript:alert(1)"), Quote("x", "y", 'https://example.org/"onclick="z'))
    reply = Reply(
        f"{nasty} {cmd('review')}",
        title=nasty,
        verbatim=nasty,
        quotes=quotes,
        facts=((nasty, nasty),),
        items=(Item(nasty, nasty, buttons=(Button(nasty, "x"),)),),
        buttons=(Button(nasty, "x"),),
    )
    content = draw(reply).content
    page = BeautifulSoup(content["formatted_body"], "html.parser")
    assert {tag.name for tag in page.find_all()} == {"p", "strong", "em", "br", "code", "pre", "blockquote", "a"}
    assert [link.attrs for link in page.find_all("a")] == [{"href": 'https://example.org/"onclick="z'}]
    assert page.get_text().count(nasty) == content["body"].count(nasty) == 11
    assert "!review" in content["body"]


@quick
@given(st.sampled_from(["a", "<", "中", "🐝", "\n", '"']), st.integers(0, 30_000), st.integers(0, 300))
def test_every_drawing_fits_an_encrypted_edit_and_loses_nothing(letter, length, items):
    reply = Reply("x" + letter * length, items=(Item(f"z{letter * 50}z", buttons=buttons(1)),) * items)
    drawing = draw(reply)
    assert len(json.dumps(as_edit(drawing.content, "$event"))) < 45_000
    whole = drawing.overflow.decode() or drawing.content["body"]
    assert reply.text in whole and whole.count(f"z{letter * 50}z") == items


def test_each_button_has_a_reaction_of_its_own():
    many = [*buttons(1), Button("Keep both", "x", style="yes"), Button("Undo", "x"), Button("Next", "x")]
    assert [choice.reaction for choice in choices(many)] == ["✅", "❌", "✏️", "🔵", "↩️", "🟢"]
