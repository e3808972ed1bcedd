"""Answers to commands that stay in a chat."""

import secrets
import time

from skills.core.chat import Sent
from tests.forget.conftest import talk
from tests.identity.conftest import link
from tests.support.household import Posted, text


async def shown(member, reply, at=None):
    """As an adapter leaves an answer in direct messages."""
    place, message = member.caller.place, secrets.token_hex(4)
    posted = member.home.app.platforms[place.platform].messages[message] = Posted(place, reply, [reply])
    await member.home.bot.host.answered(Sent(place, message), reply, at or time.time())
    await member.home.bot.drain()
    return posted


async def asks(member, *lines):
    return [await shown(member, await member.do(line)) for line in lines]


async def test_those_that_showed_a_memory_go_and_the_others_stay(home, sam, illness):
    lines = ("memories", f"why {illness[0]}", "search salt", "conversations", f"source {illness[1]}", "profile")
    telling, others = await asks(sam, *lines), await asks(sam, "board", "whoami", "export")
    assert all("zorblaxia" in text(each.reply).lower() for each in telling)

    report = await sam.do(f"forget {illness[0]} --yes")

    assert "taking 6 answers" in report.text
    assert all(each.removed for each in telling) and not any(each.removed for each in others)
    assert not home.holds("zorblaxia")


async def test_a_portrait_goes_though_it_told_the_memory_in_other_words(sam):
    age = await sam.has("I am forty", topic="age")
    answers = await asks(sam, "profile", "profile --section name")
    assert all("born about" in text(each.reply) and "forty" not in text(each.reply) for each in answers)
    await sam.do(f"forget {age} --yes")
    assert all(each.removed for each in answers)


async def test_a_topic_a_conversation_and_chinese_are_found_in_any_space(sam):
    await sam.do("space work")
    await talk(sam, "a", "Pets", "Do wumpuses bite?")
    await talk(sam, "b", "Allotment plans", "When do I sow leeks?")
    await talk(sam, "c", "Notes", "我的女儿叫小花。")
    answers = await asks(sam, "search wumpuses --limit 1", "search leeks --limit 1", "search 小花 --limit 1")
    for done, what in enumerate(("--topic wumpus", "--conversation b", "--topic 小花"), 1):
        await sam.do(f"forget {what} --yes")
        assert [each.removed for each in answers] == [True] * done + [False] * (3 - done)


async def test_what_other_members_recalled_of_a_shared_memory_goes_uncounted(home, sam, illness):
    await sam.do(f"share-memory {illness[0]}")
    (theirs,) = await asks(home.member("kim"), "household")
    report = await sam.do(f"forget {illness[0]} --yes")
    assert theirs.removed and "answer" not in report.text


async def test_one_that_was_still_on_its_way_goes_on_arrival(sam, illness):
    reply, at = await sam.do("memories"), time.time()
    await sam.do(f"forget {illness[0]} --yes")
    assert (await shown(sam, reply, at)).removed


async def test_an_unmerge_takes_those_given_meanwhile_and_erase_me_all_but_the_export(home, sam, illness):
    (before,) = await asks(sam, "memories")
    await link(sam, home.member("@kim:home", "matrix"))
    (meanwhile,) = await asks(sam, "memories")
    await sam.do("unmerge --yes")
    assert meanwhile.removed and not before.removed

    await sam.do("space work")
    export = await shown(sam, await sam.press(await sam.do("erase-me"), "Export personal"))
    assert "2 memories" in export.reply.text
    await sam.do("erase-me --yes")
    assert before.removed and not export.removed
