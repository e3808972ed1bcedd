import pytest

from store.records import Durability, Kind, Sensitivity, Status
from tests.support.chatgpt import epoch
from tests.support.household import household, text

DAY = epoch("2040-07-10T23:59:59")


async def commits(member, words="I must renew my passport by 10 July 2040", status="active", **fields):
    return await member.has(words, status, Kind.TEMPORARY, expires_at=DAY, durability=Durability.DATED, **fields)


async def own_tasks(member):
    board = (await member.do("board")).data
    return [(each["title"], each["due"]) for each in board["to do"] if not each["kind"]]


def reminders(member):
    return [each for each in member.inbox if each.title.startswith("Reminder")]


async def test_the_task_follows_approval_rejection_undo_and_edits(sam):
    memory_id = await commits(sam, "Renew the passport", "pending")
    assert await own_tasks(sam) == []
    await sam.do(f"approve {memory_id}")
    assert await own_tasks(sam) == [("Renew the passport", "2040-07-10")]
    await sam.do(f"reject {memory_id}")
    assert await own_tasks(sam) == []
    await sam.do(f"undo {memory_id}")
    await sam.do(f"edit {memory_id} Renew both passports")
    await sam.do(f"limit {memory_id} --until 2040-08-01")
    assert await own_tasks(sam) == [("Renew both passports", "2040-08-01")]


async def test_a_task_that_its_owner_cancelled_stays_cancelled(sam):
    memory_id = await commits(sam)
    await sam.do("task cancel 1")
    await sam.do(f"edit {memory_id} Something else")
    assert await own_tasks(sam) == []


@pytest.mark.parametrize(
    ("zone", "words", "moment"),
    [
        ("los angeles", "Renew it", "2040-07-10T16:00+00:00"),
        ("Pacific/Auckland", "Renew it", "2040-07-09T21:00+00:00"),
        ("UTC+5:30", "Dentist at 3pm", "2040-07-10T03:30+00:00"),
        ("London", "Flight at 7:15am", "2040-07-10T05:15+00:00"),
    ],
)
async def test_one_reminder_comes_in_the_persons_own_morning(sam, clock, zone, words, moment):
    await commits(sam, words)
    await sam.do(f"timezone {zone}")
    await clock.reads(moment.replace("+00:00", "+00:02"))  # Two minutes before.
    assert reminders(sam) == []
    await clock.reads(moment)
    await clock.passes(days=2)
    assert [(each.title, each.text) for each in reminders(sam)] == [("Reminder: due today", words)]


async def test_it_survives_a_restart_and_an_outage(tmp_path, clock):
    async with household(tmp_path / "box", time_zone="Asia/Tokyo") as first:
        await commits(first.member("sam"))
    for _ in range(2):
        async with household(tmp_path / "box", first.app.platforms.values(), time_zone="Asia/Tokyo") as clock.home:
            await clock.reads("2040-07-12T00:00+00:00")
            assert [each.title for each in reminders(clock.home.member("sam"))] == ["Reminder: due 2040-07-10"]


async def test_tomorrow_and_done(sam, clock):
    await commits(sam)
    await clock.reads("2040-07-10T10:00+00:00")
    await sam.press(reminders(sam)[0], "Tomorrow")
    await clock.reads("2040-07-11T09:01+00:00")
    await sam.press(reminders(sam)[1], "Done")
    await clock.passes(days=3)
    assert len(reminders(sam)) == 2 and await own_tasks(sam) == []


async def test_a_new_date_gets_a_new_reminder_and_a_rejected_one_none(sam, clock):
    moved, rejected = await commits(sam, "One"), await commits(sam, "Two")
    await sam.do(f"reject {rejected}")
    await clock.reads("2040-07-10T10:00+00:00")
    await sam.do(f"limit {moved} --until 2040-07-20")
    await clock.reads("2040-07-20T10:00+00:00")
    assert [each.text for each in reminders(sam)] == ["One", "One"]


async def test_a_dated_task_of_ones_own_is_remembered_too(sam, clock):
    await sam.do("task add Water the fern --due 2040-07-10")
    await clock.reads("2040-07-10T09:01+00:00")
    assert [each.text for each in reminders(sam)] == ["Water the fern"]


async def test_the_memory_ends_with_the_persons_own_day_and_the_task_stays(sam, clock):
    memory_id = await commits(sam)
    await sam.do("timezone America/Los_Angeles")
    await clock.reads("2040-07-11T06:00+00:00")
    assert (await sam.memory(memory_id)).status == Status.ACTIVE
    await clock.reads("2040-07-11T07:30+00:00")
    assert (await sam.memory(memory_id)).status == Status.EXPIRED and len(await own_tasks(sam)) == 1


async def test_a_sensitive_one_is_not_kept_on_discord(sam, clock):
    await commits(sam, "Biopsy on 10 July", sensitivity=Sensitivity.HEALTH)
    await clock.reads("2040-07-10T10:00+00:00")
    assert "Biopsy" not in text(reminders(sam)[0]) + text(await sam.do("board"))
    assert "Biopsy" in text(await sam.press(reminders(sam)[0], "Show"))


async def test_forgetting_takes_the_task_and_the_reminder(home, sam, clock):
    memory_id = await commits(sam, "Collect the Quillfeather")
    await clock.reads("2040-07-10T10:00+00:00")
    await sam.do(f"forget {memory_id} --yes")
    assert await own_tasks(sam) == reminders(sam) == [] and not home.holds("quillfeather")


@pytest.mark.parametrize(("typed", "hint"), [("Europe/Berln", "Europe/Berlin"), ("../../etc", "Give one like")])
async def test_an_unknown_zone_is_refused(sam, typed, hint):
    reply = await sam.do(f"timezone {typed}")
    assert reply.refused and hint in reply.text
    assert (await sam.do("timezone")).data == {"time_zone": "UTC"}


async def test_a_new_date_in_the_wording_moves_the_task(sam):
    memory_id = await commits(sam)
    await sam.do(f"edit {memory_id} I must renew my passport by 3 August 2040")
    assert [due for _, due in await own_tasks(sam)] == ["2040-08-03"]


async def test_an_undated_commitment_ends_when_its_task_is_done(sam, clock):
    done, waiting = [await sam.has(f"Call the {each}", kind=Kind.TEMPORARY) for each in ("plumber", "vet")]
    task = next(each for each in (await sam.do("board")).data["to do"] if "plumber" in each["title"])
    await sam.do(f"task done {task['id']}")
    await clock.tick()
    assert [(await sam.memory(each)).status for each in (done, waiting)] == ["expired", "active"]


async def test_snoozing_promises_no_reminder_that_has_nowhere_to_go(home, sam):
    for person, warned in ((sam, False), (home.operator("kim"), True)):
        await person.do("join")
        task = (await person.do("task add Call the vet")).data["id"]
        assert ("Discord or Matrix account" in (await person.do(f"snooze {task}")).text) == warned
