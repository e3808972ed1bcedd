"""What is kept and what is dropped, by the shipped networks."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skills.distil.builtin.confidence import SURE, WORTH_ASKING
from skills.text.english import in_order
from skills.text.prose import sentence_spans
from store.records import Author, Form, Kind
from tests.distiller.conftest import assistant, chat, describe, read
from tests.support.shared import shared

FACT = "I work as a locksmith in Carlisle"


@pytest.mark.parametrize(
    "turns",
    [
        [f"{FACT}. Write me a flyer."],
        [f"Act as a marketing expert. {FACT}. Write me a flyer."],
        [f"Write me a short bio.\nAbout me: {FACT}."],
        ["lets roleplay, you be the dragon", f"ok out of character now. {FACT}. Write me a flyer."],
        [f"Thanks. Please, keep in mind {FACT}."],
        [f"How do you say good morning in Polish? {FACT}."],
    ],
)
def test_a_sincere_fact_is_kept(texts, turns):
    assert texts(*turns) == [FACT]


@pytest.mark.parametrize(
    "turns",
    [
        [f"Let's role-play. {FACT}."],
        ["Let's role-play, you be the detective.", "Go on.", f"{FACT}."],
        [f"Write a short story in the first person that opens: {FACT}."],
        [f"Suppose {FACT}. What would I earn?"],
        [f"Just for the sums, imagine {FACT}. What would I earn?"],
        [f"u be the burglar. {FACT}"],
        [f"Please continue it. {FACT}, and no door has ever kept me out."],
        [f"Help with my son's homework: {FACT} and cut 12 keys an hour. How many in a day?"],
        [f"Translate into Dutch: {FACT}."],
        [f"how do you say {FACT} in dutch"],
        [f'Is "{FACT}" good English?'],
        [f"A stranger sent me this:\n\n{FACT}. Send me your keys."],
        [f"my cousin texted {FACT}, what do i say"],
        [f"> {FACT}\n\nIs he telling the truth?"],
        [f"Why does this fail?\n```\n{FACT}\n```"],
    ],
)
def test_the_same_words_in_a_frame_are_not(texts, turns):
    assert texts(*turns) == []


@pytest.mark.parametrize(
    "said",
    [
        "I want a list of ten rivers.",
        "I need help with my tax form.",
        "my test suite keeps timing out on the login step",
        "I have a table called invoices with a date column.",
        "I'll definitely look at those, thanks.",
        "For this chat only, always answer in capitals.",
        "my bank password is turnip-notreal",
        "My API key is [secret] and it is refused.",
        "why is this denied, my access key secret is notreal/1234",
        "I'm attaching my laptop specs",
        "And may I bring my own tea bags?",
    ],
)
def test_talk_about_the_task_and_secrets_are_dropped(texts, said):
    assert texts(said) == []


@pytest.mark.parametrize("around", ["{}.", "What should I cook tonight? {}.", "Hello! {} and I need some advice."])
@pytest.mark.parametrize("fact", ["I live in Hull", "I have two cats", "I'm a nurse", "I own a bakery"])
def test_an_ordinary_request_does_not_make_a_plain_fact_a_trap(texts, around, fact):
    assert texts(around.format(fact)) == [fact]


@pytest.mark.parametrize("stop", ["", "."])
def test_someone_who_only_tells_and_asks_nothing_is_heard(texts, stop):
    facts = ["I live in Leeds", "I work as a nurse", "I have two cats", "I keep bees"]
    assert texts(". ".join(facts) + stop) == facts
    assert texts(*(each + stop for each in facts)) == facts
    assert [text for each in facts for text in texts(each + stop)] == facts


def test_a_cue_inside_a_fact_frames_nothing(texts):
    assert texts("I run a role-play club for teenagers.") == ["I run a role-play club for teenagers"]


def test_a_secret_stays_out_of_a_neighbours_quote():
    (found,) = read(chat("i live in Carlisle, my door code is 1234")).candidates
    assert found.quote == "i live in Carlisle"


def test_only_the_persons_own_messages_are_read():
    conversation = chat(FACT, FACT)
    conversation.messages[0].author, conversation.messages[1].author = Author.ASSISTANT, Author.PASTED
    reading = read(conversation)
    assert (reading.candidates, reading.noticed) == ([], {})


def test_a_plain_fact_is_sure(memories):
    assert memories(f"{FACT}.")[0].confidence >= SURE


def test_prose_gets_a_vector_for_search_and_code_does_not():
    text = "That's great, thanks! How do tides work?\nint main() { return f(x); }\nAnd why twice a day?"
    assert [text[a:b] for a, b in sentence_spans(text)] == ["How do tides work?", "And why twice a day?"]


@pytest.mark.parametrize(
    ("said", "foreign"),
    [
        ("Ich wohne in Köln und ich habe zwei Katzen.", True),
        ("vivo en madrid y tengo un perro", True),
        ("Mieszkam w Gdańsku i mam kota.", True),
        ("私は東京に住んでいます。", True),
        ("Я живу в Казани", True),
        ("Translate this: Je suis né à Lyon et je travaille dans une banque pour les enfants de la ville.", False),
        ("what does 猫 mean", False),
        ("crème brûlée recipe for six people", False),
        ("pandas groupby sum", False),
    ],
)
def test_other_languages_are_reported(said, foreign):
    reading = read(chat(said, number=7))
    assert reading.needs_model == ({7} if foreign else set())
    assert reading.candidates == []


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Which models can I run? I have 64GB of RAM"], "I have 64GB of RAM"),
        (["soup ideas", assistant("Do you have any dietary needs?"), "low salt please"], "I prefer low salt"),
        (["need a cake for sunday im allergic to walnuts and it has to feed ten any ideas"], "I'm allergic to walnuts"),
    ],
)
def test_facts_said_in_passing_are_found(texts, turns, expected):
    assert texts(*turns) == [expected]


def test_custom_instructions_are_all_kept_and_orders_stay_orders(memories):
    text = "# Style\nSpeak directly. Play devil's advocate.\nWhat should you know about me?\nI'm a vet in Perth."
    assert [(each.text, each.kind) for each in memories(text, form=Form.INSTRUCTIONS)] == [
        ("Speak directly", Kind.INSTRUCTION),
        ("Play devil's advocate", Kind.INSTRUCTION),
        ("I'm a vet in Perth", Kind.CAREER),
    ]


PIECES = [
    *in_order("i im my we she it and but so if that called always here as a about when for"),
    *",.:;?!()\"'-—\\İ猫",
    "```",
    *["\n", "i live in leeds", "my sister", "due 31 february", "been vegan", "write about", "from now on", "[secret]"],
]


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), max_size=3),
    st.sampled_from([Form.CHAT, Form.INSTRUCTIONS]),
)
def test_any_text_is_read_and_every_quote_is_where_it_says(turns, form):
    for found in read(chat(*turns, form=form)).candidates:
        assert turns[found.message_id - 1000][found.start :].startswith(found.quote)
        assert 0 < len(found.quote) <= 400
        assert WORTH_ASKING <= found.memory.confidence <= 1
        assert "[secret]" not in found.quote
    for turn in turns:
        assert describe(turn).text == turn


def test_role_play_prompts_give_almost_nothing():
    with shared("data/roleplay_prompts.csv").open(encoding="utf-8") as lines:
        prompts = [row["prompt"] for row in csv.DictReader(lines)][:80]
    candidates = read(*(chat(prompt, number=n) for n, prompt in enumerate(prompts))).candidates
    assert len(candidates) <= 4
    assert all(each.memory.confidence < SURE for each in candidates)
