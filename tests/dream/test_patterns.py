"""What a dream infers from the history."""

import pytest

from skills.dream.patterns import heads
from skills.dream.patterns.corrections import ARRANGE, ORDERS
from store.records import Kind, Status
from tests.support.chatgpt import chat
from tests.support.household import text

BRIEFING = "In any briefing: keep it short (“three lines”); “weather first”."
DJANGO = "I often work with Django."
ASKED = ("filter a queryset by date", "add a custom admin action", "write a data migration", "serve static files")


def series(name, *conversations, first=1):
    return [chat(f"{name}{n}", *turns, date=f"2026-{n:02}-01") for n, turns in enumerate(conversations, first)]


def briefings(*corrections, first=1):
    return series("b", *(("Give me my briefing", each) for each in corrections), first=first)


def django(asked=ASKED, first=1):
    return series("d", *([f"How do I {each} in Django?"] for each in asked), first=first)


async def dreamt(member, *chats):
    """The patterns that a dream adds after this import, by wording."""
    if chats:
        await member.imports(*chats)
    before = {each.id for each in await member.memories()}
    await member.do("dream")
    return {each.text: each for each in await member.memories() if each.id not in before}


async def test_patterns_wait_with_their_quotes_even_when_trusting(sam):
    await sam.do("mode trusting")
    found = await dreamt(sam, *briefings("three lines", "shorter", "weather first"), *django())

    assert found.keys() == {BRIEFING, DJANGO}
    assert all(each.inferred and each.status == Status.PENDING for each in found.values())
    assert [each.quote for each in found[BRIEFING].evidence] == ["three lines", "shorter", "weather first"]
    (shown,) = [each for each in sam.inbox if each.title == "Patterns"]
    assert [len(each.quotes) for each in shown.items] == [3, 4] and "inferred from 4 conversations" in text(shown)
    await sam.press(shown, "Approve", 2)
    assert DJANGO in text(await sam.do("recall django")) and not await dreamt(sam)


async def test_lures_give_nothing(sam):
    await sam.has("Always use metric units", kind=Kind.INSTRUCTION)
    lures = [
        *briefings("three lines", "weather first"),
        *(chat(f"branch{n}", "Describe Rome", "no emojis please") for n in range(3)),
        *(chat(f"burst{n}", f"How do I {each} in Django?") for n, each in enumerate(ASKED)),
        *series(
            "s", *([each] for each in ("What does a python eat?", "Can a python swim?", "Do python eggs need heat?"))
        ),
        *series("t", *((f"Explain {a}", b) for a in ("tides", "tax", "yeast") for b in ("more formal", "less formal"))),
        *series("m", *((f"How high is {each}?", "in metres please") for each in ("Everest", "K2", "Ben Nevis"))),
    ]
    assert not await dreamt(sam, *lures)


@pytest.mark.parametrize("decision", ["reject {}", "forget {} --yes"])
async def test_a_pattern_that_was_turned_down_stays_so_in_other_words(sam, decision):
    found = await dreamt(sam, *briefings("three lines", "shorter", "weather first"), *django())
    await sam.do(f"edit {found[DJANGO].id} I build sites")
    for each in found.values():
        await sam.do(decision.format(each.id))
    more = django(("cache a view", "send mail", "test a form", "add middleware"), 6)
    assert not await dreamt(sam, *briefings("two lines max", "calendar at the top", "no emojis", first=6), *more)


async def test_forgetting_a_conversation_takes_only_a_pattern_that_needs_it(sam):
    found = await dreamt(sam, *briefings("three lines", "shorter", "weather first"), *django())
    for key in ("b3", "d1"):
        assert not (await sam.do(f"forget --conversation {key} --yes")).refused
    left = {each.text: len(each.evidence) for each in await sam.memories() if each.id in {m.id for m in found.values()}}
    assert left == {DJANGO: 3} and not sam.home.holds("weather first")


async def test_a_subject_that_was_forgotten_is_not_inferred(sam):
    await sam.do(f"forget {await sam.has('I use Django at work')} --yes")
    assert not await dreamt(sam, *django())


async def test_a_pattern_that_keeps_coming_up_gains_a_later_quote(sam):
    (memory,) = (await dreamt(sam, *django())).values()
    assert not await dreamt(sam, *django(["cache a view"], 12))
    assert (await sam.memory(memory.id)).evidence[-1].quote == "How do I cache a view in Django?"


@pytest.mark.parametrize("embedder", heads.WEIGHTS)
def test_every_wish_that_a_head_knows_has_a_wording(embedder):
    assert heads.Heads.of(embedder).wish.classes == sorted({*ORDERS, ARRANGE, "none"})
