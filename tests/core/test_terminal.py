"""Beside a numbered list, a number without a slash is an item's, never a memory's."""

import sys

import pytest

from adapters.console.screen import Screen
from bot.terminal import Terminal
from skills.core.replies import Reply
from tests.support.chatgpt import chat, write_export


@pytest.fixture
async def listed(home):
    """Memories 1 and 2 are not on the page. Its items are memories 3, 4 and 5."""
    sam = home.operator("sam")
    await sam.has("I live in Leeds")
    await sam.has("I drive a Skoda")
    for number in range(3):
        await sam.has(f"I own bicycle {number}", "pending")
    terminal, page = Terminal(home.bot, sam.caller, None, Screen("/", sys.stdout, buttons=True)), await sam.do("review")

    async def after(line):
        reply = await terminal._answer(line, page, page)
        return reply, {memory.text: memory.status.value for memory in await sam.memories()}

    return after


@pytest.mark.parametrize("line", ["undo 1", "reject 2 4", "approve 4", "keep 2 new"])
async def test_a_button_that_the_item_lacks_changes_nothing(listed, line):
    _, before = await listed("status")
    reply, after = await listed(line)
    assert reply.refused and after == before


async def test_several_items_at_once_an_edit_and_a_memorys_own_number(listed):
    await listed("approve 2, 3")
    await listed("edit 3 I play go")
    _, memories = await listed("/reject 1")
    assert memories == {"I own bicycle 0": "pending"} | dict.fromkeys(
        ["I drive a Skoda", "I own bicycle 1", "I play go"], "active"
    )


async def test_ranges_and_several_words_read_as_on_matrix(listed):
    _, memories = await listed("approve 1, reject 2-3")
    assert memories == dict.fromkeys(["I live in Leeds", "I drive a Skoda", "I own bicycle 0"], "active")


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
