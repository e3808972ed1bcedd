"""Distilling a person's new conversations with Hermes, so that memory does not stop on the day of the import."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from skills.agents.hermes import links
from skills.agents.hermes.speakers import Speaker
from skills.core.context import LOCAL
from skills.core.disk import UPLOADS
from skills.core.jobs import Job
from skills.core.replies import Reply
from skills.distil import report
from skills.ingest import background
from skills.ingest.batches import Order, batches
from skills.memory.intake import Intake
from skills.text.strings import count
from store.agents import Link
from store.database import Transaction

BATCH_CHARACTERS = 250_000
OVERLAP = 3600.0  # Hermes saves a turn when it ends, under the time at which it began.


async def own_sessions(tx: Transaction, link: Link) -> Callable[[Mapping[str, Any]], bool]:
    """The test of whether a session is the link's owner, alone with Hermes."""
    aliases = set(await tx.profiles.aliases(link.profile_id))
    # A home's terminal is theirs if the home is, and they are someone who uses this machine's terminal.
    terminal = link.terminal or (link.files == "standing" and any(each.startswith(f"{LOCAL}:") for each in aliases))

    def is_own(session: Mapping[str, Any]) -> bool:
        speaker = Speaker.of_session(session)
        return speaker.peer in aliases or (terminal and speaker.at_terminal)

    return is_own


async def _store(job: Job, link: Link, since: float) -> None:
    async with job.app.db.reading(job.space_id) as space_tx:
        is_own, intake = await own_sessions(space_tx.tx, link), await Intake.of(job.app, space_tx)
    began, after = time.time(), max(since, (link.learnt_at or 0) - OVERLAP)
    # The copy's secrets are not blanked yet, so it lies with the uploads, which are swept and never backed up.
    with tempfile.TemporaryDirectory(dir=job.app.folder(job.profile, UPLOADS)) as scratch:
        copy = Path(scratch, "state.db")
        async with job.app.ports.hermes().open(Path(link.path)) as home:
            found = await asyncio.to_thread(home.copy_sessions, copy, is_own, since, after)
        order = Order(job.app.ports.exports().read_all, [(copy, copy.name)], Path(scratch), intake, BATCH_CHARACTERS)
        if found:
            async with aclosing(background.in_thread(partial(batches, order))) as ready:
                async for batch in ready:
                    async with job.step() as space_tx:
                        gained = await space_tx.conversations.add(batch.conversations, job.task.id)
                        job.state["new"] = job.state.get("new", 0) + sum(map(bool, gained))
    async with job.step() as space_tx:
        await space_tx.hermes_links.update(link.id, learnt_at=began)


async def learn(job: Job) -> Reply:
    async with job.app.db.reading(job.space_id) as space_tx:
        found = await links.of(space_tx)
    for link in found:
        if link.learns_since is not None:
            await _store(job, link, link.learns_since)
    if not (new := job.state.get("new", 0)):
        return Reply("You have no new conversation with Hermes.", private=False, data={"conversations": 0})
    from skills.distil.run import distil_waiting  # It loads NumPy.

    await distil_waiting(job)
    facts = (("Read", count(new, "conversation")), ("Memories", report.summary(job.state)))
    return report.reply(job, "Learnt from Hermes", facts, {"conversations": new, "memories": report.counts(job.state)})
