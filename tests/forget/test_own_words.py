"""What goes of the other sentences in a conversation in which a forgotten fact was said."""

import pytest

from skills.text.echoes import Echo
from skills.text.spans import FORGOTTEN, cut
from tests.forget.conftest import stored, talk

LENS = "I have a Rokinon lens"


def left(fact, sentence):
    return cut(sentence, Echo([fact], [fact], "", delicate=False).cuts(sentence)).replace(FORGOTTEN, "*")


@pytest.mark.parametrize(
    ("fact", "before", "own", "after"),
    [
        (LENS, "A wide ", "lens", " takes in more of a small room."),
        (LENS, "Any shop in town can clean ", "Rokinon lenses", "."),
        ("I play Ticket to Ride", "Fans of ", "Ticket to Ride", " tend to enjoy this one."),
        ("I work at Best Buy", "The quickest way there is the train to ", "Best Buy", "."),
    ],
)
def test_a_sentence_that_is_only_on_the_subject_loses_only_the_facts_words(fact, before, own, after):
    assert left(fact, before + own + after) == f"{before}*{after}"


def test_a_plain_word_is_no_part_of_a_name():
    assert left("I work at Best Buy", "The best way is by train.") == "The best way is by train."


@pytest.mark.parametrize(
    ("fact", "sentence"),
    [
        (LENS, "A soft cloth will do for cleaning your old lens."),
        (LENS, "That lens was a fine choice, since Rokinon makes them well."),
        (LENS, "A fine lens!"),
        ("I sell flags to people of 20 to 40", "Such flags look best on anyone between 20 and 40."),
        ("我养了两只暹罗猫", "暹罗猫很聪明，很爱叫，很黏人，怕冷，吃得多，睡得少，跳得高。"),
    ],
)
def test_one_that_says_it_again_goes_whole(fact, sentence):
    assert left(fact, sentence) == "*"


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        ("give me a name for a boat.", True),
        ("suggest some films", True),
        ("so write a poem about autumn.", True),
        ("imagine you are a pilot and brief me", True),
        ("tell me how to clean the lens.", False),
        ("and recommend a wide one to everybody.", False),
    ],
)
def test_an_order_that_ends_the_quote_is_an_errand_too(rest, kept):
    quote = f"{LENS}, {rest}"
    assert Echo([LENS], [quote], "", delicate=False).own(quote) == (LENS if kept else quote)


async def test_an_errand_stays_where_the_fact_is_said_again(sam):
    turns = (f"{LENS}, is it raining?", "No.", f"{LENS}, which bus goes north?")
    (memory,) = await talk(sam, "c", "Chat", *turns, facts=[(LENS, turns[0])])
    await sam.do(f"forget {memory} --yes")
    assert (await stored(sam, "c"))[1:] == [f"{FORGOTTEN} is it raining?", "No.", f"{FORGOTTEN} which bus goes north?"]


@pytest.mark.parametrize(
    ("fact", "marks", "whole"),
    [
        ("I keep a zorblax", {}, False),
        ("I was diagnosed with a zorblax", {}, True),
        ("I keep a zorblax", {"sensitivity": "health"}, True),
        ("I keep a zorblax", {"topic": "background"}, True),
    ],
)
async def test_advice_goes_whole_if_the_fact_is_delicate(home, sam, fact, marks, whole):
    advice = "People with a zorblax should avoid salt and rest after meals."
    (memory,) = await talk(sam, "c", "Chat", fact, advice, facts=[fact])
    async with (await sam.context()).write() as space_tx:
        await space_tx.traces.put("memories", memory, text=fact, **marks)
    assert (await sam.do(f"forget {memory} --yes")).data["confirmed"] and not home.holds("zorblax")
    assert (await stored(sam, "c"))[2] == (FORGOTTEN if whole else advice.replace("zorblax", FORGOTTEN))
