"""Distilling and indexing all that waits in a space, a batch to a step."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from skills.board.jobs import BOT, Job
from skills.distil import builtin
from skills.distil.candidate import Embedder, NoEmbedder, Reading
from skills.distil.evidence import check
from skills.distil.gate import DEFAULT_MODE, Gate
from skills.distil.keeper import Checked, Keeper, embed_missing, load_comparer
from skills.distil.model.reader import ModelReader, model_reader
from skills.distil.report import brief, tell_what_landed
from skills.distil.summaries import read_summary
from skills.review.cards import deal
from skills.review.changes import editing
from skills.text import count
from skills.vectors import pack
from store.conversations import Embedded
from store.records import Conversation, Form

BATCH = 50
STAGE = "Distilling"


@dataclass
class Batch:
    conversations: Sequence[Conversation]
    reading: Reading
    found: list[Checked] = field(default_factory=list)
    unfounded: int = 0


def checked(conversations: Sequence[Conversation], reading: Reading) -> Batch:
    """Put a reading's candidates through the evidence check."""
    batch = Batch(conversations, reading)
    homes = {message.id: each for each in conversations for message in each.messages}
    for candidate in reading.candidates:
        conversation = homes.get(candidate.message_id)
        if conversation and candidate.message_id <= conversation.distilled_through:
            continue  # It was read only as context for the messages that came later.
        if conversation and (located := check(candidate, conversation)):
            batch.found.append(Checked.at(candidate.memory, conversation, located.message, located.start, located.end))
            batch.found[-1].vector = candidate.vector
        else:
            batch.unfounded += 1
    return batch


def _read(
    conversations: Sequence[Conversation], embedder: Embedder | None, history_ends: float, reader: ModelReader | None
) -> Batch:
    chats = [each for each in conversations if each.form != Form.SUMMARY]
    reading = builtin.read(chats, embedder, history_ends=history_ends, now=time.time())
    for summary in (each for each in conversations if each.form == Form.SUMMARY):
        reading.candidates += read_summary(summary, embedder)
    unfounded = reader.revise(conversations, reading) if reader else 0
    batch = checked(conversations, reading)
    batch.unfounded += unfounded
    return batch


async def working_embedder(job: Job) -> Embedder | None:
    """None if it cannot be had, in which case the report says so."""
    embedder = job.app.port(Embedder)
    try:
        await asyncio.to_thread(embedder.embed, ["ready"])
    except NoEmbedder as error:
        job.state["no_embedder"] = str(error)
        return None
    job.state.pop("no_embedder", None)
    return embedder


async def store(job: Job, keeper: Keeper, batch: Batch) -> None:
    """One step: the batch's memories and vectors, and the mark that it is done."""
    async with job.step() as own:
        async with editing(job.app, own, BOT, deal=False) as editor:
            await keeper.keep(editor, batch.found)
        # A message that was changed meanwhile, by forgetting, must not get its old vectors back.
        now = await own.conversations.messages(batch.reading.sentences)
        then = {message.id: message.text for each in batch.conversations for message in each.messages}
        embedded = [
            Embedded(key, keeper.model, each.spans, pack(each.vectors))
            for key, each in batch.reading.sentences.items()
            if keeper.model and each.spans and key in now and now[key][1].text == then[key]
        ]
        await own.conversations.put_vectors(embedded)
        await own.conversations.mark_distilled(batch.conversations, batch.reading.needs_model)
        keeper.tally.update(no_evidence=batch.unfounded, needs_model=len(batch.reading.needs_model))
        keeper.tally.update(distilled=len(batch.conversations))
        job.state["tally"] = dict(keeper.tally)


async def distil_waiting(job: Job, *, most: int | None = None) -> None:
    """Leaves its counts in `job.state["tally"]`. With `most`, it stops after that many conversations in all."""
    reader = await model_reader(job, most, BATCH)
    async with job.app.db.reading(job.space_id) as own:
        waiting = await own.conversations.count_waiting()
        history_ends = await own.conversations.last_said() or time.time()
        mode = (await own.tx.profiles.preferences(job.profile.id)).get("mode", DEFAULT_MODE)
    if waiting:
        await job.progress(STAGE, None, "Loading the language model. The first time, it is downloaded.")
        embedder = await working_embedder(job)
        model = embedder.name if embedder else None
        comparer = await load_comparer(job.app, job.space_id, model)
        keeper = Keeper(comparer, Gate(mode, builtin.SURE, history_ends), model, job.task.id)
        keeper.tally.update(job.state.get("tally", {}))
        total = min(keeper.tally["distilled"] + waiting, most or 2**62)
        while (done := keeper.tally["distilled"]) < (most or 2**62):
            size = min(BATCH, most - done) if most else BATCH
            if reader:
                conversations = await reader.next_batch(size)
            else:
                async with job.app.db.reading(job.space_id) as own:
                    conversations = await own.conversations.waiting(size)
            if not conversations:
                break
            await job.progress(
                STAGE, done / total, f"{done:,} of {count(total, 'conversation')}. {brief(keeper.tally)}"
            )
            batch = await asyncio.to_thread(_read, conversations, embedder, history_ends, reader)
            await embed_missing(embedder, batch.found)
            await store(job, keeper, batch)
            await job.give_way()
    async with job.step() as own:
        await tell_what_landed(job, own)
        await deal(job.app, own)
    if reader:
        await reader.finish()
