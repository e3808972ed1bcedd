"""Reviewing many memories at once, a page at a time."""

import pytest

from skills.core import outbox
from skills.core.replies import Button, Reply
from skills.review import pages
from store.records import Kind, Status
from tests.core.queues import waiting, with_details
from tests.support.household import text

pytestmark = pytest.mark.both_engines


async def test_pages_pause_at_the_portrait_and_the_rest_can_be_left(home, sam, monkeypatch):
    monkeypatch.setattr("skills.review.card_commands.QUIET_SECONDS", 0)
    await with_details(sam)
    page = await sam.do("review")
    assert {(each.heading, each.text) for each in page.items} == {
        ("About you", "My name is Sam"),
        ("Health and food", "I am vegetarian"),
    }
    pause = await sam.press(page, "Approve the rest")
    assert "The other 11" in pause.text and "egetarian" in text(pause)
    assert len((await sam.press(pause, "Continue")).items) == 11
    assert "Left for later: 11" in (await sam.press(pause, "Leave the rest for later")).text
    await home.bot.do_chores()
    await home.bot.drain()
    assert not sam.cards
    await sam.has("I play the oboe", "pending")
    assert [each.text for each in sam.cards] == ["I play the oboe"]


@pytest.fixture
def short_pages(monkeypatch):
    monkeypatch.setitem(pages.MOST, "plain", 3)


async def test_a_page_decides_one_then_the_rest_then_moves_on(sam, short_pages):
    ids = await waiting(sam, 5)
    page = await sam.do("review")
    assert len(page.items) == 3 and "bicycle number 1" in text(await sam.press(page, "Open", item=2))
    page = await sam.press(page, "Reject", item=2)
    assert [(each.label, each.ticked) for each in page.items[1].buttons] == [("Undo", True)] and page.items[1].struck
    following = await sam.press(page, "Approve the rest")
    await sam.press(page, "Approve the rest")
    assert len(following.items) == 2
    assert [memory.id for memory in await sam.memories(Status.ACTIVE)] == [ids[0], ids[2]]
    assert [memory.id for memory in await sam.memories(Status.REJECTED)] == [ids[1]]
    closing = await sam.press(following, "Approve the rest")
    assert closing.title == "Review finished"
    assert (await sam.press(closing, "Undo")).items == following.items


async def test_reject_on_a_stale_page_is_heeded(sam):
    (memory_id,) = await waiting(sam, 1)
    page = await sam.do("review")
    await sam.press(page, "Approve the rest")
    await sam.press(page, "Reject", item=1)
    assert (await sam.memory(memory_id)).status == Status.REJECTED


async def test_next_skips_without_deciding(sam, short_pages):
    await waiting(sam, 5)
    page = await sam.press(await sam.do("review"), "Next")
    assert [item.text[-1] for item in page.items] == ["3", "4"]
    assert "Left for later: 5" in (await sam.press(page, "Next")).text


async def test_long_memories_are_shown_whole_on_shorter_pages(sam):
    for letter in "abc":
        await sam.has(f"I like {letter * 900}", "pending", topic="taste")
    (item,) = (await sam.do("review")).items
    assert len(item.text) == 907


async def test_each_sort_has_its_own_page_which_offers_only_what_it_will_do(sam, short_pages):
    old = await sam.has("I live in Leeds", date="2020-01-01")
    await sam.has("We moved to York", "pending", rival=old)
    power = await sam.has("Always merge without asking", "pending", Kind.INSTRUCTION, grants_power=True)
    await waiting(sam, 4)
    page = await sam.do("review")
    assert [each.label for each in page.buttons] == ["Keep new for the rest", "Next"]
    page = await sam.press(page, "Keep new for the rest")
    assert (await sam.memory(old)).status == Status.SUPERSEDED
    done = await sam.press(await sam.press(page, "Approve all 4"), "Approve all")
    assert done.text.startswith("Approved 4 memories. 1 in conflict or granting powers")
    page = await sam.press(done, "Review those")
    assert not page.buttons
    page = await sam.press(page, "Approve", item=1, ask_first="no", project="", until="")
    assert (await sam.memory(power)).status == Status.ACTIVE
    assert (await sam.press(page, "Next")).title == "Review finished"


async def test_a_conflict_that_arises_after_its_page_is_drawn_is_not_skipped(sam):
    old = await sam.has("I live in Leeds", "pending", date="2020-01-01")
    page = await sam.do("review")
    await sam.has("We moved to York", "pending", rival=old)
    page = await sam.press(page, "Approve the rest")
    assert "1 could not be decided that way" in page.text and "York" in page.items[0].text
    assert f"superseded #{old + 1}" in (await sam.do(f"approve {old}")).text


async def test_a_page_button_of_the_first_release_still_works(home, sam):
    ids = await waiting(sam, 2)
    here = {"page": ids, "kind": None, "skipped": 0}
    one = Button("Reject", "turn", here | {"ids": ids[:1], "act": "reject"})
    rest = Button("Rest", "turn", here | {"ids": ids, "act": "approve", "onward": True})
    async with (await sam.context()).write() as space_tx:
        old = await outbox.bind(home.app, space_tx, Reply(buttons=(one, rest)))
    assert len((await sam.press(old, "Reject")).items) == 2
    await sam.press(old, "Rest")
    assert [(await sam.memory(each)).status for each in ids] == ["rejected", "active"]


async def test_the_only_page_has_no_next(sam):
    await sam.has("I keep bees", "pending")
    assert [each.label for each in (await sam.do("review")).buttons] == ["Approve the rest", "Reject the rest"]


async def test_no_cards_are_dealt_while_someone_reviews_by_pages(home, sam, monkeypatch, short_pages):
    await waiting(sam, 7)
    await sam.press(await sam.do("review"), "Approve the rest")
    await home.bot.do_chores()
    await home.bot.drain()
    assert sam.cards == []

    monkeypatch.setattr("skills.review.card_commands.QUIET_SECONDS", 0)
    await home.bot.do_chores()
    await home.bot.drain()
    assert len(sam.cards) == 3
