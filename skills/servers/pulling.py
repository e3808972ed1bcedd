"""Taking in what a server holds. Like any vendor's summary of someone, all of it waits for review."""

import asyncio
from collections import Counter

from skills.core.errors import Blocked
from skills.core.jobs import Consent, Job
from skills.core.ports.memory_servers import Entry
from skills.core.replies import Reply
from skills.distil import report
from skills.memory.intake import Intake
from skills.servers.connections import reach, source_key
from skills.servers.pushing import text_digest
from skills.text.strings import checksum, clean, count
from store.records import Author, Conversation, Form, Message
from store.servers import Server

LONGEST_ENTRY = 20_000
MOST_ENTRIES = 100_000
_OUTCOMES = {
    "new": "new",
    "unchanged": "pulled before",
    "ours": "pushed by me",
    "kept_out": "empty, forgotten or under a never rule",
    "too_long": "too long to be a memory",
}


def _message(entry: Entry) -> Message:
    """An entry as a message keyed by its words, so that an edited one comes again and a moved one does not."""
    text = clean(entry.text).strip()
    return Message(checksum(text)[:20], Author.ASSISTANT, text, entry.said_at)


class PullPayload(Consent):
    server: int


async def _store(job: Job, server: Server) -> None:
    app, tally = job.app, Counter[str]()
    async with app.db.reading(job.space_id) as space_tx:
        pushed, intake = await space_tx.servers.pushes(server.id), await Intake.of(app, space_tx)
    ids, digests = {each.remote_id for each in pushed}, {each.digest for each in pushed}
    async with await reach(app, server) as remote:
        async for page in remote.pages():
            tally.update(found=len(page.entries), capped=page.capped)
            if tally["found"] > MOST_ENTRIES:
                raise Blocked("too_many", f"{server.name} lists over {MOST_ENTRIES:,} entries. Check its namespace.")
            theirs = [
                e for e in page.entries if not (e.ours or e.id in ids or text_digest(app, clean(e.text)) in digests)
            ]
            messages = [_message(each) for each in theirs if len(each.text) <= LONGEST_ENTRY]
            summary = Conversation(server.kind, source_key(server), f"Memories in {server.name}", list(messages))
            summary.form = Form.SUMMARY
            admitted = await asyncio.to_thread(intake.admit, summary)
            async with job.step() as space_tx:
                (new,) = await space_tx.conversations.add([summary], job.task.id) if admitted else [0]
            kept = len(summary.messages) if admitted else 0
            tally.update(ours=len(page.entries) - len(theirs), too_long=len(theirs) - len(messages))
            tally.update(new=new, unchanged=kept - new, kept_out=len(messages) - kept)
            await job.progress("Pulling", None, count(tally["found"], "entry"))
    async with job.step():
        job.state["pulled"] = dict(tally)


async def pull(job: Job) -> Reply:
    from skills.distil.run import distil_waiting  # It loads NumPy.

    async with job.app.db.reading(job.space_id) as space_tx:
        server = await space_tx.servers.get(PullPayload.of(job.task).server)
    if not server:
        return Reply("That server is no longer connected to this space.")
    if "pulled" not in job.state:
        await _store(job, server)
    tally = Counter[str](job.state["pulled"])
    if not tally["found"]:
        async with job.step():
            job.state.clear()
        raise Blocked(
            "nothing",
            f"{server.name} holds nothing in this namespace. If an agent filled another, the operator can add the "
            "server again with --namespace.",
        )
    await distil_waiting(job)
    parts = ", ".join(f"{tally[name]:,} {words}" for name, words in _OUTCOMES.items() if tally[name])
    facts = [("Entries", f"{tally['found']:,} found: {parts}"), ("Memories", report.summary(job.state))]
    if tally["capped"]:
        facts.append(("Warning", f"{server.kind} lists no more than this, and has no paging. It may hold others."))
    entries = {name: tally[name] for name in ("found", *_OUTCOMES)}
    data = {"entries": entries, "capped": bool(tally["capped"]), "memories": report.counts(job.state)}
    return report.reply(job, "Pull done" + (", but not to the end" if tally["capped"] else ""), facts, data)
