"""Reactions and replies in place of buttons."""

import asyncio
from dataclasses import replace

from skills.core.replies import Button, Input, Item, Prompt, Reply
from tests.matrix.people import ok
from tests.matrix.rig import buttons, card, decided
from tests.support.waiting import until


def digest(first, last):
    return Reply(f"From {first}", items=tuple(Item(f"Fact {n}", buttons=buttons(n)) for n in range(first, last + 1)))


async def test_a_card_is_decided_by_reaction_after_a_restart_and_undone_by_reply(rig, sam):
    room = await rig.room_with(sam, encrypted=True)
    sent = await rig.post(sam, room, card(1))
    shown = await sam.sees("Keeps bees")
    await until(lambda: shown.reactions == ["✅", "❌"])
    await rig.restart()

    await sam.react(shown, "🎉")
    await sam.react(shown, "✅\ufe0f")
    assert await sam.sees("Did approve") is shown
    assert rig.host.callers[-1].message == sent.message
    await rig.platform.edit(sent, decided("approve-1"), "from the outbox")
    await sam.react(shown, "❌")
    await sam.sees("no longer open. You can reply to that message with “undo”")
    assert len(shown.versions) == 2
    await sam.reply(shown, "Undo")
    await rig.hears("approve-1", "undo-1")


async def test_a_card_that_is_posted_as_the_bot_stops_can_be_answered(rig, sam, monkeypatch):
    room, put, written = await rig.room_with(sam), rig.host.put, asyncio.Event()

    async def slowly(key, value):
        if key.startswith("post:"):
            await written.wait()
        await put(key, value)

    monkeypatch.setattr(rig.host, "put", slowly)
    monkeypatch.setattr("adapters.matrix.posts.SECONDS_TO_CLOSE", 120)
    rig.host.answers["!next"] = card(1)
    await sam.say(room, "!next")
    shown = await sam.sees("Keeps bees")
    stopping = asyncio.create_task(rig.stop())
    await until(lambda: not rig.platform.connected.is_set())
    written.set()
    await stopping

    await sam.react(shown, "✅")
    await rig.start()
    await rig.settle(sam, room)
    assert rig.host.heard == ["!next", "approve-1"]


async def test_a_second_question_gets_a_new_message_since_a_reaction_cannot_be_repeated(rig, sam):
    room = await rig.room_with(sam)
    rig.host.answers["approve-1"] = replace(card(2), replaces=True)
    sent = await rig.post(sam, room, card(1))
    first = await sam.sees("number 1")
    await sam.react(first, "✅")
    await rig.hears("approve-1")
    await rig.platform.edit(sent, card(2), "from the outbox")
    await sam.react(await sam.sees("number 2"), "✅")
    await sam.sees("Did approve")
    await rig.hears("approve-1", "approve-2")
    await until(lambda: [seen.text[:9] for seen in sam.seen] == ["Continued", "Did appro"])


async def test_a_reply_edits_a_card_and_a_form_is_asked_as_a_question(rig, sam):
    room = await rig.room_with(sam)
    inputs = (Input("text", "Text", "Keeps bees"), Input("kind", "Kind", "identity", ("identity", "project")))
    rig.host.answers["edit-2"] = Reply(form=Prompt("Edit the memory", inputs))
    for key in (1, 2, 3):
        await rig.post(sam, room, card(key))
    one, two, three = [await sam.sees(f"number {key}") for key in (1, 2, 3)]

    await sam.reply(one, "thanks!")
    await sam.sees("nothing has changed")
    await sam.reply(one, "Edit photos before sharing")
    await sam.reply(three, "no")
    await sam.reply(two, "edit")
    await sam.reply(await sam.sees("Now: Keeps bees"), "Builds hives\nKind: Project")

    await rig.hears(
        ("edit-1", {"text": "Edit photos before sharing"}),
        "reject-3",
        "edit-2",
        ("edit-2", {"text": "Builds hives", "kind": "project"}),
    )
    await until(lambda: "Did edit" in two.text)


async def test_a_digest_is_decided_in_one_message_and_answered_in_one(rig, sam):
    room = await rig.room_with(sam)
    await rig.post(sam, room, digest(11, 13))
    await rig.post(sam, room, digest(1, 8))
    old, _ = await sam.sees("From 11"), await sam.sees("8. Fact 8")
    rig.host.answers["approve-5"] = Reply("That memory is gone.", refused=True)

    await sam.say(room, "approve 1 9")
    await sam.sees("goes from 1 to 8, so I did nothing")
    before = len(sam.events)
    await sam.say(room, "Approve 1 3-5, reject 2\nedit 6 Keeps 2 hives")
    receipt = await sam.sees("1, 3-4: Approve\n5: That memory is gone.\n2: Reject\n6: Edit")
    assert len(sam.events) == before + 1
    rig.host.heard.clear()

    await sam.reply(receipt, "undo 2")
    await sam.say(room, "reject the rest")
    await sam.reply(old, "approve 2")
    await sam.say(room, "approve of my bees?")
    await rig.hears("undo-2", "reject-5", "reject-6", "reject-7", "reject-8", "approve-12", "approve of my bees?")


async def test_an_entry_that_asks_before_acting_is_not_reported_as_done(rig, sam):
    room = await rig.room_with(sam)
    await rig.post(sam, room, Reply(items=(Item("Bees", buttons=(Button("Forget", "forget", token="forget-1"),)),)))
    sure = (Button("Go on", "forget", style="yes", token="really-1"),)
    rig.host.answers["forget-1"] = Reply("Are you sure?", buttons=sure, question=True, replaces=True)
    listing = await sam.sees("1. Bees")
    await sam.say(room, "forget 1")
    await sam.react(await sam.sees("Are you sure?"), "✅")
    await rig.hears("forget-1", "really-1")
    assert len(listing.versions) == 1


async def test_someone_elses_press_is_theirs_and_never_changes_the_card(rig, sam, kim):
    room = await rig.room_with(sam)
    await rig.post(sam, room, card(1))
    ok(await sam.client.room_invite(room, kim.id))
    await kim.join(room)
    rig.host.answers["approve-1"] = Reply("Not yours.", private=False, refused=True, replaces=True)
    shown = await kim.sees("Keeps bees")
    await kim.react(shown, "✅")
    assert await kim.sees("Not yours.") is not shown
    assert rig.host.callers[-1].place.peer == kim.peer


async def test_a_bare_yes_answers_the_last_question_and_never_an_older_list(rig, sam):
    room = await rig.room_with(sam)
    rest = Button("Approve the rest", "turn", style="yes", token="rest-1")
    await rig.post(sam, room, Reply(items=(Item("Keeps bees", buttons=buttons(1)),), buttons=(rest,)))
    await rig.post(sam, room, Reply("Forget this?", buttons=(Button("Forget", "", style="yes", token="forget-1"),)))
    await sam.say(room, "Yes")
    await rig.hears("forget-1")

    await rig.post(sam, room, Reply("More?", buttons=(Button("Go on", "", style="yes", token="more-1"),)))
    await rig.post(sam, room, card(2))
    await sam.say(room, "yes")
    await sam.sees("cannot tell which message")
    await sam.say(room, "approve the rest")
    await sam.say(room, "go on")
    await rig.hears("forget-1", "rest-1", "more-1")
