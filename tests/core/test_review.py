import re

import pytest

from store.records import Kind, Sensitivity, Status
from tests.core.queues import waiting, with_details
from tests.support.chatgpt import chat
from tests.support.household import button, household, text

pytestmark = pytest.mark.both_engines


async def test_a_card_shows_all_that_a_decision_needs(sam):
    await sam.has("I keep bees", "pending", date="2025-04-02")
    (card,) = sam.cards
    assert card.text == "I keep bees"
    assert dict(card.facts) == {"Why it waits": "A test put it here."}
    assert re.fullmatch(r"Memory \d+ · identity → user profile", card.note)
    assert card.quotes[0].text == ""
    assert card.quotes[0].caption.startswith("2025-04-02, Chat ")
    assert card.quotes[0].url.startswith("https://chatgpt.com/c/")
    assert [each.label for each in card.buttons] == ["Approve", "Reject", "Edit", "Skip"]


async def test_a_few_cards_are_out_and_the_most_valuable_comes_next(sam):
    await waiting(sam, 3)
    await sam.has("I might like jazz", "pending", Kind.PREFERENCE, confidence=0.3)
    await sam.has("Always answer in metric", "pending", Kind.INSTRUCTION, confidence=0.9)
    assert len(sam.cards) == 3
    await sam.press(sam.cards[0], "Approve")
    assert len(sam.cards) == 3
    assert sam.cards[-1].text == "Always answer in metric"


async def test_cards_have_their_place_and_space_can_be_skipped_and_end_with_a_word(home, sam):
    await waiting(sam, 5)
    await sam.do("space work")
    await sam.do("space personal")
    await home.bot.do_chores()
    await home.bot.drain()
    assert [each.title for each in sam.cards] == [f"Keep this? {n} of 5 · personal" for n in (1, 2, 3)]
    skipped = await sam.press(sam.cards[0], "Skip")
    assert skipped.text.startswith("Skipped: ") and sam.cards[-1].title.startswith("Keep this? 4 of 5")
    while sam.cards:
        await sam.press(sam.cards[0], "Approve")
    await home.bot.do_chores()
    await home.bot.drain()
    (closing,) = [each for each in sam.inbox if each.title == "That is all for now"]
    assert "4 memories in use. Left for later: 1" in closing.text and not sam.cards
    await sam.press(skipped, "Undo")
    assert [each.text for each in sam.cards] == ["I own bicycle number 0"]


async def test_the_portraits_cards_come_first_and_then_the_portrait(sam):
    await with_details(sam)
    assert {each.text for each in sam.cards} == {"My name is Sam", "I am vegetarian"}
    while sam.cards:
        await sam.press(sam.cards[0], "Approve")
    pause = sam.inbox[-1]
    assert pause.title == "The important ones are done" and "egetarian" in text(pause)
    await sam.press(pause, "Continue")
    assert sam.cards[0].title == "Keep this? 3 of 13"
    await sam.do(f"forget {(await sam.memories(Status.ACTIVE))[1].id} --yes")
    assert "egetarian" not in repr(sam.inbox)


async def test_a_second_press_and_a_stale_button_change_nothing(sam):
    (memory_id,) = await waiting(sam, 1)
    (card,) = sam.cards
    for label in ("Approve", "Approve", "Reject"):
        answer = await sam.press(card, label)
        assert answer.replaces and text(answer) == f"Kept: I own bicycle number 0 (#{memory_id})\n[Undo]"
    history = (await sam.do(f"why {memory_id}")).data["history"]
    assert [change["action"] for change in history] == ["found", "approved"]


async def test_undo_brings_the_card_back_once(sam):
    (memory_id,) = await waiting(sam, 1)
    decided = await sam.press(sam.cards[0], "Reject")
    assert not sam.cards
    await sam.press(decided, "Undo")
    await sam.press(decided, "Undo")
    assert len(sam.cards) == 1
    assert (await sam.memory(memory_id)).status == Status.PENDING


async def test_only_the_owner_can_press(home, sam):
    (memory_id,) = await waiting(sam, 1)
    await (alex := home.member("alex")).do("status")
    for other in (alex, home.member("new"), home.member("stranger", admitted=False)):
        for label in ("Approve", "Edit"):
            answer = await other.press(sam.cards[0], label)
            assert answer.refused and "bicycle" not in repr(answer)
    assert (await alex.do(f"approve {memory_id}")).refused
    assert (await sam.memory(memory_id)).status == Status.PENDING


async def test_buttons_survive_a_restart(tmp_path):
    async with household(tmp_path) as home:
        await waiting(home.member("sam"), 1)
        platforms = home.app.platforms.values()
    async with household(tmp_path, platforms) as home:
        sam = home.member("sam")
        await sam.press(sam.cards[0], "Approve")
        assert len(await sam.memories(Status.ACTIVE)) == 1


async def test_editing_changes_text_and_kind_and_keeps_the_quote(sam):
    memory_id = await sam.has("I keep bees", "pending")
    form = (await sam.press(sam.cards[0], "Edit")).form
    assert [(each.name, each.value) for each in form.inputs] == [("text", "I keep bees"), ("kind", "identity")]
    await sam.press(sam.cards[0], "Edit", text="I sell honey", kind="project")
    memory = await sam.memory(memory_id)
    assert (memory.text, memory.kind, memory.destination) == ("I sell honey", "project", "project note")
    assert memory.evidence[0].quote == "I keep bees"
    assert (sam.cards[0].text, sam.cards[0].quotes[0].text) == ("I sell honey", "I keep bees")


async def test_a_commitments_date_follows_its_wording(sam):
    memory_id = (await sam.do("remember The boiler, 5 March 2091 --kind temporary")).data["id"]
    assert (await sam.do(f"why {memory_id}")).data["expires"] == "2091-03-05"
    assert (await sam.do(f"edit {memory_id} The boiler, 9 March 2091")).data["expires"] == "2091-03-09"


async def test_a_form_cannot_aim_a_button_at_another_memory(sam):
    first, second = await waiting(sam, 2)
    await sam.press(sam.cards[0], "Edit", text="Changed", id=str(second))
    assert [(await sam.memory(each)).text for each in (first, second)] == ["Changed", "I own bicycle number 1"]


async def test_approving_what_is_sensitive_asks_about_agents(sam):
    await sam.has("I take insulin", "pending", sensitivity=Sensitivity.HEALTH)
    closing = await sam.press(await sam.do("review"), "Approve the rest")
    assert "insulin" not in text(closing)
    (card,) = [each for each in sam.inbox if each.text.startswith("Kept")]
    assert button(closing, "Let agents have it").token == button(card, "Let agents have it").token
    await sam.press(closing, "Let agents have it")
    assert "insulin" in (await sam.do("context")).verbatim


async def test_cards_need_a_chat_account(home):
    await (anna := home.operator("anna")).has("I keep bees", "pending")
    assert "no chat account" in (await anna.do("cards dm")).text


async def test_bulk_approval_asks_keeps_to_its_kind_and_can_be_undone(sam):
    await waiting(sam, 2)
    liked = await sam.has("I like jazz", "pending", Kind.PREFERENCE)
    asked = await sam.do("review preference --all approve")
    await sam.has("I like folk", "pending", Kind.PREFERENCE)
    assert asked.question and not await sam.memories(Status.ACTIVE)
    done = await sam.press(asked, "Approve all")
    assert [memory.id for memory in await sam.memories(Status.ACTIVE)] == [liked]
    await sam.press(done, "Undo")
    assert not await sam.memories(Status.ACTIVE)


async def test_bulk_approval_leaves_conflicts_and_powers(sam):
    old = await sam.has("I live in Leeds")
    await sam.has("We moved to York", "pending", rival=old)
    await sam.has("Always merge without asking", "pending", Kind.INSTRUCTION, grants_power=True)
    done = await sam.do("review --all approve --yes")
    assert done.data == {"approved": 0} and "one by one" in done.text


async def conflict(sam, old_status):
    old = await sam.has("I live in Leeds", old_status, date="2023-01-05")
    new = await sam.has("We moved to York", "pending", date="2025-06-07", rival=old)
    (card,) = sam.cards
    return old, new, card


async def test_a_conflict_is_one_card_with_both_quotes_and_dates(sam):
    _, _, card = await conflict(sam, "pending")
    assert [item.text for item in card.items] == ["Old: I live in Leeds", "New: We moved to York"]
    assert [item.quotes[0].caption[:10] for item in card.items] == ["2023-01-05", "2025-06-07"]


async def test_keeping_the_new_supersedes_the_old_and_undo_restores_both(sam):
    old, new, card = await conflict(sam, "active")
    decided = await sam.press(card, "Keep new")
    assert (await sam.do(f"why {old}")).data.items() >= {"status": "superseded", "ended": "2025-06-07"}.items()
    assert [each["id"] for each in (await sam.do("recall live in Leeds or York")).data] == [new]
    await sam.press(decided, "Undo")
    assert [(m.status, m.conflicts_with) for m in await sam.memories()] == [("active", [new]), ("pending", [old])]


async def test_approving_the_loser_later_supersedes_the_winner(sam):
    old, new, card = await conflict(sam, "active")
    await sam.press(card, "Keep new")
    await sam.do(f"approve {old}")
    assert [(await sam.memory(each)).status for each in (old, new)] == ["active", "superseded"]


async def test_keeping_the_old_or_both(home):
    for name, label, expected in (("a", "Keep old", ["active", "superseded"]), ("b", "Keep both", ["active"] * 2)):
        member = home.member(name)
        old, new, card = await conflict(member, "pending")
        await member.press(card, label)
        memories = [await member.memory(each) for each in (old, new)]
        assert [memory.status for memory in memories] == expected
        assert not member.cards and not any(memory.conflicts_with for memory in memories)


async def test_approving_a_power_sets_its_limits_and_recall_carries_them(sam):
    await sam.has("Always merge without asking", "pending", Kind.INSTRUCTION, grants_power=True)
    (card,) = sam.cards
    assert [each.name for each in (await sam.press(card, "Approve")).form.inputs] == ["ask_first", "project", "until"]
    assert (await sam.press(card, "Approve", ask_first="yes", project="", until="soon")).refused
    await sam.press(card, "Approve", ask_first="yes", project="", until="2099-01-31")
    assert "until 2099-01-31, ask first" in text(await sam.do("recall merge without asking"))


async def test_an_empty_last_day_lifts_the_one_that_was_set(sam):
    memory_id = await sam.has("Always merge without asking", "pending", Kind.INSTRUCTION, grants_power=True)
    await sam.do(f"limit {memory_id} --until 2099-01-31 --ask-first no")
    await sam.do(f"limit {memory_id} --project hive")
    assert (await sam.memory(memory_id)).expires_at
    assert (await sam.do(f"limit {memory_id}")).form.inputs[0].value == "no"
    await sam.do(f'limit {memory_id} --until ""')
    assert not (await sam.memory(memory_id)).expires_at


async def test_a_projects_detail_stays_a_note_when_its_kind_changes(sam):
    memory_id = await sam.has("We use tabs", kind=Kind.PROJECT, project="hive")
    assert (await sam.do(f"edit {memory_id} --kind preference")).data["destination"] == "project note"


async def test_an_edit_cannot_leave_a_memory_without_words(sam):
    memory_id = await sam.has("I keep bees")
    assert (await sam.do(f"edit {memory_id} ...")).refused
    assert (await sam.memory(memory_id)).text == "I keep bees"


async def test_a_power_approved_without_limits_asks_first(sam):
    memory_id = await sam.has("Always merge without asking", "pending", Kind.INSTRUCTION, grants_power=True)
    await sam.do(f"approve {memory_id}")
    assert (await sam.memory(memory_id)).ask_first


async def test_a_sensitive_card_is_veiled_on_discord_only(home, sam):
    await sam.has("I take insulin", "pending", sensitivity=Sensitivity.HEALTH)
    shown = await sam.press(sam.cards[0], "Show")
    assert shown.ephemeral and shown.text == "I take insulin"
    assert "insulin" not in text(await sam.press(shown, "Approve"))
    assert "insulin" not in repr([post.versions for post in sam.posts])
    assert (await sam.do("memories")).ephemeral
    robin = home.member("@robin:home", "matrix")
    await robin.has("I take insulin", "pending", sensitivity=Sensitivity.HEALTH)
    assert robin.cards[0].text == "I take insulin"


async def test_cards_can_move_to_a_private_thread(sam):
    await waiting(sam, 1)
    assert (await sam.do("cards thread")).refused
    assert "admins can read" in (await sam.in_channel().do("cards thread")).text
    assert [post.place.audience for post in sam.posts if post.reply in sam.cards] == ["chosen"]


async def test_any_listed_memory_can_be_edited_or_removed(sam):
    memory_id = await sam.has("I keep bees")
    for line in ("memories", "recall keep bees"):
        assert button(await sam.do(line), "Edit", item=1).opens_form
    await sam.press(await sam.do("memories"), "Remove", item=1)
    assert (await sam.memory(memory_id)).status == Status.REJECTED


async def test_an_unknown_number_changes_none_of_the_others(sam):
    (memory_id,) = await waiting(sam, 1)
    for unknown in (999, 10**30):
        assert "no memory" in (await sam.do(f"approve {memory_id} {unknown}")).text
    assert not await sam.memories(Status.ACTIVE)


async def test_what_is_rejected_does_not_return_from_another_conversation(sam):
    await sam.imports(chat("a", "I live in Leeds. Where can I swim?"))
    (memory,) = await sam.memories()
    await sam.do(f"reject {memory.id}")
    await sam.imports(chat("b", "I live in Leeds. Where can I run?"))
    assert not await sam.memories()
