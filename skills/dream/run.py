"""The dream itself: read, propose, record. It changes no memory, and what it adds waits for review."""

import asyncio

from skills.core.errors import Blocked, Refusal, Unavailable
from skills.core.jobs import BOT, Job
from skills.core.ports.embedder import NoEmbedder
from skills.core.replies import Reply, cmd
from skills.distil.model import estimate
from skills.distil.model.metered import Model, model_for
from skills.dream import pages, rewording
from skills.dream.inputs import Snapshot
from skills.dream.lines import DROPPING, MOST_DROPPED, PARTS, drops, holds, memories_of, too_much
from skills.dream.patterns import finding, heads
from skills.dream.proposing import propose
from skills.dream.schedule import ASKED, CONSENT, UNTOLD, DreamPayload
from skills.memory.changes import editing
from skills.text.strings import count
from store.database import SpaceTransaction
from store.dreams import Proposal


async def dream(job: Job) -> Reply:
    unasked = DreamPayload.of(job.task).scheduled
    await job.progress("Dreaming")
    async with job.app.db.reading(job.space_id) as space_tx:
        snapshot = await Snapshot.of(job.app, space_tx)
    if not job.state.get("proposed") and (refusal := await _propose(job, snapshot)):
        # Blocking would send a message, and one that nobody asked for waits for its week.
        if unasked:
            return Reply(refusal, "Dream refused")
        raise Blocked("too_much", refusal)
    unseen = "" if "patterns" in job.state else await _find_patterns(job, snapshot)
    facts, trouble = [], ""
    if model := await _allowed_model(job):
        try:
            await _reword(job, snapshot, model)
        except (Refusal, Unavailable) as error:
            if not unasked:
                raise
            trouble = f" The model did not answer: {error}"
        facts += [estimate.used(model)] if model.used else []
    async with job.step() as space_tx:
        lines = await space_tx.proposals.all("open")
        found = await space_tx.memories.some(job.state.get("patterns", ()))
        read = f"I read {count(len(snapshot.active), 'active memory')} and propose"
        rest = f" {pages.noticed(found)}".rstrip() + unseen + trouble
        text = f"{read} {pages.counted(lines) or 'no change'}.{rest}"
        await space_tx.tasks.comment(job.task.id, BOT, f"{read} {pages.counted(lines, zeros=True)}.{rest}")
        news = "diff" if lines or found else "trouble" if trouble else None
        await space_tx.notes.put(UNTOLD, news if unasked else None)
        if not unasked:
            await _show(job, space_tx, lines)
            if found:
                await job.tell(space_tx, pages.patterns(found), [each.id for each in found])
    advice = f" Nothing changes until you say so. {cmd('tidy show')} has the lines." if lines else ""
    data = {"dream": job.task.id, "read": len(snapshot.active), "proposed": pages.counts(lines)}
    data["patterns"] = [each.id for each in found]
    return Reply(
        text + advice, "Dream done", facts=tuple(facts), buttons=pages.part_buttons(lines), private=False, data=data
    )


async def _find_patterns(job: Job, snapshot: Snapshot) -> str:
    """Store what the history shows, to wait for review. Returns why it could not look, if so."""
    if snapshot.embedder not in heads.WEIGHTS:
        return " I did not look for patterns, which needs the default English embedding model."
    try:
        proposed = await finding.look(job.app, job.profile.id, job.space_id, snapshot)
    except NoEmbedder:
        return " I did not look for patterns, because the embedding model could not be loaded."
    # No cards are dealt, as a dream that nobody asked for must not send messages.
    async with job.step() as space_tx, editing(job.app, space_tx, BOT, deal=False) as editor:
        job.state["patterns"] = await finding.keep(editor, proposed, job.task.id)
    return ""


async def _propose(job: Job, snapshot: Snapshot) -> str | None:
    """Store the diff, or say why it is refused."""
    payload = DreamPayload.of(job.task)
    lines = await asyncio.to_thread(propose, snapshot, job.app.ports.networks().english)
    if payload.part:
        surplus = [each for each in lines if each.action in DROPPING][int(len(snapshot.active) * MOST_DROPPED) :]
        lines = [each for each in lines if each not in surplus]
    refusal = too_much(drops(lines), len(snapshot.active))
    async with job.step() as space_tx:
        # A model's wording is paid for once, so one that still waits is carried over.
        carried = [
            each
            for each in await space_tx.proposals.all("open")
            if each.action == "shorten" and holds(snapshot.key, each, await memories_of(space_tx, each))
        ]
        await space_tx.proposals.drop_undecided()
        if refusal:
            await space_tx.tasks.comment(job.task.id, BOT, f"Refused a diff of {pages.counted(lines)}.")
            await space_tx.notes.put(UNTOLD, "refused" if payload.scheduled else None)
        else:
            await _add(job, space_tx, lines)
            await _add(job, space_tx, carried)
            job.state["proposed"] = True
    return refusal


async def _add(job: Job, space_tx: SpaceTransaction, lines: list[Proposal]) -> None:
    # A memory may have gone since it was read.
    named = [each for line in lines for each in (line.memory_id, line.other_id) if each]
    there = {None, *(each.id for each in await space_tx.memories.some(named))}
    taken = {key for each in await space_tx.proposals.all("open") for key in (each.memory_id, each.other_id)}
    for line in lines:
        if {line.memory_id, line.other_id} <= there and line.memory_id not in taken:
            line.dream = job.task.id
            await space_tx.proposals.add(line)


async def _allowed_model(job: Job) -> Model | None:
    """The profile's model, if its owner has agreed to send to it, this once or for good."""
    payload = DreamPayload.of(job.task)
    if not payload.model or not (model := await model_for(job.app, job.profile, "consolidate")):
        return None
    async with job.app.db.read() as tx:
        standing = (await tx.profiles.preferences(job.profile.id)).get(CONSENT)
    return model if rewording.consent(job.app.db.key, model.endpoint) in (standing, payload.consent) else None


async def _reword(job: Job, snapshot: Snapshot, model: Model) -> None:
    async with job.app.db.reading(job.space_id) as space_tx:
        asked: list[str] = await space_tx.notes.get(ASKED) or []
        taken = {key for each in await space_tx.proposals.all("open") for key in (each.memory_id, each.other_id)}
    agreed = DreamPayload.of(job.task).memories
    wordy = [
        each for each in rewording.wordy(snapshot, asked) if each.id not in taken and (not agreed or each.id in agreed)
    ]
    for sent in rewording.batches(wordy, model.endpoint):
        await job.progress("Asking the model for shorter wordings")
        notes = await rewording.REWRITER.ask(model, sent)
        async with job.step() as space_tx:
            await _add(job, space_tx, rewording.lines_of(snapshot, sent, notes))
            asked += [rewording.wording_digest(snapshot.key, each) for each in sent]
            await space_tx.notes.put(ASKED, asked)


async def _show(job: Job, space_tx: SpaceTransaction, lines: list[Proposal]) -> None:
    for part, actions in PARTS.items():
        if inside := [each for each in lines if each.action in actions]:
            page = await pages.page(space_tx, job.app.db.key, part, job.place)
            # What may not be kept in this chat is shown only at the press of the report's button.
            if not page.ephemeral:
                await job.tell(
                    space_tx, page, {key for each in inside for key in (each.memory_id, each.other_id) if key}
                )
