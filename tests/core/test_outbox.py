import time

import pytest

from skills.core import outbox
from skills.core.errors import Unavailable
from skills.core.replies import Reply
from tests.support.chatgpt import chat

pytestmark = pytest.mark.both_engines


async def post(member, words, **options):
    ctx = await member.context()
    async with ctx.write() as space_tx:
        await outbox.post(ctx.app, space_tx, member.caller.place, Reply(words), **options)


@pytest.fixture(autouse=True)
async def joined(sam):
    await sam.do("join")


async def test_a_message_commits_with_its_change_or_not_at_all(home, sam):
    with pytest.raises(ZeroDivisionError):
        async with (await sam.context()).write() as space_tx:
            await outbox.post(home.app, space_tx, sam.caller.place, Reply("Saved."))
            raise ZeroDivisionError
    await home.bot.drain()
    assert sam.inbox == []


async def test_an_outage_loses_nothing_and_holds_up_no_other_platform(home, sam, monkeypatch):
    robin, now = home.member("@robin:home", "matrix"), time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    home.app.platforms["discord"].failure = Unavailable("Down.")
    await post(sam, "Hello")
    await post(robin, "Hello")
    await home.bot.drain()
    assert sam.inbox == [] and robin.inbox[-1].text == "Hello"
    home.app.platforms["discord"].failure = None
    now += 2
    await home.bot.drain()
    assert [reply.text for reply in sam.inbox] == ["Hello"]


async def test_a_send_whose_answer_was_lost_is_not_doubled_and_ends_up_current(home, sam, monkeypatch):
    platform = home.app.platforms["discord"]
    send = platform.send

    async def lossy(*arguments):
        await send(*arguments)
        raise Unavailable("Timed out.")

    await post(sam, "One", key="k")
    with monkeypatch.context() as patch:
        patch.setattr(platform, "send", lossy)
        await home.bot.drain()
    await post(sam, "Two", key="k")
    await home.bot.drain()
    assert [reply.text for reply in sam.inbox] == ["Two"]


async def test_queued_edits_collapse_and_delivered_text_is_not_kept(home, sam):
    for words in ("One", "Two", "Three"):
        await post(sam, words, key="k")
    await home.bot.drain()
    assert [reply.text for reply in sam.posts[0].versions] == ["Three"]
    async with (await sam.context()).read() as space_tx:
        assert [each.body for each in await space_tx.posts.all()] == [None]


async def test_with_closed_direct_messages_the_thread_says_what_to_do(home, sam):
    home.app.platforms["discord"].closed.add(sam.peer)
    await sam.do("mode trusting")
    await sam.in_channel().imports(chat("a", "I live in Leeds. Where can I swim?"))
    shown = " ".join(post.reply.text for post in sam.posts)
    assert "could not send you a private message" in shown and "Leeds" not in repr(sam.posts)
