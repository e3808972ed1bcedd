import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.procedures import library
from skills.procedures.skill import draft
from skills.text.strings import squeeze
from store.records import Destination, Kind, Memory
from tests.support.household import household, text

DEPLOY = "Before a release I run the tests, tag the commit, then check the dashboard. Never deploy on Fridays."


def drafted(words):
    return draft(Memory(words, Kind.PROCEDURE, Destination.SKILL, 1, id=7))


def test_a_procedure_is_sorted_into_its_parts():
    skill = drafted(DEPLOY)
    assert skill.name == "before-release-7"
    assert skill.triggers == ("Before a release",)
    assert skill.steps == ("I run the tests", "tag the commit", "check the dashboard")
    assert (skill.pitfalls, skill.verification) == (("Never deploy on Fridays",), ("check the dashboard",))


def test_a_name_says_more_than_the_day():
    assert drafted("Every Monday I water the ferns, then mist them").name == "monday-water-ferns-mist-them-7"


@pytest.mark.parametrize(
    ("words", "triggers", "steps"),
    [
        ("To restore a backup: 1. stop it 2. copy the file 3. start it", 1, ["stop it", "copy the file", "start it"]),
        ("Bread:\n- mix flour, salt and water\n- rest it", 1, ["mix flour, salt and water", "rest it"]),
        ("When we hire we call twice; then run `a, b c; d`", 1, ["we call twice", "run `a, b c; d`"]),
        ("My morning routine is stretch -> shower -> tea", 1, ["stretch", "shower", "tea"]),
        ("We tag resources with owner, env and team", 0, ["We tag resources with owner, env and team"]),
        ("On the last day of the month I pay rent, then save", 1, ["I pay rent", "save"]),
        ("The first week of term we meet, then plan", 1, ["we meet", "plan"]),
        ("First Monday each month I read the meter, then file it", 1, ["I read the meter", "file it"]),
        ("To post: write it, run the spell check", 1, ["write it", "run the spell check"]),
        ("先洗米再煮", 0, ["先洗米再煮"]),
    ],
)
def test_steps_are_found_and_nothing_is_made_up(words, triggers, steps):
    skill = drafted(words)
    assert (len(skill.triggers), list(skill.steps), skill.pitfalls, skill.verification) == (triggers, steps, (), ())


@given(
    st.lists(st.sampled_from([*DEPLOY.split(), "1.", "(a, b)", "`", "\n-", ":", "é", "?"]), min_size=1).map(" ".join)
)
def test_every_part_is_in_the_memory_word_for_word(words):
    skill = drafted(words)
    assert skill.steps and len(skill.name) <= 64 and skill.name.isascii()
    assert all(each in squeeze(words) for each in skill.triggers + skill.steps + skill.pitfalls + skill.verification)


async def standing(member):
    return [each["standing"] for each in (await member.do("skills")).data]


async def watched(member):
    memory_id = await member.has(DEPLOY, kind=Kind.PROCEDURE)
    async with (await member.context()).write() as space_tx:
        await library.watch(space_tx, [memory_id])
    return memory_id


async def test_only_an_approved_procedure_is_a_skill(sam):
    memory_id = await sam.has(DEPLOY, "pending", Kind.PROCEDURE)
    assert await standing(sam) == []
    await sam.do(f"approve {memory_id}")
    assert "2. tag the commit" in text(await sam.press(await sam.do("skills"), "Show", item=1))
    await sam.do(f"reject {memory_id}")
    assert (await sam.do(f"skill show {memory_id}")).refused


async def test_unused_it_goes_stale_then_is_archived_and_can_be_restored(sam, clock):
    memory_id = await watched(sam)
    await sam.has("Every week I water the plants", kind=Kind.PROCEDURE)
    for days, expected in ((13, "active"), (2, "stale"), (14, "stale"), (2, "archived")):
        await clock.passes(days=days)
        assert sorted(await standing(sam)) == ["active", expected]
    assert sam.inbox[1:] == []

    await sam.do(f"skill restore {memory_id}")
    await clock.passes(days=13)
    assert await standing(sam) == ["active", "active"]
    assert "archived by hearthkeep" in text(await sam.do("history"))


async def test_use_and_pinning_keep_it(home, sam, clock):
    used, pinned = await watched(sam), await watched(sam)
    await sam.do(f"pin {pinned}")
    for _ in range(2):
        await clock.passes(days=20)
        await sam.do(f"skill show {used}")
    await sam.do(f"unpin {pinned}")
    await clock.passes(days=1)
    assert await standing(sam) == ["active", "active"]


async def test_an_agents_count_is_taken_once_and_a_fresh_use_revives(home, sam, clock):
    memory_id, long_ago = await watched(sam), time.time()
    await clock.passes(days=40)

    async def report(at, total):
        async with (await sam.context()).write() as space_tx:
            await library.used(home.app, space_tx, memory_id, at, total=total)
        (skill,) = (await sam.do("skills")).data
        return skill["standing"], skill["uses"]

    assert await report(long_ago, 3) == await report(long_ago, 3) == ("archived", 3)
    assert await report(time.time() - 60, 4) == ("active", 4)


async def test_both_periods_can_be_set(tmp_path, clock):
    async with household(tmp_path / "other", skill_stale_days=2, skill_archive_days=4) as clock.home:
        await watched(sam := clock.home.member("sam"))
        await clock.passes(days=3)
        assert await standing(sam) == ["stale"]
        await clock.passes(days=2)
        assert await standing(sam) == ["archived"]
