import pytest

from skills.dream import proposing
from skills.dream.shortening import trimmed
from skills.memory.compare import Fit, Match
from store.records import Destination, Durability, Form, Kind, Sensitivity, Status
from tests.dream.people import PADDED, lines, settled, state, untidy
from tests.forget.conftest import talk
from tests.support.household import household, text


def page(member, title):
    return [each for each in member.inbox if each.title.startswith(title)][-1]


async def test_a_dream_proposes_each_line_with_its_evidence_and_changes_nothing(sam):
    ids = await untidy(sam)
    before = await state(sam)

    await sam.do("dream")

    found = await lines(sam)
    assert {key: (each["stays"], each["new_text"], len(each["evidence"])) for key, each in found.items()} == {
        ("merge", ids["repeat"]): (ids["kept"], None, 2),
        ("supersede", ids["old"]): (ids["new"], None, 2),
        ("expire", ids["passing"]): (None, None, 1),
        ("shorten", ids["padded"]): (None, "I prefer metric units in recipes", 1),
        ("keep", ids["waiting"]): (None, None, 2),
    }
    assert await state(sam) == before


@pytest.mark.both_engines
async def test_cleaning_and_promoting_are_approved_apart_and_undone_exactly(sam):
    ids = await untidy(sam)
    before, sources = await state(sam), (await sam.do("conversations")).data
    await sam.do("dream")

    await sam.press(page(sam, "Cleaning"), "Apply all 4")

    now = {name: await sam.memory(key) for name, key in ids.items()}
    assert [now[name].status for name in ("repeat", "old", "passing", "waiting")] == ["superseded"] * 2 + [
        "expired",
        "pending",
    ]
    assert len(now["kept"].evidence) == 2 and now["padded"].text == "I prefer metric units in recipes"
    await sam.press(page(sam, "Promoting"), "Apply", item=1)
    assert (await sam.memory(ids["waiting"])).status == Status.ACTIVE
    assert (await sam.do("conversations")).data == sources

    assert (await sam.do("tidy undo")).data["undone"] == 5
    assert await state(sam) == before


async def test_line_by_line_and_what_is_turned_down_is_not_put_again(sam):
    await untidy(sam)
    await sam.do("dream")
    shown = await sam.press(page(sam, "Cleaning"), "Apply", item=1)
    shown = await sam.press(shown, "Skip", item=2)
    assert [each["state"] for each in shown.data] == ["applied", "skipped", "open", "open"]
    await sam.press(page(sam, "Cleaning"), "Apply", item=2)  # A stale button.
    await sam.press(shown, "Undo", item=1)

    await sam.do("dream")

    assert sorted(action for action, _ in await lines(sam)) == ["expire", "keep", "shorten"]


async def test_a_second_dream_finds_nothing_in_the_first_ones_work_and_says_so(sam):
    await untidy(sam)
    await sam.do("dream")
    await sam.do("tidy apply cleaning")
    await sam.do("tidy apply promoting")
    second = await sam.do("dream")
    said = text(await sam.do(f"task show {second.task}"))
    assert "0 merges, 0 supersessions, 0 expiries, 0 shorter wordings, 0 fuller wordings, 0 promotions" in said


async def test_a_line_whose_memory_has_changed_is_not_applied(sam):
    ids = await untidy(sam)
    await sam.do("dream")
    await sam.do(f"reject {ids['new']}")
    await sam.do(f"edit {ids['padded']} Grams, please")
    assert (await sam.do("tidy apply cleaning")).data == {"applied": 2, "unchanged": 2}
    assert (await sam.memory(ids["old"])).status == Status.ACTIVE
    assert (await sam.memory(ids["padded"])).text == "Grams, please"


async def test_newer_wins_only_with_the_persons_own_later_words(sam):
    await settled(sam)
    await sam.has("I live in Leeds", date="2023-01-01")
    await talk(sam, "x", "X", "Hi", "I live in Bristol now", facts=["I live in Bristol now"])
    job = await sam.has("I work at Acme", kind=Kind.CAREER, date="2023-01-01")
    await sam.has("I work at Globex now", kind=Kind.CAREER, date="2025-01-01", rival=job)  # Both were kept.
    await sam.do("dream")
    assert await lines(sam) == {}


async def test_an_older_fact_that_is_said_again_does_not_unseat_the_newer(sam):
    await settled(sam)
    old = await sam.has("I live in Leeds", date="2023-01-01")
    await sam.has("I moved to Bristol and live there now", date="2025-01-01")
    await talk(sam, "again", "Trains", "As said, I live in Leeds.", facts=[(old, "I live in Leeds")])
    await sam.do("dream")
    assert await lines(sam) == {}


@pytest.mark.parametrize("status", ["superseded", "rejected", "pending"])
async def test_a_change_is_not_turned_on_a_second_memory_once_its_own_has_gone(sam, monkeypatch, status):
    class Nearest:
        """Takes a change to replace the first memory that it was given, as a close call would."""

        def __init__(self, encoder):
            self.known = []

        def add(self, memory, vector):
            self.known.append(memory.id)

        def prepare(self, arriving, together):
            pass

        def relate(self, memory):
            return [Match(each, Fit.CONFLICT, "") for each in self.known[:1] if "now" in memory.text]

    monkeypatch.setattr(proposing, "Comparer", Nearest)
    await settled(sam)
    await sam.has("I drink five coffees a day", status, date="2020-01-01")
    await sam.has("I am useless after tea", date="2021-01-01")
    await sam.has("I only drink rooibos now", date="2022-01-01")
    await sam.do("dream")
    assert await lines(sam) == {}


async def test_a_word_or_two_less_is_not_worth_a_line(sam):
    await sam.has("I actually like jazz", kind=Kind.PREFERENCE)
    await sam.do("dream")
    assert page(sam, "Dream done").text == "I read 1 active memory and propose no change."


async def test_pinned_memories_are_left_alone(sam):
    ids = await untidy(sam)
    await sam.do("pin " + " ".join(map(str, ids.values())))
    await sam.do("dream")
    assert [action for action, _ in await lines(sam)] == ["keep"]


async def test_our_own_output_and_an_assistants_echo_promote_nothing(sam, clock):
    await clock.reads("2026-02-01T00:00+00:00")
    waiting = await sam.has("I grow chillies", "pending", date="2026-01-01")
    again = [(waiting, "I grow chillies")]
    await talk(
        sam,
        "agent",
        "MEMORY.md",
        "Note: I grow chillies",
        facts=[(waiting, "Note: I grow chillies")],
        form=Form.SUMMARY,
    )
    await talk(sam, "echo", "Echo", "Hi", "You said: I grow chillies", facts=again)
    await talk(sam, "pasted", "My profile", "I grow chillies", facts=again)
    await sam.do("dream")
    assert await lines(sam) == {}


async def test_what_keeps_coming_up_is_promoted(sam, clock):
    await clock.reads("2026-06-01T00:00+00:00")
    note = await sam.has("I am building a canoe", kind=Kind.PROJECT)
    habit = await sam.has("I indent with tabs", kind=Kind.PREFERENCE, project="boat")
    for name in ("boat", "shed"):
        facts = [(note, "I am building a canoe"), (habit, "I indent with tabs")]
        await talk(sam, name, name, "I am building a canoe. I indent with tabs.", facts=facts, project=name)
    await sam.do("dream")
    assert (await sam.do("tidy apply promoting")).data["applied"] == 2
    assert (await sam.memory(note)).destination == Destination.AGENT_MEMORY and (
        await sam.memory(habit)
    ).project is None


async def test_a_diff_that_drops_over_a_quarter_is_refused(sam):
    await settled(sam)
    for thing in ("reading Ulysses", "painting the shed", "learning chess", "hunting a flat"):
        await sam.has(f"I am {thing}", date="2020-01-01", durability=Durability.PASSING)

    await sam.do("dream")
    (blocked,) = (await sam.do("board")).data["blocked"]
    assert "4 of your 13" in blocked["block_reason"] and await lines(sam) == {}

    await sam.do("dream --part")
    assert len(await lines(sam)) == 3 and (await sam.do("board")).data["blocked"] == []
    await sam.do("reject 1 2 3")
    assert (await sam.do("tidy apply cleaning")).refused


async def test_forgetting_reaches_the_diff_and_a_dream_brings_nothing_back(home, sam):
    ids = await untidy(sam)
    await sam.do("dream")
    await sam.do("tidy apply 1 2")
    await sam.do(f"forget {ids['padded']} {ids['kept']} --yes")
    assert not any("metric" in text(each) or "Rufus" in text(each) for each in sam.inbox)
    await sam.do("tidy undo")
    await sam.do("dream")
    await sam.do("tidy apply cleaning")
    assert not home.holds("metric units") and not home.holds("rufus")


async def test_nobody_else_can_see_or_apply_it(home, sam):
    await untidy(sam)
    await sam.do("dream")
    kim = home.member("kim")
    before = await lines(sam)
    assert await lines(kim) == {} and "no such line" in (await kim.do("tidy apply 1")).text
    assert (await kim.do("tidy undo 1")).refused
    assert await lines(sam) == before
    assert (await kim.press(page(sam, "Cleaning"), "Apply all 4")).refused


async def test_asking_for_a_model_that_is_not_there_is_refused(sam):
    assert "no model" in (await sam.do("dream --model always")).text


async def test_a_sensitive_line_is_not_kept_on_discord(sam):
    await sam.has("By the way, I actually take insulin every day", sensitivity=Sensitivity.HEALTH)
    await sam.do("dream")
    assert not any("insulin" in text(each) for each in sam.inbox)
    shown = await sam.press(page(sam, "Dream done"), "Cleaning (1)")
    assert shown.ephemeral and "insulin" in text(shown)


async def test_scheduled_dreams_speak_at_most_once_a_week_for_all_spaces(tmp_path, clock):
    async with household(tmp_path / "daily", dream_every_days=1) as clock.home:
        sam, quiet = clock.home.member("sam"), clock.home.member("quiet")
        await quiet.has("I keep bees")
        await sam.has(PADDED)
        await sam.do("space work")
        await sam.has(PADDED)
        await clock.tick()
        told = []
        for days in (1.01, 3, 3, 1.01):
            await clock.passes(days)
            await clock.tick()
            told.append(len(sam.inbox[1:]))
        assert told == [1, 1, 1, 2] and quiet.inbox[1:] == []
        assert len((await quiet.do("board")).data["done"]) == 4
        assert "metric" not in text(sam.inbox[-1])
        assert "metric" in text(await sam.press(sam.inbox[-1], "Cleaning (1)", item=2))


async def test_zero_days_is_only_on_demand(tmp_path, clock):
    async with household(tmp_path / "never", dream_every_days=0) as clock.home:
        await (sam := clock.home.member("sam")).has(PADDED)
        await clock.tick()
        await clock.passes(days=30)
        assert not any((await sam.do("board")).data.values())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("From now on, I would like you to answer in bullet points", "Answer in bullet points"),
        ("I run in order to sleep, by the way", "I run to sleep"),
        ("I don't actually like fish", "I don't actually like fish"),
        ("I really like fish", "I really like fish"),
        ('Never say "actually" or "basically" to me', 'Never say "actually" or "basically" to me'),
        ("Well drilling is my trade", "Well drilling is my trade"),
    ],
)
def test_only_padding_is_trimmed(words, expected):
    assert trimmed(words) == expected
