"""What runs by itself once a Hermes is connected: the sync, the daily learning, and forgetting."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path
from weakref import WeakSet

from skills.agents.hermes import links
from skills.agents.hermes.inbox.notes import SEE, Notes
from skills.agents.hermes.learning import learn
from skills.core import outbox
from skills.core.app import App
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import (
    Erased,
    Finding,
    Line,
    chore,
    examines,
    follows_memories,
    follows_permission,
    job,
    removes_copies,
    runs_at_terminal,
)
from skills.core.jobs import Job, enqueue
from skills.core.ports.hermes import NAME
from skills.core.replies import Reply, cmd
from skills.memory.disclosure import permission
from store.agents import Link
from store.database import SpaceTransaction, Transaction
from store.records import DAY, Memory, Profile, Status, TaskStatus

SYNC, LEARN = "sync", "learn"
SYNC_KEY, LEARN_KEY = "hermes:sync", "hermes:learn"
SYNC_TITLE, LEARN_TITLE = "Keep Hermes up to date", "Learn from your Hermes conversations"
PAUSE_IN_IMPORTS = 60.0  # The running bot's long imports give way to any task that is ready.
LEFT_OUT = Reply(
    f"{cmd('budget')} lists what is left out, and {cmd('pin')} decides what goes first.",
    "Hermes does not get everything",
)
_asked: WeakSet[SpaceTransaction] = (
    WeakSet()
)  # Once in a transaction is enough, and an import has thousands of memories.


async def standing(space_tx: SpaceTransaction) -> list[Link]:
    return [each for each in await links.of(space_tx) if each.files == "standing"]


@follows_permission
async def ask_for_sync(app: App, space_tx: SpaceTransaction, *, soon: bool = True) -> None:
    if space_tx in _asked:
        return
    _asked.add(space_tx)
    if not await standing(space_tx):
        return
    last = await space_tx.tasks.keyed(SYNC_KEY)
    when = time.time() if soon or not last else max(time.time(), last.updated_at + PAUSE_IN_IMPORTS)
    task, started = await enqueue(space_tx, SYNC, SYNC_KEY, SYNC_TITLE, not_before=when)
    # A run that is under way may have read the memories already.
    if not started and (task.status == TaskStatus.RUNNING or when < task.not_before):
        await space_tx.tasks.update(task.id, status=TaskStatus.TODO, not_before=when)


@follows_memories
async def _follow(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if any(each and each.status == Status.ACTIVE for each in (before, after)):
        importing = bool(app.platforms and after and after.task_id and not before)
        await ask_for_sync(app, space_tx, soon=not importing)


@job(SYNC)
async def sync_job(job: Job) -> Reply:
    from skills.agents.hermes import report, sync  # Slow to load.

    async with job.app.db.reading(job.space_id) as space_tx:
        homes = await standing(space_tx)
    facts: tuple[tuple[str, str], ...] = ()
    queued: tuple[tuple[str, str], ...] = ()
    troubles: list[Exception] = []
    news = False
    for link in homes:
        try:
            queued += await _attend(job, link)
        except (Refusal, Unavailable) as error:
            troubles.append(error)
        try:
            outcome = await sync.sync(job.app, link)
        except (Refusal, Unavailable) as error:
            troubles.append(error)  # One home that is out of reach must not hold up the others.
            continue
        if not outcome:
            continue
        facts += report.facts(outcome)
        async with job.step() as space_tx:
            await space_tx.hermes_links.update(link.id, told=outcome.troubling)
            if set(outcome.troubling) - set(link.told or ()):
                news = True
                if not (job.watcher or job.place):  # Whoever asked for this run gets its report.
                    await job.tell(space_tx, replace(LEFT_OUT, facts=report.facts(outcome)))
    if troubles:
        raise troubles[0]
    if news:
        return replace(LEFT_OUT, facts=facts + queued)
    text = "Hermes is up to date." if homes else "No Hermes is connected."
    return Reply(f"{text} {SEE}" if queued else text, facts=facts + queued, private=False)


async def _attend(job: Job, link: Link) -> tuple[tuple[str, str], ...]:
    """Go through the home's approval queue, unless it is empty and was so before."""
    async with job.app.db.reading(link.space_id) as space_tx:
        idle = not job.state and await Notes.of(space_tx, link) == Notes()
    async with job.app.ports.hermes().open(Path(link.path)) as home:
        if idle and not await asyncio.to_thread(home.queue.stamp):
            return ()
        from skills.agents.hermes.inbox.attending import attend  # It loads NumPy.

        return await attend(job, link, home)


@runs_at_terminal(SYNC)
async def bad_news(tx: Transaction, profile: Profile, since: float) -> list[Reply]:
    """The reports of the syncs since then that had bad news, for someone at the terminal, where no message goes."""
    tasks = [await tx.space(each.id).tasks.keyed(SYNC_KEY) for each in await tx.profiles.spaces(profile.id)]
    ended = (each for each in tasks if each and each.status in (TaskStatus.DONE, TaskStatus.BLOCKED))
    reports = (outbox.load(each.result or {}) for each in ended if each.updated_at >= since)
    return [
        replace(each, title="Hermes is not up to date") if each.refused else each
        for each in reports
        if each.refused or each.title == LEFT_OUT.title
    ]


@job(LEARN)
async def learn_job(job: Job) -> Reply:
    return await learn(job)


async def _out_of_date(app: App, link: Link) -> bool:
    """Whether a sync would change the home.

    Memories expire, Hermes fills its files and uses its skills, and none of that is announced.
    """
    from skills.agents.hermes import sync  # Slow to load.

    try:
        async with app.ports.hermes().open(Path(link.path)) as home:
            outcome = await sync.preview(app, link.space_id, home)
            await sync.note_uses(app, link, home, outcome.skills)
    except (Refusal, Unavailable):
        return True  # The task will say why.
    return bool(outcome.changes)


@chore(900)
async def look_after_hermes(app: App) -> None:
    async with app.db.read() as tx:
        found = await links.in_force(tx, await tx.agents.every_link())
    for link in found:
        if link.files == "standing" and await _out_of_date(app, link):
            async with app.db.writing(link.space_id) as space_tx:
                await enqueue(space_tx, SYNC, SYNC_KEY, SYNC_TITLE)
        if link.learns_since is not None and time.time() - (link.learnt_at or link.learns_since) >= DAY:
            async with app.db.writing(link.space_id) as space_tx:
                task = await space_tx.tasks.keyed(LEARN_KEY)
                # One that failed, was stopped or waits for an answer is not started again until tomorrow.
                if not task or task.status == TaskStatus.DONE or time.time() - task.updated_at >= DAY:
                    await enqueue(space_tx, LEARN, LEARN_KEY, LEARN_TITLE)


@removes_copies
async def _remove(app: App, erased: Erased) -> list[Line]:
    async with app.db.reading(erased.space_id) as space_tx:
        reached = await links.with_lapsed(space_tx)
    if not reached:
        return []
    from skills.agents.hermes.retracting import forget  # Slow to load.

    return await forget(app, erased, reached)


def switched_on(link: Link) -> list[str]:
    """What is switched on for a link, in words."""
    files = {"none": "", "once": "has an export", "standing": "is kept up to date"}[link.files]
    said = [files] if files else []
    if link.recall:
        said.append("recalls through the plugin" + (", also at its terminal" if link.terminal else ""))
    if link.learns_since is not None:
        said.append("is learnt from daily")
    return said


async def trouble(app: App, link: Link) -> str:
    try:
        async with app.ports.hermes().open(Path(link.path)) as home:
            if link.files == "standing" and not links.owns(app, link, home.ledger()):
                return "It now holds someone else's memories."
            if link.recall and home.setting("memory", "provider") != NAME:
                return "Its memory provider is no longer the plugin."
    except Refusal as refusal:
        return str(refusal)
    return ""


@examines
async def examine_hermes(app: App, profile: Profile) -> list[Finding]:
    found = []
    async with app.db.read() as tx:
        for space in await tx.profiles.spaces(profile.id):
            space_tx = tx.space(space.id)
            found += [
                (space, each, await permission(space_tx)) for each in await links.of(space_tx) if switched_on(each)
            ]
    findings = []
    for space, link, granted in found:
        wrong = await trouble(app, link) if link.files == "standing" or link.recall else ""
        detail = (
            f"{link.path} {' and '.join(switched_on(link))}. It gets the active memories of space “{space.name}”, "
            f"{granted.wording}. {wrong}"
        )
        fix = f"Use {cmd('connect hermes')} or {cmd('hermes plugin')} again, or {cmd('disconnect hermes')}."
        findings.append(Finding("Hermes", not wrong, detail.strip(), fix if wrong else ""))
    return findings
