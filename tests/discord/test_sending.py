import discord
import pytest

from adapters.discord.access import NEEDED
from skills.core.chat import Place, Undeliverable
from skills.core.errors import Unavailable
from skills.core.replies import Reply
from tests.discord.simulator import text_of

COUNTS = Reply("3 conversations.", private=False)


async def test_send_edit_and_remove(server, ada):
    sent = await server.platform.send(Place("discord", ada.peer), Reply("One @everyone"), "a long nonce " * 4)
    assert (sent.place.channel, sent.message) == (str(ada.user.dm_channel.id), str(ada.inbox[0].id))
    await server.platform.edit(sent, Reply("Two"), "2")
    assert text_of(*ada.inbox) == "Two"
    post, patch = (request.json for request in server.env.http_requests if "/messages" in request.path and request.json)
    assert post["enforce_nonce"] and len(post["nonce"]) == 25
    assert post["allowed_mentions"] == patch["allowed_mentions"] == {"parse": []}

    await server.platform.remove(sent)
    await server.platform.remove(sent)
    assert ada.inbox == []
    with pytest.raises(Undeliverable, match="gone"):
        await server.platform.edit(sent, Reply("Three"), "3")


async def test_no_answer_can_ping(server, host, ada):
    host.reply = Reply(f"{ada.user.mention} " * 400)
    await ada.slash("help", server.general)
    await ada.say(server.env.bot.user.mention, server.general)
    drawn = [request.json for request in server.env.http_requests if "components" in (request.json or ())]
    assert len(drawn) >= 4
    assert all(body["allowed_mentions"] == {"parse": []} for body in drawn)


async def test_private_text_never_lands_in_a_shared_place(server, ada, ben):
    shared = ada.caller(server.general).place
    sent = await server.platform.send(shared, Reply("marker"), "1")
    assert (sent.place.audience, text_of(*ada.inbox)) == ("direct", "marker")
    public = await server.platform.send(shared, COUNTS, "2")
    with pytest.raises(Undeliverable):
        await server.platform.edit(public, Reply("marker"), "3")
    assert text_of(*ben.sees()) == COUNTS.text


async def test_a_thread_is_private_until_someone_is_added(server, ada, ben):
    place = await server.platform.open_thread(ada.caller(server.imports), "Import " * 30)
    (thread,) = server.imports.threads
    assert (place.audience, place.thread, len(thread.name)) == ("chosen", str(thread.id), 100)
    await server.platform.send(place, Reply("first"), "1")
    assert (text_of(*thread.history(viewer=ada.member)), ben.sees()) == ("first", [])

    server.env.backend.add_thread_member(thread.id, ben.user.id)
    await server.platform.send(place, Reply("second"), "2")
    server.env.backend.remove_thread_member(thread.id, ada.user.id)
    await server.platform.send(place, Reply("third"), "3")
    assert (text_of(*ben.sees()), text_of(*ada.inbox)) == ("first", "second\nthird")


@pytest.mark.parametrize(
    ("denied", "audience", "in_thread", "named"),
    [
        (["create_private_threads"], "shared", True, "Create Private Threads"),
        (["create_private_threads", "create_public_threads"], "shared", False, "Create Private Threads"),
        (["send_messages_in_threads"], "shared", False, "Send Messages in Threads"),
        (["view_channel"], "direct", False, "View Channel"),
    ],
)
async def test_progress_finds_a_place_without_a_permission(server, ada, caplog, denied, audience, in_thread, named):
    place = await server.platform.open_thread(ada.caller(server.channel_without("narrow", *denied)), "Import")
    assert (place.audience, place.thread is not None) == (audience, in_thread)
    await server.platform.send(place, COUNTS, "1")
    assert text_of(*ada.sees()) == COUNTS.text
    assert named in caplog.text


async def test_the_invited_permissions_are_enough(server, ada):
    invited = discord.Permissions(**dict.fromkeys(NEEDED, True))
    channel = server.channel_without("bare", *(name for name, allowed in invited if not allowed))
    place = await server.platform.open_thread(ada.caller(channel), "Import")
    sent = await server.platform.send(place, Reply(verbatim="x" * 5000), "1")
    assert sent.place.audience == "chosen"
    await server.platform.edit(sent, COUNTS, "2")
    await server.platform.remove(sent)


async def test_an_archived_thread_is_reopened_for_an_edit(server, ada):
    place = await server.platform.open_thread(ada.caller(server.imports), "Import")
    sent = await server.platform.send(place, COUNTS, "1")
    server.env.inject_error("PATCH", "/channels/*/messages/*", status=400, code=50083)
    await server.platform.edit(sent, Reply("Done.", private=False), "2")
    assert text_of(*ada.sees()) == "Done."
    assert {"archived": False} in [request.json for request in server.env.http_requests]


@pytest.mark.parametrize(
    ("status", "code", "error", "words"),
    [
        (403, 50007, Undeliverable, "Direct messages are closed"),
        (403, 50278, Undeliverable, "Direct messages are closed"),
        (403, 50013, Undeliverable, "lacks a permission"),
        (400, 50035, Undeliverable, "code 50035"),
        (429, 0, Unavailable, "429"),
        (503, 0, Unavailable, "503"),
    ],
)
async def test_failures_are_sorted(server, ada, status, code, error, words):
    server.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
    with pytest.raises(error, match=words):
        await server.platform.send(Place("discord", ada.peer), COUNTS, "1")


async def test_sending_waits_for_the_connection(server, ada):
    with pytest.raises(Unavailable, match="not connected"):
        await server.new_platform().send(Place("discord", ada.peer), COUNTS, "1")


async def test_files_are_attached_or_accounted_for(server, ada, tmp_path):
    (tmp_path / "other").mkdir()
    paths = (tmp_path / "my notes.md", tmp_path / "other" / "my notes.md", tmp_path / "big.zip", tmp_path / "gone.md")
    paths[0].write_text("one")
    paths[1].write_text("two")
    with paths[2].open("wb") as big:
        big.truncate(11 << 20)
    await server.platform.send(Place("discord", ada.peer), Reply(files=paths), "1")
    (message,) = ada.inbox
    assert [server.file(attachment) for attachment in message.attachments] == [b"one", b"two"]
    assert "no room for big.zip (11 MB)" in text_of(message)
    assert "gone.md is no longer there" in text_of(message)


async def test_an_outage_costs_the_thread_and_not_the_job(server, ada):
    server.env.inject_error("POST", "/channels/*/threads", status=503)
    caller = ada.caller(server.imports)
    assert await server.platform.open_thread(caller, "Import") == caller.place
