"""Dialogues in plain words."""

import sys

import pytest

from adapters.console.screen import Screen
from bot.terminal import Terminal
from skills.core.replies import Reply
from store.records import Status
from tests.dream.clock import clock
from tests.support.chatgpt import chat, write_export
from tests.support.household import text

__all__ = ["clock"]


@pytest.fixture
async def sam(home):
    member = home.member("sam")
    await member.do("join")
    return member


async def held(member, *statuses):
    return sorted(each.text for each in await member.memories(*statuses))


async def to_do(member):
    return [(each["title"], each["due"], each["time"]) for each in (await member.do("board")).data["to do"]]


async def test_a_first_message_is_heeded_and_undo_leaves_no_trace(home):
    kim = home.member("kim", "matrix")
    reply = await kim.say("remember that my bike is a Brompton")
    assert "My bike is a Brompton" in text(reply) and await held(kim) == ["My bike is a Brompton"]
    assert kim.inbox[0].title == "Welcome to Hearthkeep"
    await kim.say("oops take that back")
    assert not await held(kim, *Status) and not (await kim.do("search Brompton")).data
    assert "nothing of yours to take back" in text(await kim.say("undo"))
    assert "already" in text(await kim.press(reply, "Undo"))


async def test_undoing_a_move_brings_the_old_home_back_and_a_repeat_keeps_its_memory(sam):
    await sam.has("I live in Leeds")
    moved = await sam.say("I moved to York")
    await sam.do(f"approve {moved.data['id']}")
    assert await held(sam) == ["I moved to York"]
    await sam.press(moved, "Undo")
    assert await held(sam, *Status) == await held(sam, Status.ACTIVE) == ["I live in Leeds"]
    await sam.press(await sam.say("I live in Leeds"), "Undo")
    (memory,) = await sam.memories()
    assert [each.source for each in memory.evidence] == ["chatgpt"]


async def test_undo_takes_the_latest_change_and_asks_about_an_old_one(sam, clock):
    bees = await sam.has("I keep bees")
    await sam.say("add buy jars to my list")
    await sam.do(f"edit {bees} I keep wasps")
    assert "I keep bees" in text(await sam.say("undo")) and len(await to_do(sam)) == 1
    await sam.do(f"reject {bees}")
    await clock.passes(1)
    asked = await sam.do("undo")
    assert asked.question and "I keep bees" in text(asked) and not await held(sam)
    await sam.press(asked, "Take it back")
    assert await held(sam) == ["I keep bees"]


async def test_small_talk_and_doubt_change_nothing(home, sam):
    for words in ("thanks!", "I'm so tired", "never mind", "keep up the good work", "what's the capital of Chad?"):
        assert not (await sam.say(words)).refused
    assert "too long" in text(await sam.say("I keep bees. " * 200))
    unsure = await sam.say("ich wohne in Bonn")
    assert not await held(sam) and not await to_do(sam) and 2 <= len(unsure.buttons) <= 3
    assert (await home.member("kim").press(unsure, "Remember it")).refused
    await sam.press(unsure, "Remember it")
    assert await held(sam) == ["Ich wohne in Bonn"]


async def test_a_first_word_that_is_a_command_may_begin_a_question(sam):
    games = await sam.has("I like board games such as Wingspan")
    await sam.has("My visa application is still pending")
    assert (await sam.say("board games I like?")).data[0]["id"] == games
    assert "still pending" in text(await sam.say("status of my visa application?"))
    assert (await sam.in_channel().say("what games do I like?")).private
    assert (await sam.say("recall board games")).data[0]["id"] == games
    assert "to do" in (await sam.say("board")).data
    assert (await sam.say("board --page x")).refused


async def test_what_erases_or_decides_in_bulk_asks_first(sam):
    bees = await sam.has("I keep bees", "pending")
    for words in ("approve everything", "delete my account", f"reject {bees}", f"delete memory {bees}"):
        assert (await sam.say(words)).question, words
    assert await held(sam, Status.PENDING) == ["I keep bees"]
    await sam.press(await sam.say(f"please approve memory {bees}"), "Approve")
    assert await held(sam, Status.ACTIVE) == ["I keep bees"]


async def test_forgetting_by_meaning_finds_the_superseded_one(home, sam):
    leeds = await sam.has("I live at 4 Kiln Lane in Leeds", date="2020-01-01")
    await sam.do(f"approve {await sam.has('We moved to York', 'pending', rival=leeds)}")
    for words in ("I keep bees", "I work at a bakery", "My car is an old Volvo"):
        await sam.has(words)
    assert "Kiln Lane" in text(await sam.do('forget --topic "my old address" --yes'))
    assert (await sam.do("forget my old address --yes")).refused
    assert "I hold nothing" in text(await sam.say("forget my blood type"))
    asked = await sam.say("forget my old address")
    assert asked.question and "Kiln Lane" in text(asked) and "York" not in text(asked) and home.holds("Kiln Lane")
    await sam.press(asked, "Forget")
    assert not home.holds("Kiln Lane") and len(await held(sam)) == 4


async def test_a_reminder_comes_at_the_time_said_in_the_persons_zone(sam, clock):
    await clock.reads("2040-07-11T10:00+00:00")  # A Wednesday.
    await sam.say("set my time zone to Tokyo")
    assert "Sunday 15 July at 18:00" in text(await sam.say("remind me to ring mum on Sunday at 6"))
    await sam.say("remind me in 20 minutes to check the oven")
    assert await to_do(sam) == [("Check the oven", "2040-07-11", "19:20"), ("Ring mum", "2040-07-15", "18:00")]
    await sam.say("cancel the reminder about the oven")
    await clock.reads("2040-07-15T08:59+00:00")
    assert not sam.inbox
    await clock.reads("2040-07-15T09:01+00:00")
    await sam.say("remind me again in an hour")
    await clock.reads("2040-07-15T10:03+00:00")
    assert [each.text for each in sam.inbox] == ["Ring mum", "Ring mum"]
    await sam.say("tick off ring mum")
    assert not await to_do(sam)
    await sam.say("undo")
    assert len(await to_do(sam)) == 1
    assert "cannot read" in (await sam.do("task add Nap --due whenever")).text
    assert "has passed" in (await sam.do('task add Nap --due "today at 9am"')).text


async def test_a_caption_and_a_message_can_name_a_space(home, sam):
    path = write_export(home.scratch / "export.zip", chat("a", "How do magnets work?"))
    await sam.say("don't import it, just tell me what's in it", path)
    await sam.say("put this in my work space", path)
    await sam.press(sam.inbox[-1], "Import everything")
    assert not (await sam.do("search magnets")).data and (await sam.do("search magnets --space work")).data
    await sam.say("in my work space, remember that standup is at 9:30")
    assert not await held(sam) and (await sam.do("recall standup --space work")).data
    await sam.say("undo")
    assert not (await sam.do("recall standup --space work")).data


async def test_the_terminal_takes_bare_commands_as_typed_and_the_rest_as_words(home):
    sam = home.operator("sam")
    await sam.context()
    terminal = Terminal(home.bot, sam.caller, None, Screen("/", sys.stdout, buttons=True))

    async def typed(line):
        return await terminal._answer(line, Reply(), Reply())

    for line in ("remember thanks are due to Jo", "remember that I keep bees", "remember where I live?", "never mind"):
        await typed(line)
    assert await held(sam) == ["I keep bees", "thanks are due to Jo"] and not (await typed("never")).data["rules"]
    assert not (await typed("status of my bees?")).refused
    for line in ("mode lax", "task", "approve", "import nowhere.zip", "why x --json"):
        assert (await typed(line)).refused, line


def test_say_on_the_command_line(cli):
    def say(*words):
        return cli("say", *words)

    read = say("forget that I keep bees", "--dry-run")
    assert (read["command"], read["arguments"]) == ("forget", {"about": "I keep bees"})
    assert say("I keep bees")["result"]["status"] == "active"
    done = say("forget that I keep bees", "--yes")
    assert (done["command"], done["result"]["forgotten"]) == ("forget", 1)
