"""The import task: read and store, then distil, then report."""

import asyncio
import shutil
from collections import Counter
from contextlib import aclosing
from functools import partial
from pathlib import Path

from skills.core.errors import Blocked, Refusal
from skills.core.hooks import IMPORT_FOLLOWERS, RESTORERS
from skills.core.jobs import Job
from skills.core.ports.exports import Outcome, WhichAccount
from skills.core.replies import Reply
from skills.ingest import background, questions, report, uploads
from skills.ingest.batches import Batch, Order, batches, is_chat
from skills.ingest.payload import ImportAnswers, ImportPayload
from skills.memory.intake import Intake
from skills.share.claiming import offer_claims
from skills.text.strings import count
from store.database import SpaceTransaction

SMALL_BYTES = 100_000  # Read sooner than a process starts.
# While the bot serves people, their presses wait behind each batch's transaction.
BATCH_CHARACTERS = 150_000
TERMINAL_BATCH_CHARACTERS = 1_500_000
MOST_REMARKS = 10


async def run_import(job: Job) -> Reply:
    payload = ImportPayload.of(job.task)
    folder = uploads.folder_of(job.app, job.profile, job.space_id, job.task.key or str(job.task.id))
    if not job.state.get("stored") or _lacks_journal(job, folder):
        await _read(job, folder)
    _delete_uploads(job)
    if not (payload.no_distil or payload.dry_run):
        await _distil(job)
    return await _finish(job, folder)


def _lacks_journal(job: Job, folder: Path) -> bool:
    """Whether a report is wanted and its lines are gone, so that the files must be read again."""
    return bool(ImportPayload.of(job.task).report) and not (folder / "journal").exists()


async def _finish(job: Job, folder: Path) -> Reply:
    summary = report.reply(job)
    if target := ImportPayload.of(job.task).report:
        await asyncio.to_thread(report.write, Path(target), summary, folder / "journal")
    shutil.rmtree(folder, ignore_errors=True)
    for follower in IMPORT_FOLLOWERS:
        await follower(job)
    return summary


def _delete_uploads(job: Job) -> None:
    payload = ImportPayload.of(job.task)
    for file in payload.uploads:
        if job.app.options.keep_originals and not payload.dry_run:
            uploads.keep_original(job.app, job.profile, job.task.id, Path(file.path), file.name)
        Path(file.path).unlink(missing_ok=True)


async def _read(job: Job, folder: Path) -> None:
    if not all(Path(each.path).exists() for each in ImportPayload.of(job.task).uploads):
        raise uploads.gone()
    try:
        await _store(job, folder)
    except WhichAccount as which:
        # At the terminal, --yes would pick the first account.
        raise (questions.whose_account(job, which.choices) if job.place else which) from None
    except Blocked:
        raise
    except Refusal:
        _delete_uploads(job)
        shutil.rmtree(folder, ignore_errors=True)
        raise
    tally = Counter[str](job.state["intake"])
    something = (Outcome.IMPORTED, Outcome.UNCHANGED, "instructions", "summary", "note")
    if job.state.get("restored") or any(tally[each] for each in something):
        async with job.step():
            job.state["stored"] = True
        return
    _delete_uploads(job)
    await _finish(job, folder)
    async with job.step():
        job.state.clear()  # With other rules, the same file may give something.
    raise Blocked("nothing", report.why_nothing(tally))


async def _store(job: Job, folder: Path) -> None:
    payload = ImportPayload.of(job.task)
    paths = [(Path(each.path), each.name) for each in payload.files]
    # Going on by position is only right for the very same files. The bot's own copies are named by their content.
    theirs = [Path(each.path) for each in payload.files if not each.ours]
    seen = [await asyncio.to_thread(uploads.signature, path) for path in theirs]
    async with job.app.db.reading(job.space_id) as space_tx:
        intake = await Intake.of(job.app, space_tx)
        if job.state.get("seen") != seen or _lacks_journal(job, folder):
            job.state |= {"seen": seen, "position": 0, "intake": {}, "journal": 0, "told": 0}
        job.state.setdefault("first", not await space_tx.conversations.count())
    chosen = payload.model_dump(include={"account", "after", "before", "limit"})
    characters = TERMINAL_BATCH_CHARACTERS if job.watcher else BATCH_CHARACTERS
    order = Order(
        job.app.ports.exports().read_all, paths, folder, intake, characters, skip=job.state["position"], **chosen
    )
    small = all(path.is_file() for path, _ in paths) and sum(path.stat().st_size for path, _ in paths) < SMALL_BYTES
    saved = []
    await job.progress("Reading")
    work = partial(batches, order)
    async with aclosing(
        background.in_thread(work) if small else background.in_process(work, stand_back=not job.watcher)
    ) as ready:
        async for batch in ready:
            if _asks(job, "never") and not intake.never and any(map(is_chat, batch.conversations)):
                raise questions.what_to_keep_out(job)
            saved += batch.saved
            async with job.step() as space_tx:
                tally = await _keep(job, space_tx, batch, folder)
            await job.progress("Reading", batch.done, count(sum(tally[each] for each in Outcome), "conversation"))
    if saved and not payload.dry_run:
        for restorer in RESTORERS:
            await restorer(job, saved)


async def _keep(job: Job, space_tx: SpaceTransaction, batch: Batch, folder: Path) -> Counter[str]:
    payload = ImportPayload.of(job.task)
    if payload.dry_run:
        gained = await space_tx.imports.would_gain(batch.conversations)
    else:
        gained = await space_tx.conversations.add(batch.conversations, job.task.id)
        await offer_claims(job, space_tx, batch.conversations)
    tally, news = Counter[str](job.state["intake"]) + batch.tally, iter(gained)
    counted = []
    for line in batch.lines:
        if line.conversation:
            new = next(news)
            line.outcome = Outcome.IMPORTED if new else Outcome.UNCHANGED
            if not is_chat(line.conversation):
                form = line.conversation.form.value
                tally.update({form: len(line.conversation.messages), f"new_{form}": new})
                continue
        tally[line.outcome] += 1
        counted.append(line)
    if payload.report:
        job.state["journal"] = report.note(folder / "journal", job.state["journal"], counted)
    failures = [f"{line.key}: {line.reason}" for line in counted if line.outcome == Outcome.FAILED]
    # Advice is never crowded out, but a ruined file must not send a message for each conversation.
    failures = list(dict.fromkeys(failures))[: max(0, MOST_REMARKS - job.state["told"])]
    if notes := [*list(dict.fromkeys(batch.remarks))[:MOST_REMARKS], *failures]:
        await job.tell(space_tx, Reply("\n".join(notes)))
    job.state |= {"position": batch.position, "intake": dict(tally), "told": job.state["told"] + len(failures)}
    return tally


def _asks(job: Job, question: str) -> bool:
    """Whether to ask this question. Only a first import in chat asks, and each thing once."""
    payload = ImportPayload.of(job.task)
    hurried = payload.yes or payload.no_distil or payload.dry_run or payload.example
    return bool(job.place and job.state.get("first") and not hurried and not ImportAnswers.of(job.task).cover(question))


async def _distil(job: Job) -> None:
    from skills.distil.run import distil_waiting  # It loads NumPy.

    if _asks(job, "trial") and job.state["intake"].get(Outcome.IMPORTED, 0) > questions.TRIAL:
        await distil_waiting(job, most=questions.TRIAL)
        async with job.app.db.reading(job.space_id) as space_tx:
            if waiting := await space_tx.conversations.count_waiting():
                raise questions.after_trial(job, waiting)
    await distil_waiting(job)
