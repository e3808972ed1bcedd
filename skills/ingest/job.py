"""The import task: read and store, then distil, then report."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from skills.board.jobs import Job
from skills.distil import report as distilled
from skills.errors import Blocked
from skills.ingest.intake import prepare
from skills.ingest.ports import ExportReader
from skills.replies import Reply
from skills.sources import Entry, Found, Outcome, Progress, Remark, Skipped
from skills.text import count
from store.conversations import CHATS

BATCH = 100
MOST_REMARKS = 10


async def run_import(job: Job) -> Reply:
    tally = Counter[str](job.state.get("intake", {}))
    if not job.state.get("stored"):
        await _store(job, tally)
    if not job.payload["no_distil"]:
        from skills.distil.run import distil_waiting

        await distil_waiting(job)
    outcomes = {outcome.value: tally[outcome] for outcome in Outcome}
    found = sum(outcomes.values())
    parts = ", ".join(f"{number:,} {name.replace('_', ' ')}" for name, number in outcomes.items())
    facts = [("Conversations", f"{found:,} found: {parts}"), ("Memories", distilled.summary(job.state))]
    facts += [("Secrets blanked", f"{tally['secrets']:,}")] if tally["secrets"] else []
    data = {"conversations": {"found": found} | outcomes, "memories": distilled.counts(job.state)}
    return Reply("\n".join(distilled.advice(job.state)), "Import done", facts=tuple(facts), private=False, data=data)


def _entries(job: Job) -> Iterator[Entry]:
    read = job.app.port(ExportReader)
    for file in job.payload["files"]:
        yield from read(Path(file["path"]), name=file["name"], scratch=job.app.folder(job.profile, "uploads"))


def _next(entries: Iterator[Entry]) -> tuple[list[Entry], int]:
    batch = list(islice(entries, BATCH))
    return batch, sum(prepare(entry.conversation) for entry in batch if isinstance(entry, Found))


async def _store(job: Job, tally: Counter[str]) -> None:
    entries, done = islice(_entries(job), tally["entries"], None), 0.0
    while True:
        await job.progress("Reading", done, count(sum(tally[each] for each in Outcome), "conversation"))
        batch, blanked = await asyncio.to_thread(_next, entries)
        if not batch:
            break
        conversations = [entry.conversation for entry in batch if isinstance(entry, Found)]
        done = max([done, *(entry.done for entry in batch if isinstance(entry, Progress))])
        async with job.step() as own:
            gained = await own.conversations.add(conversations, job.task.id)
            for each, new in zip(conversations, gained, strict=True):
                tally["other" if each.form not in CHATS else Outcome.IMPORTED if new else Outcome.UNCHANGED] += 1
            tally.update(entry.outcome for entry in batch if isinstance(entry, Skipped))
            tally.update(entries=len(batch), secrets=blanked)
            job.state["intake"] = dict(tally)
            notes = [e.text for e in batch if isinstance(e, Remark)]
            notes += [f"{e.key}: {e.reason}" for e in batch if isinstance(e, Skipped) and e.outcome == Outcome.FAILED]
            if notes:
                await job.tell(own, Reply("\n".join(notes[:MOST_REMARKS])))
    if not (tally[Outcome.IMPORTED] or tally[Outcome.UNCHANGED] or tally["other"]):
        why = ", ".join(f"{tally[each]:,} {each.replace('_', ' ')}" for each in Outcome if tally[each])
        raise Blocked("nothing", f"Nothing was imported ({why}). Check that this is the export that you meant.")
    async with job.step():
        job.state["stored"] = True
    for file in job.payload["files"]:
        if file["ours"] and not job.app.options.keep_originals:
            Path(file["path"]).unlink(missing_ok=True)
