"""Distilling a person's new conversations with Hermes, so that memory does not stop on the day of the import."""

import asyncio
import tempfile
import time
from collections.abc import Mapping
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

from skills.agents.hermes import links
from skills.agents.hermes.ports import Hermes
from skills.agents.hermes.speakers import Speaker
from skills.board.jobs import Job
from skills.context import LOCAL
from skills.distil import report
from skills.folders import UPLOADS
from skills.ingest import apart
from skills.ingest.batches import Order, batches
from skills.ingest.intake import Intake
from skills.ingest.ports import Exports
from skills.replies import Reply
from skills.text import count
from store.agents import Link

BATCH_CHARACTERS = 250_000
OVERLAP = 3600.0  # Hermes saves a turn when it ends, under the time at which it began.


async def _store(job: Job, link: Link, since: float) -> None:
    async with job.app.db.reading(job.space_id) as own:
        aliases = set(await own.tx.profiles.aliases(job.profile.id))
        intake = await Intake.of(job.app, own)
    # A home's terminal is theirs if the home is, and they are someone who uses this machine's terminal.
    terminal = link.terminal or (link.files == "standing" and any(each.startswith(f"{LOCAL}:") for each in aliases))

    def is_own(session: Mapping[str, Any]) -> bool:
        speaker = Speaker.of_session(session)
        return speaker.peer in aliases or (terminal and speaker.at_terminal)

    began, after = time.time(), max(since, (link.learnt_at or 0) - OVERLAP)
    # The copy's secrets are not blanked yet, so it lies with the uploads, which are swept and never backed up.
    with tempfile.TemporaryDirectory(dir=job.app.folder(job.profile, UPLOADS)) as scratch:
        copy = Path(scratch, "state.db")
        async with job.app.port(Hermes).open(Path(link.path)) as home:
            found = await asyncio.to_thread(home.copy_sessions, copy, is_own, since, after)
        order = Order(job.app.port(Exports).read_all, [(copy, copy.name)], Path(scratch), intake, BATCH_CHARACTERS)
        if found:
            async with aclosing(apart.in_thread(partial(batches, order))) as ready:
                async for batch in ready:
                    async with job.step() as own:
                        gained = await own.conversations.add(batch.conversations, job.task.id)
                        job.state["new"] = job.state.get("new", 0) + sum(map(bool, gained))
    async with job.step() as own:
        await links.repository(own).update(link.id, learnt_at=began)


async def learn(job: Job) -> Reply:
    async with job.app.db.reading(job.space_id) as own:
        found = await links.of(own)
    for link in found:
        if link.learns_since is not None:
            await _store(job, link, link.learns_since)
    if not (new := job.state.get("new", 0)):
        return Reply("You have no new conversation with Hermes.", private=False, data={"conversations": 0})
    from skills.distil.run import distil_waiting

    await distil_waiting(job)
    facts = (("Read", count(new, "conversation")), ("Memories", report.summary(job.state)))
    return report.reply(job, "Learnt from Hermes", facts, {"conversations": new, "memories": report.counts(job.state)})
