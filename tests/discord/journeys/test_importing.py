import json
import logging
import re

from skills.core.jobs import Job
from tests.discord.rig import cards, export
from tests.discord.simulator import answers, kept, labels_of, text_of
from tests.support.chatgpt import chat

CHATS = (
    chat("move", "I live in Zanzibar. What should I cook this week?", title="Quokka dinners"),
    chat("job", "I work as a cartographer. Help me write a short bio.", date="2025-06-01"),
    chat("trivia", "What is the capital of Peru?"),
)
MARKERS = ("zanzibar", "quokka", "cartographer", "heirloom")


def leaks(text):
    return [marker for marker in MARKERS if marker in text.lower()]


async def test_from_upload_to_recall_with_a_restart_and_a_curious_member(server, ada, ben, caplog):
    caplog.set_level(logging.INFO)
    await ada.slash("mode", server.general, mode="strict")
    server.draining = False
    await ada.say(where=server.imports, files=[export(*CHATS, name="heirloom.zip")])
    assert not any(message.attachments for message in ben.sees())
    (thread,) = server.imports.threads

    server.draining = True
    await server.restart()
    await server.after_action_of(ada)
    (report,) = kept(thread.history(viewer=ada.member))
    assert "3 found: 3 imported" in text_of(report)
    assert f"{len(cards(ada))} to review" in text_of(report)
    (card,) = [each for each in cards(ada) if "Zanzibar" in text_of(each)]
    for part in ("I live in Zanzibar", "2026-03-01", "Quokka dinners", "https://chatgpt.com/c/move"):
        assert part in text_of(card)
    assert re.search("Why it waits: .+\n+-# Memory .+ → .+", text_of(card))
    assert labels_of(card) == ["Approve", "Reject", "Edit", "Skip"]
    number = int(re.search(r"Memory (\d+)", text_of(card))[1])
    assert not leaks(text_of(*answers(await ada.slash("recall", query="where do I live"))))

    await server.restart()
    assert labels_of((await ada.press(card, "Approve")).response) == ["Undo"]
    recalled = await ada.slash("recall", server.general, query="where do I live")
    assert "Zanzibar" in text_of(recalled.response)

    for name, options in [
        ("recall", {"query": "where do I live"}),
        ("search", {"query": "what should I cook"}),
        ("why", {"id": number}),
        ("reject", {"ids": str(number)}),
        *((name, {}) for name in ("memories", "review", "board", "conversations")),
    ]:
        assert answers(await ben.slash(name, server.general, **options))
    assert not leaks(text_of(*ben.sees()) + thread.name + caplog.text)
    assert (await server.behind(ada).memory(number)).status == "active"


async def test_one_message_shows_the_progress_and_then_the_report(server, ada, monkeypatch):
    server.platform.seconds_between_edits = 0
    progress = Job.progress

    async def delivered(job, *arguments):
        await progress(job, *arguments)
        await server.deliver()

    monkeypatch.setattr(Job, "progress", delivered)
    await ada.say(where=server.imports, files=[export(*CHATS)])
    (message,) = kept(server.imports.threads[0].history(viewer=ada.member))
    edits = [request for request in server.env.http_requests if request.path.endswith(f"/messages/{message.id}")]
    versions = [json.dumps(request.json, ensure_ascii=False) for request in edits]
    assert any(re.search(r"Reading.*[█░]{10}.*%.*conversation", version) for version in versions)
    assert "Import done" in text_of(message)
    assert not leaks(" ".join(versions))


async def test_in_direct_messages_the_same_message_updates_and_a_repeat_adds_nothing(server, ada):
    await ada.say(files=[export(*CHATS)])
    before = await server.behind(ada).memories()
    await ada.slash("import", file=export(*CHATS))
    await ada.say(files=[export(*CHATS, chat("new", "How do magnets work?"))])
    reports = [text_of(message) for message in ada.inbox if "Import done" in text_of(message)]
    counts = [re.findall(r"[1-9] (?:imported|unchanged)", report) for report in reports]
    assert counts == [["3 imported"], ["3 unchanged"], ["1 imported", "3 unchanged"]]
    assert before and await server.behind(ada).memories() == before
    assert "Waiting to start" not in text_of(*ada.inbox)
    assert "still download" not in text_of(*ada.inbox)
    assert server.imports.threads == []


async def test_what_landed_without_review_is_told_in_private(server, ada, ben):
    await ada.slash("import", server.general, file=export(*CHATS))
    (told,) = [message for message in ada.inbox if "without review" in text_of(message)]
    assert "Zanzibar" in text_of(told)
    assert {"Edit", "Remove"} <= set(labels_of(told))
    assert len(server.general.threads) == 1
    assert ben.sees() == []


async def test_an_upload_that_stays_is_pointed_out(server, ada):
    channel = server.channel_without("kept", "manage_messages")
    server.settings.channels.append(channel.id)
    await ada.say(where=channel, files=[export(*CHATS)])
    assert "can still download it" in text_of(*ada.sees())


async def test_an_unreadable_file_is_explained_in_private(server, ada, ben):
    channel = server.channel_without("open", "create_private_threads")
    await ada.slash("import", channel, file=("heirloom.zip", export(*CHATS)[1][:200]))
    assert re.search("heirloom.zip.*(damaged|cut|incomplete)", text_of(*ada.inbox), re.IGNORECASE)
    assert "blocked" in text_of(*ben.sees())
    assert not leaks(text_of(*ben.sees()))


async def test_only_the_owner_can_stop_an_import(server, ada, ben):
    server.draining = False
    await ada.slash("import", server.channel_without("open", "create_private_threads"), file=export(*CHATS))
    await server.deliver()
    (waiting,) = ben.sees()
    (refusal,) = (await ben.press(waiting, "Stop")).followups
    assert refusal.ephemeral and "not yours" in text_of(refusal)
    server.draining = True
    await server.after_action_of(ada)
    assert "Import done" in text_of(*ben.sees())


async def test_a_newcomer_is_welcomed_once_and_a_stranger_gets_nothing(server, ada):
    await ada.say("hello")
    await ada.slash("status")
    (welcome,) = [text_of(message) for message in ada.inbox if "Welcome" in text_of(message)]
    assert "I store" in welcome and re.search(r"\d+ MB", welcome)

    stranger = server.person("stranger", member=False)
    await stranger.say(files=[export(*CHATS)])
    await stranger.slash("remember", text="I live in Zanzibar")
    assert ["is private" in text_of(message) for message in stranger.inbox[1:]] == [True, True]
    assert not server.home.holds("zanzibar") and not server.home.holds("stranger")


async def test_an_outage_delays_the_cards_and_loses_none(server, ada, monkeypatch):
    monkeypatch.setattr("bot.delivery.LONGEST_WAIT", 0.001)
    await ada.slash("mode", mode="strict")
    server.env.inject_error("POST", "/channels/*/messages", status=503, times=3)
    await ada.slash("import", file=export(*CHATS))
    await server.after_action_of(ada)
    assert len(cards(ada)) == len(await server.behind(ada).memories("pending")) > 0


async def test_a_first_import_asks_in_its_one_message(server, ada):
    server.agreeing = False
    trivia = [chat(f"sum-{n}", f"What is {n} times 17?") for n in range(12)]
    await ada.say(where=server.imports, files=[export(*CHATS, *trivia)])
    (thread,) = server.imports.threads
    for label in ("Import everything", "Go on"):
        (message,) = kept(thread.history(viewer=ada.member))
        await ada.press(message, label)
    (report,) = kept(thread.history(viewer=ada.member))
    assert report.id == message.id and "15 imported" in text_of(report)


async def test_a_message_with_a_file_that_is_no_export_is_never_deleted(server):
    ada, ben = server.person("ada"), server.person("ben")
    await ben.say("For Saturday", where=server.imports, files=[("shopping.txt", b"- oat milk\n- six eggs\n")])
    assert [message.content for message in ben.sees()] == ["For Saturday"]
    await ada.say("Both", where=server.imports, files=[export(chat("a", "Hello.")), ("cat.png", b"\x89PNG")])
    assert "Both" in [message.content for message in ben.sees()]
    assert any("Please delete it" in text_of(message) for message in ada.sees())
