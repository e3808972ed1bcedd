"""Distilling and indexing all that waits in a space, a batch to a step."""

import asyncio
import sys
import time
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from skills.core.jobs import BOT, Job
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.distil import builtin
from skills.distil.model.reader import ModelReader, model_reader
from skills.distil.report import brief, tell_what_landed
from skills.distil.summaries import read_summary
from skills.memory.candidate import Reading
from skills.memory.cards import deal
from skills.memory.changes import editing
from skills.memory.evidence import check
from skills.memory.gate import DEFAULT_MODE, Gate
from skills.memory.keeper import Checked, Keeper, embed_missing, load_comparer
from skills.text.strings import count
from skills.text.vectors import pack
from store.conversations import Embedded
from store.records import Conversation, Form

BATCH = 50
STEP = 4  # Conversations to a transaction while the bot serves people, whose presses wait behind it.
STAGE = "Distilling"
# One batch keeps every core busy. More would only compete with the event loop for the interpreter.
_READING = ThreadPoolExecutor(1, "distil")


@dataclass
class Batch:
    conversations: Sequence[Conversation]
    reading: Reading
    found: list[Checked] = field(default_factory=list)
    unfounded: int = 0

    def parts(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self.conversations), size):
            conversations = self.conversations[start : start + size]
            ids, said = {each.id for each in conversations}, {m.id for each in conversations for m in each.messages}
            sentences = {key: each for key, each in self.reading.sentences.items() if key in said}
            found = [each for each in self.found if each.memory.evidence[0].conversation_id in ids]
            reading = Reading(sentences=sentences, needs_model=self.reading.needs_model & ids)
            yield Batch(conversations, reading, found, 0 if start else self.unfounded)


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


def _read(conversations: Sequence[Conversation], embedder: Embedder | None, reader: ModelReader | None) -> Batch:
    chats = [each for each in conversations if each.form != Form.SUMMARY]
    reading = builtin.read(chats, embedder, now=time.time())
    for summary in (each for each in conversations if each.form == Form.SUMMARY):
        reading.candidates += read_summary(summary, embedder)
    unfounded = reader.revise(conversations, reading) if reader else 0
    batch = checked(conversations, reading)
    batch.unfounded += unfounded
    return batch


async def working_embedder(job: Job) -> Embedder | None:
    """The embedder, or None if it cannot be loaded, in which case the report says so."""
    embedder = job.app.ports.embedder()
    try:
        await asyncio.to_thread(embedder.embed, ["ready"])
    except NoEmbedder as error:
        job.state["no_embedder"] = str(error)
        return None
    job.state.pop("no_embedder", None)
    return embedder


async def store(job: Job, keeper: Keeper, batch: Batch) -> None:
    """Store a batch's memories and vectors, and mark it as distilled, in one step."""
    async with job.step(brief=not job.watcher) as space_tx:
        async with editing(job.app, space_tx, BOT, deal=False) as editor:
            await keeper.keep(editor, batch.found)
        # A message that was changed meanwhile, by forgetting, must not get its old vectors back.
        now = await space_tx.conversations.messages(batch.reading.sentences)
        then = {message.id: message.text for each in batch.conversations for message in each.messages}
        embedded = [
            Embedded(key, keeper.model, each.spans, pack(each.vectors))
            for key, each in batch.reading.sentences.items()
            if keeper.model and each.spans and key in now and now[key][1].text == then[key]
        ]
        await space_tx.conversations.put_vectors(embedded)
        await space_tx.conversations.mark_distilled(batch.conversations, batch.reading.needs_model)
        keeper.tally.update(no_evidence=batch.unfounded, needs_model=len(batch.reading.needs_model))
        keeper.tally.update(distilled=len(batch.conversations))
        job.state["tally"] = dict(keeper.tally)


async def _waiting(job: Job, size: int, but: Sequence[Conversation]) -> list[Conversation]:
    taken = {each.id for each in but}
    async with job.app.db.reading(job.space_id) as space_tx:
        queue = await space_tx.conversations.waiting(size + len(taken), brief=True)
        ids = [each.id for each in queue if each.id not in taken][:size]
        return sorted(await space_tx.conversations.get(ids), key=lambda each: ids.index(each.id))


async def _batches(
    job: Job, read: Callable[[Sequence[Conversation]], Batch], reader: ModelReader | None, room: int
) -> AsyncGenerator[Batch, None]:
    """Read the waiting conversations in batches.

    The next batch is read while the caller stores the last, to keep the cores busy. No model is asked ahead.
    """

    async def following(last: Sequence[Conversation]) -> asyncio.Future[Batch] | None:
        nonlocal room
        if not (size := min(BATCH, room)):
            return None
        conversations = await (reader.next_batch(size) if reader else _waiting(job, size, last))
        room -= len(conversations)
        return asyncio.wrap_future(_READING.submit(read, conversations)) if conversations else None

    ahead = None
    try:
        while ahead := ahead or await following(()):
            batch = await ahead
            ahead = None if reader else await following(batch.conversations)
            yield batch
    finally:
        if ahead and not ahead.cancel() and not ahead.cancelled():
            ahead.exception()  # Its batch is read again when the task resumes, and fails again then.


async def distil_waiting(job: Job, *, most: int | None = None) -> None:
    """Distil and index the conversations that wait.

    Leaves its counts in `job.state["tally"]`. With `most`, it stops after that many conversations in all.
    """
    room = most - job.state.get("tally", {}).get("distilled", 0) if most else sys.maxsize
    reader = await model_reader(job, most and room, BATCH) if room > 0 else None
    async with job.app.db.reading(job.space_id) as space_tx:
        waiting = await space_tx.conversations.count_waiting()
        history_ends = await space_tx.conversations.last_said() or time.time()
        mode = (await space_tx.tx.profiles.preferences(job.profile.id)).get("mode", DEFAULT_MODE)
    if waiting and room > 0:
        await job.progress(STAGE, None, "Loading the language model. The first time, it is downloaded.")
        embedder = await working_embedder(job)
        model = embedder.name if embedder else None
        if embedder and not reader and not await asyncio.to_thread(builtin.fits, embedder):
            job.state["other_embedder"] = model
        comparer = await load_comparer(job.app, job.space_id, model)
        keeper = Keeper(comparer, Gate(mode, builtin.SURE, history_ends), model, job.task.id)
        keeper.tally.update(job.state.get("tally", {}))
        total = keeper.tally["distilled"] + min(waiting, room)
        read = partial(_read, embedder=embedder, reader=reader)
        async with aclosing(_batches(job, read, reader, room)) as batches:
            async for batch in batches:
                await embed_missing(embedder, batch.found)
                for part in batch.parts(BATCH if job.watcher else STEP):
                    await store(job, keeper, part)
                done = keeper.tally["distilled"]
                counts = f"{done:,} of {count(total, 'conversation')}. {brief(keeper.tally)}"
                await job.progress(STAGE, done / total, counts)
                await job.give_way()
    async with job.step() as space_tx:
        await tell_what_landed(job, space_tx)
        await deal(job.app, space_tx)
    if reader:
        await reader.finish()
