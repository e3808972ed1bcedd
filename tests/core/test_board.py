import asyncio
import errno
import random
import time

import pytest

from bot.worker import Worker
from skills.core import jobs, outcomes
from skills.core.errors import Blocked, Unavailable
from skills.core.hooks import JOBS
from skills.core.jobs import Ask, Job, LeaseLost, start
from skills.core.replies import Button, Reply
from store.errors import DiskFault
from store.records import Sensitivity, TaskStatus
from tests.support.household import text

pytestmark = pytest.mark.both_engines


@pytest.fixture
def work(monkeypatch):
    """Declare the job "trial" for one test."""
    return lambda function: monkeypatch.setitem(JOBS, "trial", function)


async def begin(member, key="once"):
    return (await start(await member.context(), "trial", key, "A private title", {})).task


async def task(member, task_id):
    async with (await member.context()).read() as space_tx:
        return await space_tx.tasks.get(task_id)


async def test_own_tasks_move_across_the_board(home, sam):
    task_id = (await sam.do("task add Call Jo's vet --due 2031-05-04")).data["id"]
    await sam.do(f"task comment {task_id} after 5pm")
    await sam.do(f"task move {task_id} running")
    assert [each["title"] for each in (await sam.in_channel().do("board")).data["running"]] == ["Call Jo's vet"]
    await sam.do(f"task done {task_id}")
    shown = (await sam.do(f"task show {task_id}")).data
    assert (shown["status"], shown["due"], shown["comments"][0]["text"]) == ("done", "2031-05-04", "after 5pm")
    assert (await home.member("alex").do(f"task show {task_id}")).refused


async def test_the_board_shows_waiting_cards_and_has_buttons(sam):
    await sam.has("I keep bees", "pending")
    await sam.has("I take insulin", "pending", sensitivity=Sensitivity.HEALTH)
    board = await sam.do("board")
    (column,) = [item.text for item in board.items if item.text.startswith("Review (2)")]
    assert "I keep bees" in column and "insulin" not in column and board.data["cards"] == 2
    assert "I keep bees" in (await sam.do("board review")).text
    assert (await sam.press(board, "Review 2")).title == "2 memories to review"
    assert (await sam.press(board, "Add a task")).form
    task_id = (await sam.press(board, "Add a task", title="Call the vet", due="")).data["id"]
    assert (await sam.press(await sam.do("board"), f"Done #{task_id}")).data["status"] == "done"


async def test_a_job_is_one_task_however_often_it_is_asked_for(home, sam, work):
    runs = []

    @work
    async def _(job):
        runs.append(job.task.id)
        return Reply("Finished.", private=False)

    first, second = await begin(sam), await begin(sam)
    assert "myself" in (await sam.do(f"task done {first}")).text
    third = await begin(sam)
    await home.bot.drain()
    assert first == second == third and runs == [first, first]


async def test_a_task_of_ones_own_in_running_holds_up_no_job(home, sam, work):
    @work
    async def _(job):
        return Reply()

    await sam.do(f"task move {(await sam.do('task add Paint the shed')).data['id']} running")
    task_id = await begin(sam)
    await home.bot.drain()
    assert (await task(sam, task_id)).status == TaskStatus.DONE


async def test_progress_is_one_message_that_ends_as_the_report(home, sam, work):
    @work
    async def _(job):
        for done in (0.25, 0.5):
            await job.progress("Reading", done, "12 conversations")
            await home.bot.drain()
        return Reply("Finished.", private=False)

    task_id = await begin(sam.in_channel())
    await home.bot.drain()
    (post,) = [each for each in sam.posts if each.place.thread]
    assert "████████░░░░░░░░ 50%" in post.versions[-2].text and "left\n12 conversations" in post.versions[-2].text
    assert post.reply.text == "Finished."
    assert "Reading. 12 conversations" in text(await sam.do(f"task show {task_id}"))


@pytest.mark.parametrize(
    ("error", "kind", "words"),
    [
        (Blocked("full", "secret.zip is full."), "full", "secret.zip"),
        (OSError(errno.ENOSPC, ""), "disk_full", "disk"),
        (DiskFault("The disk failed."), "disk", "disk failed"),
    ],
)
async def test_a_blocked_task_says_why_in_private_and_can_be_retried(home, sam, work, error, kind, words):
    errors = [error]

    @work
    async def _(job):
        if errors:
            raise errors.pop()
        return Reply()

    task_id = await begin(sam.in_channel())
    await home.bot.drain()
    assert (await sam.do("board")).data["blocked"][0]["block_kind"] == kind
    assert words in sam.inbox[-1].text
    assert words not in repr([post.versions for post in sam.posts if post.place.thread])
    await sam.press(sam.inbox[-1], "Retry")
    assert (await task(sam, task_id)).status == TaskStatus.DONE


async def test_a_fault_is_logged_without_its_words(home, sam, work, faults, caplog):
    words = "my private words"

    @work
    async def _(job):
        raise ValueError(words)

    task_id = await begin(sam)
    await home.bot.drain()
    assert (await task(sam, task_id)).block_kind == "fault"
    assert "ValueError" in caplog.text and words not in caplog.text
    faults.clear()


async def test_an_outage_backs_off_and_at_last_blocks(home, sam, work, monkeypatch):
    @work
    async def _(job):
        raise Unavailable("The server is down.")

    task_id, waits = await begin(sam), []
    while (now := await task(sam, task_id)).status == TaskStatus.TODO:
        waits.append(now.not_before - now.updated_at)
        monkeypatch.setattr(time, "time", lambda at=now.not_before: at)
        assert await home.bot.worker.drain() == 1
    assert [round(wait) for wait in waits] == [0, 2, 4, 8, 16, 32, 64, 128]
    assert (now.block_kind, now.block_reason) == ("unavailable", "The server is down.")


async def test_whoever_waits_for_a_task_is_told_why_it_backs_off(home, sam, work):
    @work
    async def _(job):
        raise Unavailable("The server is down.", retry_after=60)

    class Impatient:
        def progress(self, stage, done, counts):
            raise InterruptedError(counts)

    with pytest.raises(InterruptedError, match=r"The server is down\. Trying again in 60 s"):
        await home.bot.worker.finish((await sam.context()).space.id, await begin(sam), Impatient())


async def test_a_question_waits_in_review(home, sam, work):
    @work
    async def _(job):
        if not job.state:
            async with job.step():
                job.state["asked"] = True
            raise Ask(Reply("Go on?", buttons=(Button("Yes", "task retry", {"id": job.task.id}),)))
        return Reply("Finished.")

    task_id = await begin(sam)
    await home.bot.drain()
    assert (await task(sam, task_id)).status == TaskStatus.REVIEW
    await sam.press(sam.inbox[-1], "Yes")
    assert sam.inbox[-1].text == "Finished."


async def test_stop_takes_effect_before_the_next_step(home, sam, work):
    @work
    async def _(job):
        await sam.press(sam.inbox[-1], "Stop")
        async with job.step() as space_tx:
            await space_tx.tasks.add("Must not be written")

    task_id = await begin(sam)
    await home.bot.drain()
    assert (await task(sam, task_id)).status == TaskStatus.CANCELLED
    assert (await sam.do("board")).data["to do"] == []


async def test_a_huge_job_gives_way(home, sam, work, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 0)
    order = []

    @work
    async def _(job):
        while job.state.get("step", 0) < (3 if job.task.key == "huge" else 1):
            async with job.step():
                job.state["step"] = job.state.get("step", 0) + 1
            order.append(job.task.key)
            await job.give_way()
        return Reply()

    await begin(sam, "huge")
    await begin(home.member("alex"), "small")
    await home.bot.drain()
    assert order == ["huge", "small", "huge", "huge"]


async def test_a_dead_process_loses_its_lease_at_once_and_a_live_one_does_not(home, sam, work):
    @work
    async def _(job):
        return Reply()

    await begin(sam)
    other = Worker(home.app)
    held = await other._claim()
    assert await home.bot.worker.drain() == 0
    other.presence._lock.release()
    assert await home.bot.worker.drain() == 1
    with pytest.raises(LeaseLost):
        async with Job(home.app, held, (await sam.context()).profile).step():
            pass


async def test_a_task_that_keeps_killing_its_worker_is_blocked(home, sam, work):
    work(None)
    task_id = await begin(sam)
    for _ in range(outcomes.MOST_ATTEMPTS):
        other = Worker(home.app)
        assert await other._claim()
        other.presence._lock.release()
    await home.bot.drain()
    assert (await task(sam, task_id)).block_kind == "crashed"


@pytest.mark.parametrize("seed", range(3))
async def test_every_step_commits_once_whatever_happens_to_the_workers(home, work, seed):
    chance, steps = random.Random(seed), 4
    members = [home.member(name) for name in "abc"]

    @work
    async def _(job):
        while (step := job.state.get("step", 0)) < steps:
            if chance.random() < 0.25:
                async with home.app.db.write() as tx:
                    await tx.queue.release([job.task.lease], failed=False)
            async with job.step() as space_tx:
                await space_tx.tasks.comment(job.task.id, "trial", str(step))
                job.state["step"] = step + 1
            await asyncio.sleep(chance.random() / 200)
        return Reply()

    ids = [(member, await begin(member, key)) for member in members for key in "xy"]
    workers = [Worker(home.app) for _ in range(3)]
    while sum(await asyncio.gather(*(worker.drain() for worker in workers))):
        pass
    for member, task_id in ids:
        shown = (await member.do(f"task show {task_id}", drain=False)).data
        assert shown["status"] == "done"
        assert [each["text"] for each in shown["comments"] if each["by"] == "trial"] == list(map(str, range(steps)))
    for worker in workers:
        await worker.close()
