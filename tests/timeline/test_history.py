"""The `history` command, and search hits that are out of date."""

from skills.text.redline import redline, replacement
from store.records import Kind, Sensitivity
from tests.forget.conftest import talk
from tests.support.household import text


def told(reply):
    return [each["text"] for each in reply.data]


async def test_a_timeline_says_what_held_from_when_with_the_changed_words_and_the_quotes(sam, sensors):
    old, new = sensors
    await sam.has("I keep bees")
    for asked in ("mqtt", "when did I switch to Zigbee?", "what did we use before zigbee"):
        found = await sam.do(f"history {asked}")
        assert [each.text for each in found.items] == [
            "2025-01-10 to 2025-06-04: I use MQTT for the sensors",
            "Since 2025-06-04: I use [-MQTT-] {+Zigbee+} for the sensors",
        ]
    assert [each.quotes[0].text for each in found.items] == told(found)
    assert (found.data[0]["replaced_by"]["id"], found.data[1]["replaces"][0]["id"]) == (new, old)
    assert "I use MQTT" in text(await sam.press(found, "Source", 1))
    assert told(await sam.press(await sam.do(f"history {old}"), "Timeline")) == told(found)


async def test_the_log_shows_the_words_that_an_approval_changed_and_the_day_they_were_said(sam, sensors):
    dropped, approved = (await sam.do("history")).items
    assert approved.text.startswith("I use [-MQTT-] {+Zigbee+} for the sensors")
    assert approved.note.endswith("said 2025-06-04") and dropped.note.endswith("held from 2025-01-10 to 2025-06-04")


async def test_two_weeks_ago_goes_by_the_day_it_was_said_and_puts_decisions_first(sam, sensors):
    await sam.has("I keep bees", date="2025-06-02")
    await sam.has("I play the cello", date="2025-06-16")
    found = await sam.do("history what did we decide two weeks ago --today 2025-06-18")
    assert told(found) == ["I use Zigbee for the sensors", "I keep bees"]
    assert found.text == "For 2025-06-01 to 2025-06-07."

    missed = await sam.do("history what did we decide yesterday --today 2025-06-10")
    assert missed.text == "I have nothing for 2025-06-09. This is the nearest." and not missed.data[0]["close"]
    assert told(await sam.do("history what did the sensors use in March 2025")) == ["I use MQTT for the sensors"]


async def test_days_are_those_of_the_owners_zone(sam):
    await sam.do("timezone UTC-8")
    await sam.has("I chose Postgres", kind=Kind.DECISION, date="2025-06-04")
    for asked in ("yesterday --today 2025-06-04", "today --today 2025-06-03"):
        (found,) = (await sam.do(f"history what did I decide {asked}")).data
        assert (found["from"], found["close"]) == ("2025-06-03", True)


async def test_a_topic_has_its_subjects_steps_with_what_waits_and_without_what_never_held(sam):
    leeds = await sam.has("I live in Leeds", date="2022-01-01")
    await sam.do(f"reject {await sam.has('I live in Narnia', date='2022-06-01')}")
    await sam.do(f"keep {await sam.has('I live in Paris', 'pending', date='2023-01-01', rival=leeds)} old")
    await sam.has("I live in York", "pending", date="2024-01-01", rival=leeds)
    await sam.has("My brother Craig lives in Calgary")
    await sam.has("All my notes live in Obsidian", topic="software")
    for asked in ("home", "where did I use to live?"):
        found = await sam.do(f"history {asked}")
        assert told(found) == ["I live in Leeds", "I live in York"], asked
    assert found.items[1].text == "Said 2024-01-01, not yet reviewed: I live in [-Leeds-] {+York+}"
    assert told(await sam.do("history craig")) == ["My brother Craig lives in Calgary"]


async def test_undoing_or_forgetting_takes_a_step_out(sam, sensors):
    old, new = sensors
    await sam.do(f"undo {new}")
    assert [each["to"] for each in (await sam.do("history sensors")).data] == [None, None]
    await sam.do(f"approve {new}")
    await sam.do(f"forget {old} --yes")
    assert "MQTT" not in text(await sam.do("history sensors")) + text(await sam.do("history"))


async def test_pages_veils_and_questions_with_no_answer(sam):
    for number in range(6):
        await sam.has(f"I took inhaler {number}", date=f"202{number}-01-01", sensitivity=Sensitivity.HEALTH)
    first = await sam.do("history inhaler --today 2026-01-01")
    assert first.ephemeral and told(await sam.press(first, "More")) == ["I took inhaler 5"]
    assert "None of your memories fits" in (await sam.do("history xylophones")).text
    assert (await sam.do(f"history {10**25}")).refused


async def test_a_search_hit_that_was_superseded_is_marked(sam, sensors):
    old, new = sensors
    turns = ("I use MQTT for the sensors.", "Then MQTT needs a broker.", "And what do bees eat?")
    await talk(sam, "setup", "Setting up", *turns, facts=[(old, "I use MQTT for the sensors")])
    found = await sam.do("search MQTT Zigbee bees --limit 10")
    marked = {each["quote"]: each["superseded"] for each in found.data}
    gone = {"memory": old, "date": "2025-06-04"}
    assert [marked[each] for each in turns] == [gone, gone, None]
    assert not any(mark for quote, mark in marked.items() if "Zigbee" in quote)
    assert "Superseded on 2025-06-04. Now: I use Zigbee for the sensors" in text(found)
    await sam.do(f"undo {new}")
    assert not any(each["superseded"] for each in (await sam.do("search MQTT")).data)


async def test_history_has_the_time_the_person_and_the_redline(sam, clock):
    await clock.reads("2041-01-05T23:30+00:00")
    await sam.do("timezone Tokyo")
    first, second = await sam.has("I live in Leeds", "pending"), await sam.has("I keep a Quillfeather")
    await sam.do(f"approve {first}")
    await sam.do(f"edit {first} I live in York")
    await sam.do(f"forget {second} --yes")

    found = await sam.do("history")

    assert [(each.text, each.note.split(" · ")[1]) for each in found.items] == [
        ("1 memory, 1 passage", "forgotten by discord:sam"),
        ("I live in [-Leeds-] {+York+}", f"#{first} edited by discord:sam"),
        ("I live in Leeds\n[-pending-] {+active+}", f"#{first} approved by discord:sam"),
    ]
    assert found.items[0].note.startswith("2041-01-06 08:3")
    older = await sam.press(await sam.do(f"history {first} --limit 2"), "Older")
    assert [each["action"] for each in older.data] == ["found"]


def test_redlines():
    assert redline("a b c d", "a x c") == "a [-b-] {+x+} c [-d-]"
    assert replacement("I drive a Jazz.", "Now i drive a Leaf.") == "{+Now+} i drive a [-Jazz.-] {+Leaf.+}"
    assert (
        replacement("I am a nurse", "I gave up the wards for good")
        == "[-I am a nurse-] {+I gave up the wards for good+}"
    )
