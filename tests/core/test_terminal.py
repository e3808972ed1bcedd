"""Beside a numbered list, a number without a slash is an item's, never a memory's."""

import sys

import pytest

from adapters.console.screen import Screen
from bot.terminal import Terminal
from skills.core.replies import Reply
from tests.support.chatgpt import chat, write_export


@pytest.fixture
async def listed(home):
    """Memory 1 is not on the page. Its items are memory 2 (a conflict), 3 and 4."""
    sam = home.operator("sam")
    await sam.has("We moved to York", "pending", rival=await sam.has("I live in Leeds", date="2020-01-01"))
    for words in ("I keep bees", "I play chess"):
        await sam.has(words, "pending")
    terminal, page = Terminal(home.bot, sam.caller, None, Screen("/", sys.stdout, buttons=True)), await sam.do("review")

    async def after(line):
        reply = await terminal._answer(line, page, page)
        return reply, {memory.text: memory.status.value for memory in await sam.memories()}

    return after


@pytest.mark.parametrize("line", ["reject 1", "reject 2 1", "approve 4", "edit 1 I live in Hull", "keep 2 new"])
async def test_a_button_that_the_item_lacks_changes_nothing(listed, line):
    _, before = await listed("status")
    reply, after = await listed(line)
    assert reply.refused and after == before


async def test_several_items_at_once_an_edit_and_a_memorys_own_number(listed):
    await listed("approve 2, 3")
    await listed("edit 3 I play go")
    _, memories = await listed("/reject 1")
    assert memories == {"We moved to York": "pending", "I keep bees": "active", "I play go": "active"}


async def test_ranges_and_several_words_read_as_on_matrix(listed):
    _, memories = await listed("keep both 1, reject 2-3")
    assert memories == {"I live in Leeds": "active", "We moved to York": "active"}


async def test_a_dragged_in_file_is_imported_and_yes_answers_a_question(home):
    sam = home.operator("sam")
    memory_id = await sam.has("I keep bees")
    terminal = Terminal(home.bot, sam.caller, None, Screen("/", sys.stdout, buttons=True))
    path = write_export(home.scratch / "export (1).zip", chat("a", "Where can I swim?"))
    none = Reply()
    assert (await terminal._answer(f"'{path}'", none, none)).data["conversations"]["imported"] == 1
    await terminal._answer("yes", await terminal._answer(f"forget {memory_id}", none, none), none)
    assert not await sam.memories()


async def test_other_commands_still_take_their_numbers(listed):
    assert (await listed("why 1"))[0].text == "I live in Leeds"
