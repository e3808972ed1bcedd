import re

from store.records import Kind, Sensitivity
from tests.discord.rig import cards, export
from tests.discord.simulator import answers, labels_of, markdown_of, text_of
from tests.support.chatgpt import chat


async def waiting(server, person, number, **fields):
    return [await server.behind(person).has(f"I own bicycle number {n}", "pending", **fields) for n in range(number)]


async def statuses(server, person, ids):
    return [(await server.behind(person).memory(each)).status for each in ids]


async def test_cards_are_refilled_and_a_second_press_is_harmless(server, ada):
    ids = await waiting(server, ada, 7)
    first, *others = cards(ada)
    assert len(others) == 4
    # The simulator lets nobody press a button that is gone, as a second device with the old card can.
    server.env.inject_error("PATCH", "*/messages/*", status=503, times=None)
    for label in ("Approve", "Approve", "Reject"):
        await ada.press(first, label)
    assert await statuses(server, ada, ids[:2]) == ["active", "pending"]
    server.env.backend.faults.clear()
    decided = (await ada.press(first, "Approve")).response
    assert len(cards(ada)) == 5 and first not in cards(ada)

    await ada.press(decided, "Undo")
    assert first in cards(ada)
    assert await statuses(server, ada, ids[:1]) == ["pending"]


async def test_editing_a_card(server, ada):
    (number,) = await waiting(server, ada, 1)
    (card,) = cards(ada)
    form = await ada.press(card, "Edit")
    await server.restart()
    await ada.fill(form, card, text="I ride a **tandem** @everyone", kind=["preference"])
    (card,) = cards(ada)
    assert "I ride a \\*\\*tandem\\*\\* @\u200beveryone" in markdown_of(card)
    await ada.press(card, "Approve")
    memory = await server.behind(ada).memory(number)
    assert (memory.text, memory.kind, memory.status) == ("I ride a **tandem** @everyone", "preference", "active")


async def test_cards_in_a_private_thread_obey_only_their_owner(server, ada, ben):
    assert "admins can read it" in text_of((await ada.slash("cards", server.general, place="thread")).response)
    ids = await waiting(server, ada, 2)
    (thread,) = server.general.threads
    assert cards(ada) == thread.history(viewer=ada.member) and len(cards(ada)) == 2
    assert ben.sees() == []
    assert labels_of((await ada.press(cards(ada)[0], "Reject")).response) == ["Undo"]

    server.env.backend.add_thread_member(thread.id, ben.user.id)
    await ben.slash("status", server.general)
    (card,) = cards(ada)
    for label in labels_of(card):
        pressed = await ben.press(card, label)
        assert pressed.modal is None and "not yours" in text_of(*pressed.followups)
    assert await statuses(server, ada, ids) == ["rejected", "pending"]

    await server.behind(ada).has("I keep bees", "pending")
    assert "bees" in text_of(*ada.inbox) and "bees" not in text_of(*ben.sees())


async def test_with_direct_messages_closed_review_is_ephemeral(server, ada, ben):
    server.close_direct_messages(ada)
    await ada.slash("mode", server.general, mode="strict")
    await ada.say(where=server.imports, files=[export(chat("a", "I live in Zanzibar. What should I cook?"))])
    assert ada.inbox == []
    assert "/review" in text_of(*server.imports.threads[0].history(viewer=ada.member))
    page = (await ada.slash("review", server.general)).response
    assert page.ephemeral and "Zanzibar" in text_of(page)
    await ada.press(page, "Approve the rest")
    assert [memory.status for memory in await server.behind(ada).memories()] == ["active"]
    assert "Zanzibar" not in text_of(*ben.sees())


async def test_bulk_review_by_page_and_by_kind(server, ada):
    plain = await waiting(server, ada, 12)
    projects = await waiting(server, ada, 2, kind=Kind.PROJECT)
    question = (await ada.slash("review", server.general, kind="project", all="reject")).response
    await ada.press(question, "Reject all")
    assert await statuses(server, ada, projects) == ["rejected"] * 2

    page = (await ada.slash("review", server.general)).response
    assert "12 memories" in text_of(page)
    await ada.tick(page, "number 2", "number 5")
    assert "~~I own bicycle number 5~~" in markdown_of(page)
    await ada.tick(page, "number 2", "number 7")
    await ada.press(page, "Approve the rest")
    assert "Review finished" in text_of(page)
    assert await statuses(server, ada, plain) == ["rejected" if n in (2, 7) else "active" for n in range(12)]
    assert cards(ada) == []


async def test_a_sensitive_card_is_shown_but_not_kept(server, ada):
    number = await server.behind(ada).has("I have asthma", "pending", sensitivity=Sensitivity.HEALTH)
    (shown,) = (await ada.press(cards(ada)[0], "Show")).followups
    assert "asthma" in text_of(shown)
    await ada.press(shown, "Approve")
    for name, options in [("recall", {"query": "asthma"}), ("memories", {}), ("why", {"id": number})]:
        assert "asthma" in text_of(*answers(await ada.slash(name, **options)))
    assert "asthma" not in text_of(*(message for message in ada.inbox if not message.flags.ephemeral))


async def test_a_memory_can_be_edited_and_removed_where_it_is_listed(server, ada):
    await ada.slash("remember", text="I keep bees")
    listing = (await ada.slash("memories", server.general)).response
    await ada.fill(await ada.press(listing, "Edit"), listing, text="I keep bees on the roof", kind=["identity"])
    (memory,) = await server.behind(ada).memories()
    story = text_of(*answers(await ada.slash("why", id=memory.id)))
    assert "on the roof" in story and "It was: I keep bees" in story
    await ada.press(answers(await ada.slash("recall", query="bees"))[0], "Remove")
    assert await server.behind(ada).memories() == []


async def test_search_and_status(server, ada):
    await server.behind(ada).has("I keep bees", date="2025-04-02")
    assert re.search("I keep bees.*2025-04-02", text_of(*answers(await ada.slash("search", query="bees"))), re.DOTALL)
    assert "1 active" in text_of(*answers(await ada.slash("status")))
