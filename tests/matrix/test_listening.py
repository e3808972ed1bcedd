"""What reaches the host, and what never does."""

import asyncio
import json
import logging
import random
import tracemalloc

import pytest
from nio import ToDeviceMessage

from adapters.matrix import listener
from skills.core.replies import Reply
from tests.matrix.people import ok
from tests.matrix.rig import card
from tests.support.waiting import until


@pytest.mark.parametrize("encrypted", [False, True], ids=["plain", "encrypted"])
async def test_a_room_of_two_takes_commands_text_and_files(rig, sam, encrypted):
    room = await rig.room_with(sam, encrypted=encrypted)
    await sam.say(room, "!recall bees --limit 3")
    await sam.say(room, "hello \x02there")
    file = await sam.drop(room, "../chats.json", b"[1]")
    await sam.drop(room, "more.json", b"[2]", caption="!import --space work")
    await sam.say(room, f"> <{sam.id}> sent a file.\n\n!import", reply_to=file)
    await sam.send(room, {"msgtype": "m.notice", "body": "!from another bot"})
    await rig.settle(sam, room)

    assert rig.host.heard == [
        "!recall bees --limit 3",
        "hello there",
        "chats.json",
        "!import --space work more.json",
        "!import chats.json",
    ]
    assert [path.read_bytes() for path, _ in rig.host.files] == [b"[1]", b"[2]", b"[1]"]
    caller = rig.host.callers[0]
    assert (caller.place.peer, caller.place.audience, caller.upload_limit) == (sam.peer, "direct", 30 * 2**20)
    answer = await sam.sees("Ran recall bees")
    assert (answer.encrypted, answer.content["msgtype"], answer.content["m.mentions"]) == (encrypted, "m.notice", {})


async def test_in_shared_rooms_only_commands_and_files_in_listed_rooms_are_read(rig, sam, kim):
    listed = await rig.room_with(sam, kim, alias=f"home{sam.id[1:13]}")
    other = await rig.room_with(sam, kim)
    await rig.restart(rooms=[f"#home{sam.id[1:13]}:localhost"])
    chatter = await sam.say(listed, "What is for dinner?")
    await sam.say(listed, "!!! wow")
    await sam.send(listed, {**await sam.upload(listed, "cat.png", b"cat"), "msgtype": "m.image"})
    unread = await sam.drop(other, "tax.json", b"{}")
    await sam.drop(listed, "first.json", b"{}")
    await rig.hears("first.json")
    levels = ok(await sam.client.room_get_state_event(listed, "m.room.power_levels")).content
    ok(await sam.client.room_put_state(listed, "m.room.power_levels", {**levels, "users": {rig.id: 50}}))
    await sam.drop(listed, "second.json", b"{}")
    await kim.say(other, "!import", reply_to=unread)

    await kim.sees("That file is someone else's")
    await rig.hears("first.json", "second.json")
    assert [removed for _, removed in rig.host.files] == [False, True]
    await until(lambda: not kim.showing("second.json"))
    assert chatter not in json.dumps(rig.host.notes)


async def test_only_people_who_may_join_can_invite_the_bot(rig, sam, kim):
    await rig.restart(allowed_servers=[], allowed_accounts=[sam.id])
    # The refusal can arrive in the same sync as the invitation, so Kim may never see the bot as invited.
    ok(await kim.client.room_create(invite=[rig.id]))
    (left,) = await until(lambda: [each for each in kim.events if each["content"].get("membership") == "leave"])
    assert left["sender"] == rig.id
    assert "Ask whoever runs it" in left["content"]["reason"]

    shared = await rig.room_with(sam, kim)
    rig.host.answers["!memories"] = Reply("This bot is private.", private=False, refused=True)
    await kim.say(shared, "!memories")
    await kim.sees("This bot is private.", shared)
    assert not rig.host.callers[-1].admitted
    assert not kim.client.invited_rooms


async def test_all_that_was_sent_during_downtime_is_handled_once_and_in_order(rig, sam):
    room = await rig.room_with(sam, encrypted=True)
    await rig.post(sam, room, card(1))
    await rig.post(sam, room, card(2))
    first, second = await sam.sees("number 1"), await sam.sees("number 2")
    await sam.say(room, "before")
    await rig.settle(sam, room)
    await rig.stop()

    await sam.react(first, "✅")
    await sam.client.room_redact(room, await sam.react(second, "❌"))
    await sam.drop(room, "chats.json", b"[]")
    lines = [f"line {number}" for number in range(33)]
    for line in lines:
        await sam.say(room, line)
    new_room = await sam.create_room()
    await sam.say(new_room, "!said before the invitation")
    ok(await sam.client.room_invite(new_room, rig.id))
    await until(lambda: rig.id in sam.client.rooms[new_room].users)
    await sam.drop(new_room, "waiting.json", b"[]")

    await rig.start()
    await rig.hears("before", "approve-1", "chats.json", *lines, "waiting.json")
    await rig.settle(sam, room)
    await rig.restart()
    await rig.settle(sam, room)
    assert len(rig.host.heard) == 37


async def test_a_slow_download_holds_up_nobody_else_and_survives_a_stop(rig, sam, kim):
    sams, kims = await rig.room_with(sam, encrypted=True), await rig.room_with(kim)
    gate = rig.host.gates["slow.zip"]
    await sam.drop(sams, "slow.zip", b"slow")
    await sam.say(sams, "after it")
    await kim.say(kims, "meanwhile")
    await rig.settle(kim, kims)
    assert rig.host.heard == ["meanwhile"]

    await rig.restart()
    gate.set()
    await rig.hears("meanwhile", "slow.zip", "after it")


async def test_lost_notes_do_not_replay_old_commands(rig, sam):
    room = await rig.room_with(sam)
    await sam.say(room, "!forget 1")
    await rig.hears("!forget 1")
    await rig.stop()
    rig.host.notes.clear()
    await rig.start()
    await rig.settle(sam, room)
    assert rig.host.heard == ["!forget 1"]


async def test_a_large_encrypted_file_is_streamed_and_bad_ones_are_refused(rig, sam):
    room = await rig.room_with(sam, encrypted=True)
    data = random.Random(1).randbytes(16_000_000)
    large, small = await sam.upload(room, "large.zip", data), await sam.upload(room, "small.zip", b"small")
    await rig.settle(sam, room)
    tracemalloc.start()
    await sam.send(room, large)
    await rig.hears("large.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rig.host.files[0][0].read_bytes() == data
    assert peak < len(data) / 2

    rig.host.limit = 2**20
    for content, refusal in [
        ({**large, "info": {"size": 1}}, "over the limit of 1 MB"),
        ({**small, "file": {**small["file"], "hashes": large["file"]["hashes"]}}, "damaged or changed"),
        ({**small, "file": {**small["file"], "key": 7}}, "without a usable key"),
        ({**small, "file": {**small["file"], "url": "mxc://localhost/../config"}}, "does not point to a file"),
        ({**small, "file": {**small["file"], "url": "mxc://localhost/gone"}}, "no longer has that file"),
    ]:
        await sam.send(room, content)
        await sam.sees(refusal)
    assert len(rig.host.files) == 1


async def test_what_is_not_encrypted_or_not_readable_is_explained_and_not_obeyed(rig, sam, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(listener, "SECONDS_FOR_A_LATE_KEY", 0.3)
    room = await rig.room_with(sam, encrypted=True)
    await rig.settle(sam, room)
    sealed = sam.client.encrypt(room, "m.room.message", {"msgtype": "m.text", "body": "!without the old fields"})[1]
    malformed = sam.client.encrypt(room, "m.room.message", {"msgtype": "m.text", "body": ["marmalade"]})[1]

    afterwards = sam.client.encrypt(room, "m.room.message", {"msgtype": "m.text", "body": "!afterwards"})[1]
    not_an_event = sam.client.olm.outbound_group_sessions[room].encrypt("[1]")

    sam.client.rooms[room].encrypted = False
    junk = {"algorithm": "m.olm.v1.curve25519-aes-sha2", "sender_key": "x", "ciphertext": {"x": 1}}
    ok(await sam.client.to_device(ToDeviceMessage("m.room.encrypted", rig.id, "*", junk)))
    await sam.say(room, "!erase")
    for _ in range(2):
        await sam.send(room, {**sealed, "session_id": "unknown"}, "m.room.encrypted")
    await sam.send(room, malformed, "m.room.encrypted")
    del sealed["sender_key"], sealed["device_id"]
    await sam.send(room, sealed, "m.room.encrypted")

    await sam.sees("Ran without the old fields")
    assert sam.showing("that message was not")
    assert len(sam.showing("could not decrypt")) == 1
    # Last, because Sam's own matrix-nio does not survive this one.
    await sam.send(room, {**sealed, "ciphertext": not_an_event}, "m.room.encrypted")
    await sam.send(room, afterwards, "m.room.encrypted")
    await rig.hears("!without the old fields", "!afterwards")
    assert "marmalade" not in caplog.text


async def test_the_bot_waits_out_a_homeserver_that_is_away(rig, sam, relay):
    room = await rig.room_with(sam)
    await rig.stop()
    rig.settings = rig.settings.model_copy(update={"homeserver": relay.address})
    await rig.start(wait=False)
    await sam.say(room, "at the start")
    await asyncio.sleep(0.2)
    await relay.open()
    await rig.hears("at the start")

    await relay.cut()
    await sam.say(room, "later")
    await relay.open()
    await rig.hears("at the start", "later")
