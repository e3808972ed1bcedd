"""The whole bot on a real Synapse, as people meet it."""

import asyncio
import json
import logging
import re

import pytest

from adapters.matrix.homeserver import Homeserver, RateLimited, path
from adapters.matrix.platform import MatrixPlatform
from adapters.matrix.settings import MatrixSettings
from skills.core.errors import Unavailable
from skills.review import pages
from store.records import Status
from tests.discord.rig import cards, discord_rig, export
from tests.discord.simulator import answers, text_of
from tests.matrix.people import PASSWORD, Person, ok
from tests.matrix.rig import WholeBot
from tests.matrix.synapse import Synapse
from tests.support.chatgpt import chat
from tests.support.household import Chat
from tests.support.waiting import until

CHATS = (
    chat("move", "I live in Zanzibar. What should I cook this week?", title="Quokka dinners"),
    chat("job", "I work as a cartographer. Help me write a short bio.", date="2025-06-01"),
    chat("trivia", "What is the capital of Peru?"),
)


def card_about(person, words):
    return until(lambda: [each for each in person.showing("Keep this?") if words in each.text])


async def waiting(bot, person, how_many):
    member = bot.behind(person)
    return [await member.has(f"Owns hive {number}", Status.PENDING) for number in range(how_many)]


@pytest.mark.parametrize("encrypted", [False, True], ids=["plain", "encrypted"])
async def test_from_upload_to_recall_with_downtime_and_a_curious_member(bot, sam, kim, encrypted, caplog):
    caplog.set_level(logging.INFO)
    private = await bot.room_with(sam, encrypted=encrypted)
    shared = await bot.room_with(
        sam, kim, encrypted=encrypted, power_level_override={"users": {bot.id: 50}, "events": {}}
    )
    await sam.say(private, "!mode strict")
    await sam.sees("30 MB", private)
    await sam.sees("strict", private)

    await bot.stop()
    await sam.drop(shared, *export(*CHATS, name="heirloom.zip"))
    upload = await kim.sees("heirloom.zip")
    await bot.restart(rooms=[shared])
    await until(lambda: upload.redacted)
    question = await sam.sees("anything I should never keep", shared)
    await kim.react(await kim.sees("anything I should never keep"), "✅")
    await kim.sees("That button is not yours")
    await sam.react(question, "✅")
    progress = await kim.sees("3 found: 3 imported", shared)
    assert progress.thread == (await kim.sees("in this thread", shared)).id
    (home,), (job,) = await card_about(sam, "Zanzibar"), await card_about(sam, "cartographer")
    assert (home.room, home.encrypted) == (private, encrypted)
    for part in ("I live in Zanzibar", "2026-03-01", "Quokka dinners", "https://chatgpt.com/c/move", "Why it waits"):
        assert part in home.text

    await bot.stop()
    await sam.react(home, "✅")
    await sam.reply(job, "Draws maps of wombat burrows for a living")
    await sam.say(private, "!task add water the ferns")
    await bot.start()
    await until(lambda: home.text.startswith("Kept") and "wombat" in job.text)
    await sam.react(job, "❌")
    await until(lambda: job.text.startswith("Rejected"))
    await sam.reply(job, "undo")
    await card_about(sam, "wombat")

    await bot.restart()
    await sam.say(private, "!board")
    await sam.sees("water the ferns", private)
    assert sorted(task.title for task in await tasks(bot, sam) if task.kind in (None, "import")) == [
        "Import heirloom.zip",
        "water the ferns",
    ]
    before = len(sam.showing("Zanzibar", private))
    await sam.say(shared, "!recall where do I live")
    await until(lambda: len(sam.showing("Zanzibar", private)) > before)
    await kim.sees("I answered in our private room")

    await kim.say(shared, "!why " + re.search(r"#(\d+)", home.text)[1])
    await kim.sees("no memory", await kim.accept_invitation())
    for word in ("zanzibar", "quokka", "cartographer", "wombat"):
        assert word not in (json.dumps(kim.events) + caplog.text).lower()


async def tasks(bot, person):
    async with (await bot.behind(person).context()).read() as space_tx:
        return await space_tx.tasks.all()


async def test_a_review_page_is_decided_by_number_and_turned_by_reaction(bot, sam, monkeypatch):
    monkeypatch.setitem(pages.MOST, "plain", 10)
    room = await bot.room_with(sam, encrypted=True)
    await sam.say(room, "!join")
    await sam.sees("Welcome")
    await waiting(bot, sam, 12)
    await sam.say(room, "!review")
    page = await sam.sees("12 memories to review")
    texts = re.findall(r"^\d+\. (.*?) · ", page.text, re.MULTILINE)

    await sam.say(room, "approve 1 3-5, reject 2\nedit 6 Sells marmalade")
    await sam.sees("1, 3-5: Approve\n2: Reject\n6: Edit")
    await sam.say(room, "undo 4")
    await sam.sees("4: Undo")
    await until(lambda: page.text.startswith("8 memories to review") and "6. Sells marmalade" in page.text)
    await sam.react(page, "❌")
    assert await sam.sees("Rejected 6 memories") is not page
    await sam.say(room, "approve the rest")
    await sam.sees("Review finished")

    kept = {memory.text for memory in await bot.behind(sam).memories(Status.ACTIVE)}
    assert kept & set(texts) == {texts[0], texts[2], texts[4]}
    assert len(kept) == 5


async def test_forgetting_leaves_no_answer_preview_or_earlier_version_on_the_homeserver(bot, sam):
    room = await bot.room_with(sam)
    number = await bot.behind(sam).has("I keep a wumpus")
    for line in ("!memories", f"!why {number}", "!whoami", f"!forget {number}"):
        await sam.say(room, line)
    await sam.reply(await sam.sees("Forget this?"), "no")
    await until(lambda: not sam.showing("Forget this?"))
    await sam.say(room, f"!forget {number}")
    await sam.react(await sam.sees("Forget this?"), "✅")

    async def cleared():
        events = ok(await sam.client.room_messages(room, limit=200)).chunk
        return "wumpus" not in json.dumps([event.source for event in events])

    await until(cleared)
    assert await sam.sees("it is gone") and sam.showing("Accounts")


async def test_an_instruction_that_grants_a_power_asks_for_its_limits(bot, sam):
    room = await bot.room_with(sam)
    await sam.say(room, "!join")
    await sam.sees("Welcome")
    number = await bot.behind(sam).has("Agents may pay bills", Status.PENDING, grants_power=True)
    (card,) = await card_about(sam, "pay bills")
    await sam.say(room, f"!edit {number}")
    assert "Reply to this" not in (await sam.sees(f"!edit {number} TEXT")).text
    await sam.reply(card, "Agents may pay the gas bill")
    await until(lambda: "gas bill" in card.text)
    await sam.react(card, "✅")
    await sam.reply(await sam.sees("Limits on this power"), "Yes\nproject: house")
    await until(lambda: card.text.startswith("Kept"))
    memory = await bot.behind(sam).memory(number)
    assert (memory.status, memory.ask_first, memory.project) == (Status.ACTIVE, True, "house")


async def use_up_allowance(account, room):
    """How much of it is left depends on how long the machine has taken so far."""
    async with Homeserver(account.client.homeserver, account.client.access_token) as server:
        with pytest.raises(RateLimited):
            for number in range(50):
                await server.put(path("rooms", room, "send", "org.example.filler", str(number)), {})


async def test_review_at_default_rate_limits_takes_one_event_for_each_page(tmp_path, monkeypatch):
    """Counts the events between a question and its answer, since each of them costs the person five seconds."""
    monkeypatch.setitem(pages.MOST, "plain", 10)
    monkeypatch.setattr("skills.memory.rounds.FEW", 15)
    (tmp_path / "synapse").mkdir()
    with Synapse(tmp_path / "synapse", limits={}) as server:
        account, sam = Person(server.address), Person(server.address)
        bot = WholeBot(server.address, (await account.register("bot")).id, tmp_path)
        elsewhere = ok(await account.client.room_create()).room_id
        await (await sam.register("sam")).listen()
        await bot.start()
        try:
            room = await bot.room_with(sam, encrypted=True)
            await sam.say(room, "!mode strict")
            await sam.drop(room, *export(*CHATS), caption="!import --yes")
            (card,) = await card_about(sam, "Zanzibar")
            await waiting(bot, sam, 14)
            await use_up_allowance(account, elsewhere)
            await sam.react(card, "✅")

            async def events_until(words, after):
                question, answer = await sam.say(room, after), await sam.sees(words)
                newest_first = [event.event_id for event in ok(await sam.client.room_messages(room, limit=50)).chunk]
                return newest_first.index(question) - newest_first.index(answer.id)

            # Cards are queued all along, and one event may be on its way already.
            assert await events_until("15 memories to review", "!review") <= 2
            assert await events_until("Approved 10 memories", "approve the rest") <= 2
            assert await events_until("1-5: Approve", "approve all") <= 2
            assert len(await bot.behind(sam).memories(Status.ACTIVE)) == 16
        finally:
            await bot.stop()
            await sam.close()
            await account.close()


async def test_import_on_discord_link_approve_on_matrix_and_recall_on_discord(synapse, person, sam, tmp_path):
    account = await person("bot", listening=False)
    settings = MatrixSettings(homeserver=synapse.address, user=account.id, password=PASSWORD, allowed_accounts=[sam.id])
    matrix = MatrixPlatform(settings, tmp_path / "data" / "matrix")
    async with discord_rig(tmp_path, others=[matrix]) as server:
        serving = asyncio.create_task(matrix.serve(server.bot.host))
        try:
            ada = server.person("ada")
            await ada.slash("mode", mode="strict")
            await ada.say(where=server.imports, files=[export(*CHATS)])
            assert len(cards(ada)) == 2
            code = re.search(r"\w{4}-\w{4}", text_of(*answers(await ada.slash("link"))))[0]

            await until(matrix.connected.is_set)  # Until then the bot has no keys to encrypt for.
            room = await sam.create_room(account.id, encrypted=True)
            await sam.sees_join(room, account.id)
            await sam.say(room, f"!link {code}")
            await sam.sees("Now confirm")
            await server.after_action_of(ada)
            (question,) = [each for each in ada.inbox if "Are both of these you?" in text_of(each)]
            await ada.press(question, "Yes, both are me")

            await sam.say(room, "!review")
            page = await sam.sees("2 memories to review")
            await sam.say(room, f"approve {re.search(r'([12]). .*Zanzibar', page.text)[1]}")
            await sam.sees(": Approve")
            await server.after_action_of(ada)
            assert not [each for each in cards(ada) if "Zanzibar" in text_of(each)]
            assert "Zanzibar" in text_of(*answers(await ada.slash("recall", query="where do I live")))

            await sam.say(room, "!home matrix")
            await sam.sees("cards and reminders now go")
            await server.after_action_of(ada)
            await sam.react((await card_about(sam, "cartographer"))[0], "✅")
            await sam.sees("Kept: ")
            assert "cartographer" in text_of(*answers(await ada.slash("recall", query="what is my job")))
        finally:
            serving.cancel()
            await asyncio.wait([serving])


class Flaky(Chat):
    async def serve(self, host):
        if self.failure:
            raise self.failure
        await asyncio.Event().wait()


async def test_each_platform_serves_while_the_other_is_down(person, sam, relay, tmp_path, faults):
    discord = Flaky("discord")
    bot = WholeBot(relay.address, (await person("bot", listening=False)).id, tmp_path, [discord])
    await bot.start(wait=False)
    try:
        room = await sam.create_room(bot.id)
        await sam.say(room, "!remember I keep bees")
        ada = bot.home.member("ada")
        await ada.has("Keeps goats", Status.PENDING)
        await until(lambda: ada.cards)
        assert not sam.seen

        discord.failure = Unavailable("Discord is away.")
        await relay.open()
        await bot.restart()
        await bot.home.member("ada").has("Keeps geese", Status.PENDING)
        await sam.sees("Remembered")
        await waiting(bot, sam, 1)
        await card_about(sam, "Owns hive 0")
        assert len(ada.cards) == 1
        discord.failure = None
        await until(lambda: len(ada.cards) == 2)
    finally:
        await bot.stop()
    faults[:] = [fault for fault in faults if not isinstance(fault, Unavailable)]
