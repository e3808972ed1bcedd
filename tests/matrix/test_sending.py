"""Posts, edits and removals, and who can read them."""

import json

import pytest

from skills.core.chat import Caller, Place, Undeliverable
from skills.core.replies import Item, Reply
from tests.matrix.people import PASSWORD, Person, ok
from tests.support.waiting import until


async def test_a_private_answer_to_a_command_in_a_shared_room_goes_to_a_new_encrypted_room(rig, sam, kim):
    shared = await rig.room_with(sam, kim)
    rig.host.answers["!recall"] = Reply("Keeps bees")
    await sam.say(shared, "!recall")
    await kim.sees("I answered in our private room")
    private = await sam.accept_invitation()
    answer = await sam.sees("Keeps bees", private)
    assert answer.encrypted
    assert set(sam.client.rooms[private].users) == {sam.id, rig.id}

    await rig.restart()
    assert (await rig.post(sam, None, Reply("And goats"))).place == Place("matrix", sam.peer, private)
    await sam.sees("And goats", private)
    await rig.settle(kim, shared)
    assert "bees" not in json.dumps(kim.events) + json.dumps(rig.host.notes)


@pytest.mark.parametrize("change", ["invitation", "history", "door", "departure"])
async def test_a_room_that_stops_being_private_gets_no_more_private_text(rig, sam, person, change):
    room = await rig.room_with(sam)
    sent = await rig.post(sam, room, Reply("First"))
    if change == "invitation":
        ok(await sam.client.room_invite(room, (await person("kim", listening=False)).id))
    elif change == "history":
        ok(await sam.client.room_put_state(room, "m.room.history_visibility", {"history_visibility": "world_readable"}))
    elif change == "door":
        ok(await sam.client.room_put_state(room, "m.room.join_rules", {"join_rule": "public"}))
    else:
        ok(await sam.client.room_leave(room))

    await rig.platform.edit(sent, Reply("Second"), "a")
    await rig.platform.edit(sent, Reply("Third"), "b")
    other = await rig.post(sam, room, Reply("Another"))

    private = await sam.accept_invitation()
    assert other.place.channel == private != room
    await sam.sees("Another", private)
    moved = await sam.sees("Third", private)
    assert [version["body"] for seen in sam.seen if seen.room == room for version in seen.versions] in (["First"], [])
    await rig.platform.remove(sent)
    await until(lambda: moved.redacted)


async def test_a_nonce_posts_once_an_idle_edit_costs_nothing_and_removal_takes_the_edits(rig, sam, tmp_path):
    room = await rig.room_with(sam)
    (tmp_path / "notes.md").write_text("bees")
    first = Reply("bees 1", files=(tmp_path / "notes.md",))
    sent = await rig.post(sam, room, first, "same")
    await rig.restart()
    assert await rig.post(sam, room, first, "same") == sent
    for nonce, text in enumerate(["bees 1", "bees 2", "bees 2", "bees 3"]):
        await rig.platform.edit(sent, Reply(text), str(nonce))
    assert [version["body"] for version in (await sam.sees("bees 3")).versions] == ["bees 1", "bees 2", "bees 3"]
    assert len(sam.seen) == 2

    await rig.platform.remove(sent)
    await rig.platform.remove(sent)
    history = json.dumps([event.source for event in ok(await sam.client.room_messages(room, limit=50)).chunk])
    assert "bees" not in history and "notes.md" not in history
    with pytest.raises(Undeliverable):
        await rig.platform.edit(sent, Reply("bees 4"), "late")


async def test_files_and_text_too_long_for_an_event_arrive_whole_and_encrypted(rig, sam, tmp_path):
    room = await rig.room_with(sam, encrypted=True)
    (tmp_path / "memories.zip").write_bytes(data := bytes(range(256)) * 3000)
    with (tmp_path / "huge.zip").open("wb") as huge:
        huge.truncate(31 * 2**20)
    await rig.post(sam, room, Reply("Your export", files=(tmp_path / "memories.zip", tmp_path / "huge.zip")))
    assert await sam.fetch(await sam.sees("memories.zip")) == data
    await sam.sees("huge.zip is 31 MB, and this homeserver takes 30 MB at most")

    long = Reply(items=tuple(Item(f"{number} " + "蜂🐝<" * 100) for number in range(200)))
    await rig.platform.edit(await rig.post(sam, room, Reply("Short")), long, "longer")
    await sam.sees("too long for one message")
    assert (await sam.fetch(await sam.sees("message.txt"))).decode().count("蜂🐝<") == 20_000


async def test_progress_goes_into_a_thread_that_never_names_the_file(rig, sam, kim):
    shared, direct = await rig.room_with(sam, kim), await rig.room_with(sam)
    await sam.say(shared, "!import")
    upload = await sam.drop(direct, "divorce.json", b"{}")
    await until(lambda: len(rig.host.callers) == 2)
    in_shared, in_direct = sorted(rig.host.callers, key=lambda caller: caller.place.channel != shared)

    thread = await rig.platform.open_thread(in_shared, "divorce.json")
    await rig.platform.send(thread, Reply("12 of 40", private=False), "progress")
    assert (await kim.sees("12 of 40")).thread == (await kim.sees("in this thread")).id
    assert thread.audience == "shared"
    assert "divorce" not in json.dumps(kim.events)
    assert await rig.platform.open_thread(Caller(thread, "Sam", True), "again") == thread
    assert (await rig.platform.open_thread(in_direct, "divorce.json")).thread == upload


async def test_a_device_added_later_can_read_the_next_message(rig, sam, synapse):
    room = await rig.room_with(sam, encrypted=True)
    await rig.settle(sam, room)
    phone = Person(synapse.address)
    phone.id = phone.client.user = sam.id
    ok(await phone.client.login(PASSWORD))
    try:
        await phone.listen()
        await sam.say(room, "!again")
        await phone.sees("Ran again")
    finally:
        await phone.close()
