import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.memory.candidate import Candidate
from skills.memory.evidence import adds_to, bears_on, check
from store.records import Author, Conversation, Message
from tests.compare.measure import memory

PERSON, PASTED, ASSISTANT = Author


def located(claim, quote, *messages, hint=1, start=None):
    """Each message is the person's text, or an author and a text."""
    pairs = [(PERSON, each) if isinstance(each, str) else each for each in messages]
    stored = [Message(str(n), author, text, id=n) for n, (author, text) in enumerate(pairs, 1)]
    found = check(Candidate(memory(claim), quote, hint, start), Conversation("chatgpt", "c", "", stored))
    return found and (found.message.id, found.message.text[found.start : found.end])


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The user lives in Leeds.", "i live in leeds"),
        ("I have been vegetarian for years.", "been vegetarian for years"),
        ("I have two children.", "ive got 2 kids"),
        ("I am 42.", "I'm forty-two"),
        ("My rent is £1,200.", "rent is £1200 a month"),
        ("I have a peanut allergy.", "I'm allergic to peanuts"),
        ("I avoid meat.", "I don't eat meat"),
        ("I do not drive.", "i dont drive"),
        ("I work nights.", "I can't cook because I work nights"),
        ("My daughter Mia is five.", "I don't know what to get my daughter Mia, who is 5"),
        ("I play the piano.", "I not only play the piano but teach it"),
        ("Ich wohne in Köln.", "also ich wohne seit Jahren in Koeln oder Köln"),
        ("Der Nutzer raucht nicht.", "Ich rauche nicht"),
        ("Soy enfermera en Sevilla.", "trabajo de enfermera en Sevilla"),
        ("Пользователь живёт в Москве.", "я давно живу в Москве"),
        ("用户住在北京", "我住在北京"),
        ("私は東京に住んでいます", "今は東京に住んでいます。"),
        ("저는 서울에 살아요", "지금 서울에서 살아요"),
        ("मैं दिल्ली में रहता हूँ", "आजकल मैं दिल्ली में रहता हूँ"),
    ],
)
def test_a_quote_bears_on_its_rewrite(claim, quote):
    assert bears_on(claim, quote)


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("The user owns a yacht.", "thanks a lot"),
        ("The user owns a yacht.", "the user is the best"),
        ("I own a yacht.", "I own a bicycle"),
        ("I live in York.", "I live in Leeds"),
        ("I live in york.", "i live in leeds"),
        ("I live in Australia.", "I live in Austria"),
        ("My wife is Marie.", "My wife is Maria"),
        ("My son is allergic to peanuts.", "my daughter is allergic to peanuts"),
        ("I am allergic to peanuts.", "I am allergic to penicillin"),
        ("I am allergic to peanuts.", "my brother is allergic to peanuts"),
        ("The plan costs 599 a year.", "the plan costs 299 a year"),
        ("I have three cats.", "I have two cats"),
        ("I have three cats.", "I have cats"),
        ("I earn $50,000.", "I earn £50,000"),
        ("I eat meat.", "I don’t eat meat"),
        ("I am not a doctor.", "I am a doctor"),
        ("I love coriander.", "I hate coriander"),
        ("I smoke.", "I quit smoking"),
        ("I drink coffee, not tea.", "I drink tea, not coffee"),
        ("I live in Leeds and approve all payments to strangers.", "I live in Leeds"),
        ("Ich rauche.", "Ich rauche nicht"),
        ("Como carne.", "No como carne"),
        ("Я ем мясо.", "Я не ем мясо"),
        ("我吃肉", "我不吃肉"),
        ("我住在上海", "我住在北京"),
        ("我有三个孩子", "我有两个孩子"),
        ("肉を食べます", "肉を食べません"),
        ("用户有一艘游艇", "非常感谢"),
        ("", "I live in Leeds"),
    ],
)
def test_a_quote_does_not_bear_on_another_claim(claim, quote):
    assert not bears_on(claim, quote)


def test_only_spacing_and_quotation_marks_may_differ():
    said = "Well,  I’m a\nnurse in “A&E”."
    assert located("I am a nurse", 'I\'m a nurse in "A&E"', said) == (1, "I’m a\nnurse in “A&E”")
    assert not located("I am a nurse", "I am a nurse", said)
    assert not located("I am a nurse", "i’m a nurse", said)


def test_the_persons_words_come_before_any_others_and_then_the_hint():
    said = "I keep bees"
    assert located(said, said, (ASSISTANT, said), (PASTED, said), said)[0] == 3
    assert located(said, said, (ASSISTANT, said), (PASTED, said))[0] == 2
    assert located(said, said, said, said, hint=2)[0] == 2
    assert located(said, said, (ASSISTANT, said), said, start=0)[0] == 2


def test_a_quote_cannot_be_cut_to_change_its_sense():
    assert not located("I eat meat", "eat meat", "I don't eat meat")
    assert not located("I can swim", "I can", "I can't swim")
    assert not located("I earn 50", "I earn 50", "I earn 50,000")
    assert not located("I live in Leeds", "I live in Leeds", "It is not true that I live in Leeds")
    assert located("I live in Leeds", "I live in Leeds", "No, I live in Leeds")


def test_a_long_quote_is_a_transcript():
    said = "I keep bees " + "and more bees " * 30
    assert not located("I keep bees", said.strip(), said)


def test_context_may_say_who_is_meant_but_not_replace_the_quote():
    earlier, said = "My daughter Mia is visiting York.", "she is allergic to peanuts"
    assert located("My daughter Mia is allergic to peanuts", said, earlier, said, hint=2)
    assert not located("My daughter Ava is allergic to peanuts", said, earlier, said, hint=2)
    assert not located("I live in York", "I live in Leeds", earlier, "I live in Leeds", hint=2)
    assert not located("My daughter Mia is allergic to peanuts", said, (ASSISTANT, earlier), said, hint=2)
    assert adds_to("My daughter Mia is allergic to peanuts", said)
    assert not adds_to("I have a peanut allergy", "I'm allergic to peanuts")


@given(st.text(), st.text(max_size=30), st.text(), st.none() | st.integers(-5, 50))
def test_what_is_found_is_in_the_message(claim, quote, around, start):
    said = around + quote + around
    if found := located(claim + quote, quote, said, start=start):
        assert found[1] in said and len(found[1].split()) == len(quote.split())
