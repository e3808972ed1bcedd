import pytest

from skills.core.chat import Place
from skills.core.replies import Button, Input, Item, Prompt, Reply
from tests.discord.simulator import labels_of, options_of, text_of

BUTTONS = (Button("Approve", "approve", token="yes-1"), Button("Edit", "edit", opens_form=True, token="edit_1"))
CARD = Reply("A card.", buttons=BUTTONS)
FORM = Reply(form=Prompt("Edit " * 20, (Input("text", "Text", "Old"), Input("kind", "Kind", "b", ("a", "b")))))


@pytest.fixture
async def card(server, ada):
    await server.platform.send(Place("discord", ada.peer), CARD, "1")
    return ada.inbox[0]


async def test_a_button_survives_a_restart_and_replaces_its_message(server, host, ada, card):
    server.platform = server.new_platform()
    await server.connect(host)
    host.reply = Reply("Approved.", buttons=(Button("Undo", "undo", token="undo"),), replaces=True)
    await ada.press(card, "Approve")
    assert (host.calls[0][2:], host.caller.message) == (("yes-1",), str(card.id))
    assert [(text_of(it), labels_of(it)) for it in ada.inbox] == [("Approved.", ["Undo"])]


@pytest.mark.parametrize("reply", [Reply("Shown."), Reply("Shown.", replaces=True, ephemeral=True)])
async def test_other_answers_to_a_press_are_ephemeral(host, ada, card, reply):
    host.reply = reply
    await ada.press(card, "Approve")
    assert [(text_of(it), it.flags.ephemeral) for it in ada.inbox] == [("A card.", False), ("Shown.", True)]


async def test_an_ephemeral_message_is_replaced_too(server, host, ada):
    host.reply = CARD
    shown = await ada.slash("help", server.general)
    host.reply = Reply("Approved.", replaces=True)
    await ada.press(shown.response, "Approve")
    assert [(text_of(it), it.flags.ephemeral) for it in ada.sees()] == [("Approved.", True)]


async def test_private_text_replaces_only_what_was_private(server, host, ada):
    place = await server.platform.open_thread(ada.caller(server.imports), "Import")
    public = Reply("Counts.", buttons=BUTTONS, private=False)
    await server.platform.send(ada.caller(server.imports).place, public, "1")
    await server.platform.send(place, public, "2")
    await server.platform.send(place, CARD, "3")
    host.reply = Reply("marker", replaces=True)
    for message in ada.sees():
        await ada.press(message, "Approve")
    assert [text_of(it) for it in ada.sees() if not it.flags.ephemeral] == ["Counts.", "Counts.", "marker"]


async def test_a_press_draws_nothing_private_in_a_thread_that_others_have_joined(server, host, ada, ben):
    place = await server.platform.open_thread(ada.caller(server.imports), "Cards")
    await server.platform.send(place, CARD, "1")
    server.env.backend.add_thread_member(int(place.thread), ben.user.id)
    await server.env.settle()
    server.env.bot.get_channel(int(place.thread)).member_count = 2  # As discord.py has kept it since it was made.
    host.reply = Reply("marker", replaces=True)
    pressed = await ada.press(ada.sees()[0], "Approve")
    assert text_of(*pressed.followups) == "marker" and text_of(*ben.sees()) == "A card."


async def test_changing_boxes_presses_their_buttons(host, ada):
    def entry(name, ticked):
        box = Button("Reject", "", token=name, tick=name, ticked=ticked)
        return Item(name, buttons=(Button("Approve", "", token=f"yes-{name}"), box))

    entries = (entry("bees", False), entry("chess", True), entry("jazz", True), entry("oboe", False))
    host.reply = Reply(items=entries, checklist="Tick the wrong ones", replaces=True)
    page = (await ada.slash("help")).response
    assert not labels_of(page)
    await ada.tick(page, "bees", "jazz", "oboe")
    assert [call[2] for call in host.calls[1:]] == ["bees", "oboe", "chess"]
    assert (await ada.tick(page, "chess", "jazz")).acknowledged and len(host.calls) == 4


async def test_a_form_opens_filled_in_and_outlives_a_restart(server, host, ada, card):
    host.reply = FORM
    opened = await ada.press(card, "Edit")
    text, kind = (label["component"] for label in opened.modal["components"])
    assert (text["value"], [option["default"] for option in kind["options"]]) == ("Old", [False, True])

    await server.connect(host)
    host.reply = Reply("Edited.", replaces=True)
    await ada.fill(opened, card, text="New", kind=["a"])
    assert host.calls[-1][2:] == ("edit_1", {"text": "New", "kind": "a"})
    assert text_of(*ada.inbox) == "Edited."


async def test_a_slow_form_is_acknowledged_and_offered_again(server, host, ada, card):
    host.reply, host.seconds = FORM, 500
    pressing = await ada.press(card, "Edit")
    await server.env.advance_time(501)
    assert pressing.modal is None
    host.seconds = 0
    assert (await ada.press(pressing.followups[0], "Open")).modal


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("Not yours.", refused=True), "Not yours"),
        (Reply(form=Prompt("", (Input("a", "A", "x" * 4001),))), "long"),
    ],
)
async def test_a_form_that_cannot_open_says_why(host, ada, card, reply, words):
    host.reply = reply
    assert words in text_of(*(await ada.press(card, "Edit")).followups)


async def test_every_button_of_the_fullest_list_can_be_pressed(host, ada):
    def buttons(name, labels):
        return tuple(Button(label, "", token=f"{label}{name}") for label in labels)

    items = tuple(Item(f"Memory {n}", "project", buttons=buttons(n, ["Yes", "No", "Edit"])) for n in range(1, 11))
    host.reply = Reply(title="Waiting", items=items, buttons=buttons("", "ABCDE"))
    listing = (await ada.slash("help")).response
    assert labels_of(listing) == ["Yes"] * 10 + list("ABCDE")
    assert len(options_of(listing)) == 20
    host.reply = Reply("Done.")
    await ada.press(listing, "Yes", nth=6)
    await ada.press(listing, "No 10")
    await ada.press(listing, "E")
    assert [call[2] for call in host.calls[1:]] == ["Yes7", "No10", "E"]


async def test_two_buttons_may_do_the_same(host, ada):
    host.reply = Reply(items=(Item("One", buttons=BUTTONS), Item("Two", buttons=BUTTONS)), buttons=BUTTONS)
    listing = (await ada.slash("help")).response
    await ada.press(listing, "Approve", nth=2)
    assert host.calls[-1][2] == "yes-1"
