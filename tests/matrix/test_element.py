"""The bot as Element's own library meets it: its encryption, its threads and its push rules."""

import json
import shutil

import pytest

from adapters.matrix import listener
from adapters.matrix.account import Account
from adapters.matrix.setup import examine
from skills.core.replies import Button, Reply
from store import sqlite
from store.records import Status
from tests.matrix.element import Element
from tests.matrix.rig import card
from tests.support.chatgpt import chat
from tests.support.waiting import until


@pytest.fixture
async def ada(person):
    async with Element(await person("ada", listening=False)) as element:
        yield element


async def test_cards_are_decided_in_plain_words_and_an_import_goes_on_from_its_thread(bot, ada, kim):
    room = await ada.room_with(bot)
    await ada.say(room, "!join")
    await ada.sees("Welcome")
    shared = await ada.room_with(bot, kim, encrypted=False)
    await bot.restart(rooms=[shared])
    await kim.drop(shared, "shopping.txt", b"- oat milk\n- six eggs", caption="Anything else?")
    export = json.dumps([chat("trivia", "What is the capital of Peru?")])
    await ada.drop(shared, "mine.json", export)
    question = await ada.sees("anything I should never keep", shared)
    assert ["anything I should never keep" in text for text in ada.notified[bot.id]] == [True]
    await ada.say(shared, "yes", question.thread)
    await until(lambda: "1 imported" in question.text)
    assert not [seen for seen in ada.seen if seen.sender == bot.id and seen.room == shared and "kim" in seen.text]
    assert await bot.home.bot.host.accounts("matrix") == [ada.peer]

    member = bot.behind(ada)
    texts = ("Keeps bees", "Lives in Leeds", "Owns a tuba", "Has two cats", "Rows on Sundays", "Collects stamps")
    numbers = {text: await member.has(text, Status.PENDING) for text in texts}

    async def becomes(text, status, wording=None):
        async def so():
            memory = await member.memory(numbers[text])
            return (memory.status, memory.text) == (status, wording or text)

        await until(so)

    await ada.reply(await ada.sees("Keeps bees"), "Looks good to me!")
    await becomes("Keeps bees", Status.ACTIVE)
    await ada.reply(await ada.sees("Owns a tuba"), "nah that's not true")
    await becomes("Owns a tuba", Status.REJECTED)
    typo = await ada.reply(home := await ada.sees("Lives in Leeds"), "No, I live in Yrok with my brother")
    await becomes("Lives in Leeds", Status.PENDING, "I live in Yrok with my brother")
    await ada.edit(room, typo, "No, I live in York with my brother")
    await until(lambda: "York" in home.text)
    await ada.react(home, "👍️")
    await becomes("Lives in Leeds", Status.ACTIVE, "I live in York with my brother")
    await ada.reply(cats := await ada.sees("Has two cats"), "three cats")
    question = await ada.sees("nothing has changed")
    await becomes("Has two cats", Status.PENDING)
    await ada.reply(question, "use my words")
    await until(lambda: "three cats" in cats.text)
    assert [text.split()[0] for text in ada.notified[bot.id][1:]] == ["Keep", "I"]
    await ada.react(await ada.sees("Rows on Sundays"), "✔️")
    await ada.react(await ada.sees("Collects stamps"), "👎🏽")
    await becomes("Rows on Sundays", Status.ACTIVE)
    await becomes("Collects stamps", Status.REJECTED)


async def test_what_notifies_and_what_is_heard(rig, ada, kim):
    room, shared = await ada.room_with(rig), await ada.room_with(rig, kim, encrypted=False)
    await rig.restart(rooms=[shared])
    stop, go = Button("Stop", "", token="stop-1"), Button("Go on", "", style="yes", token="go-1")
    await rig.post(ada, room, Reply("Reminder", buttons=(Button("Done", "", style="yes", token="done-1"),)))
    for number in (1, 2):
        await rig.post(ada, room, card(number))
    upload = await ada.drop(room, "chats.json", "[]", caption="put this in my work space")
    await rig.hears("put this in my work space chats.json")
    thread = await rig.platform.open_thread(rig.host.callers[0], "Import")
    progress = await rig.platform.send(thread, Reply("Reading", buttons=(stop,)), "progress")
    await rig.platform.edit(progress, Reply("Half read", buttons=(stop,)), "half")
    await rig.platform.edit(progress, Reply("More?", buttons=(go, stop), question=True), "asks")
    await rig.post(ada, room, card(3))
    await ada.sees("number 3")
    assert (await ada.sees("More?")).thread == upload
    assert sorted(text.split("\n")[0] for text in ada.notified[rig.id]) == [
        "* More?",
        "Keeps bees, number 1",
        "Keeps bees, number 3",
        "Reminder",
    ]

    rig.host.heard.clear()
    await ada.say(room, "Yes, please!", upload)
    await rig.hears("go-1")
    await ada.say(shared, "What is for dinner?")
    await ada.mention(shared, rig.id, "where do I live?")
    await ada.mention(shared, kim.id, "where do you live?")
    await ada.edit(shared, await ada.say(shared, "board"), "!board")
    await ada.say(shared, link := "fetch this share https://chatgpt.com/share/67a1b2c3-0000-8000-8000-123456789abc")
    await rig.hears("go-1", "where do I live?", "!board", link)

    rig.host.heard.clear()
    rig.host.answers["!recal bees"] = Reply("No such command.", refused=True)
    rig.host.answers["I moved to Yrok"] = Reply("Noted.", buttons=(Button("Undo", "", token="undo-7"),))
    mistyped, moved = await ada.say(room, "!recal bees"), await ada.say(room, "I moved to Yrok")
    for _ in range(2):
        await ada.edit(room, moved, "I moved to York")
    await ada.edit(room, mistyped, "!recall bees")
    await ada.edit(room, moved, "I moved to Hull")
    await ada.sees("your edit changed nothing")
    await rig.hears("!recal bees", "I moved to Yrok", "undo-7", "I moved to York", "!recall bees")


async def test_both_read_each_other_again_after_a_backup_is_restored(rig, ada, person, tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "SECONDS_FOR_A_LATE_KEY", 1)
    room, password = await ada.room_with(rig), rig.settings.password

    async def talk(word):
        await ada.say(room, f"!{word}")
        await ada.sees(f"Ran {word}")

    async def problems():
        return [each.detail for each in await examine(rig.settings, rig.folder) if not each.ok]

    async def go_back_in_time(name):
        await rig.stop()
        backup = shutil.copytree(rig.folder, tmp_path / name, ignore=shutil.ignore_patterns("*.db*"))
        account = Account.load(backup)
        await sqlite.copy_file(account.store(rig.folder), account.store(backup))  # As `backup` does.
        assert not await problems()
        await rig.start()
        await ada.call("discardSession", room)
        await talk(f"after the {name} backup")
        await until(lambda: homeserver_knows_better(backup))
        await rig.stop()
        shutil.rmtree(rig.folder)
        shutil.copytree(backup, rig.folder)
        assert "as after a restore" in "".join(await problems())

    async def homeserver_knows_better(backup):
        return not all(each.ok for each in await examine(rig.settings, backup))

    await talk("at first")
    device = Account.load(rig.folder).device
    await go_back_in_time("first")
    await rig.restart(password=None)
    await rig.post(ada, room, Reply("Back again"))
    await ada.sees("Back again")
    await talk("with the same device")
    assert Account.load(rig.folder).device == device and not await problems()
    # The one-time keys that were published after the backup would lock a newcomer out.
    await rig.settle(newcomer := await person("sam"), await rig.room_with(newcomer, encrypted=True))

    await go_back_in_time("second")
    await rig.restart(password=password)

    async def only_the_new_device():
        return await ada.call("signedDevices", rig.id) == [Account.load(rig.folder).device] != [device]

    await until(only_the_new_device)
    await talk("with a new device")
    assert not await problems() and not ada.showing("could not decrypt")
