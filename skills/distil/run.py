"""Distilling and indexing all that waits in a space, a batch to a step."""

import asyncio
import sys
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace
from functools import partial

from skills.core.jobs import BOT, Job
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.distil.batches import Batch, embed_batch, read_batch
from skills.distil.builtin.confidence import SURE, SURER
from skills.distil.describing import Describer
from skills.distil.model.reader import ModelReader, model_reader
from skills.distil.report import brief, tell_what_landed
from skills.memory import languages
from skills.memory.cards import deal
from skills.memory.changes import editing
from skills.memory.gate import DEFAULT_MODE, Gate
from skills.memory.keeper import Keeper, embed_missing, load_comparer
from skills.text.strings import count
from store.records import Conversation

BATCH = 50
STEP = 4  # Conversations to a transaction while the bot serves people, whose presses wait behind it.
STAGE = "Distilling"
# One batch of each keeps every core busy. More would only compete with the event loop for the interpreter.
_READING = ThreadPoolExecutor(1, "distil")
_EMBEDDING = ThreadPoolExecutor(1, "embed")


async def working_embedder(job: Job) -> Embedder | None:
    """The embedder, or None if it cannot be loaded, in which case the report says so."""
    embedder = await languages.embedder_of(job.app, job.space_id)
    try:
        await asyncio.to_thread(embedder.embed, ["ready"])
    except NoEmbedder as error:
        job.state["no_embedder"] = str(error)
        return None
    job.state.pop("no_embedder", None)
    return embedder


async def _describer(job: Job) -> Describer:
    """Fetches the multilingual model if the history needs it, and then queues what went unread without it."""
    networks = job.app.ports.networks()
    multilingual = await languages.needs_multilingual(job.app, job.space_id)
    job.state.pop("no_multilingual", None)
    if multilingual:
        await job.progress(STAGE, None, "Loading the multilingual model. The first time, 480 MB are downloaded.")
        try:
            await asyncio.to_thread(networks.multilingual.spell, "ready")
        except NoEmbedder as error:
            job.state["no_multilingual"], multilingual = str(error), False
    if multilingual:
        async with job.step() as space_tx:
            await space_tx.notes.put(languages.NOTE, True)
            await space_tx.model_cache.read_again(only_foreign=True)
    return replace(await Describer.of(job.app, job.profile.id, job.space_id), multilingual=multilingual)


async def store(job: Job, keeper: Keeper, batch: Batch) -> None:
    """Store a batch's memories and vectors, and mark it as distilled, in one step."""
    async with job.step() as space_tx:
        async with editing(job.app, space_tx, BOT, deal=False) as editor:
            await keeper.keep(editor, batch.found)
        # A message that was changed meanwhile, by forgetting, must not get its old vectors back.
        now = await space_tx.conversations.messages(each.message_id for each in batch.embedded)
        then = {message.id: message.text for each in batch.conversations for message in each.messages}
        intact = {key for key, (_, message) in now.items() if message.text == then[key]}
        await space_tx.conversations.put_vectors([each for each in batch.embedded if each.message_id in intact])
        await space_tx.conversations.mark_distilled(batch.conversations, batch.needs_model)
        keeper.tally.update(no_evidence=batch.unfounded, needs_model=len(batch.needs_model))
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

    The next is read while the caller embeds and stores the last, so that one has work for the cores whenever the other
    is between networks. No model is asked ahead.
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
    describer = await _describer(job)
    reader = await model_reader(job, most and room, BATCH) if room > 0 else None
    async with job.app.db.reading(job.space_id) as space_tx:
        waiting = await space_tx.conversations.count_waiting()
        history_ends = await space_tx.conversations.last_said() or time.time()
        mode = (await space_tx.tx.profiles.preferences(job.profile.id)).get("mode", DEFAULT_MODE)
    if waiting and room > 0:
        await job.progress(STAGE, None, "Loading the language model. The first time, it is downloaded.")
        embedder = await working_embedder(job)
        model = embedder.name if embedder else None
        comparer = await load_comparer(job.app, job.space_id, model)
        keeper = Keeper(comparer, Gate(mode, SURER if reader else SURE, history_ends), model, job.task.id)
        keeper.tally.update(job.state.get("tally", {}))
        total = keeper.tally["distilled"] + min(waiting, room)
        read = partial(read_batch, describer=describer, reader=reader)
        async with aclosing(_batches(job, read, reader, room)) as batches:
            async for batch in batches:
                if embedder:
                    batch.embedded = await asyncio.wrap_future(_EMBEDDING.submit(embed_batch, batch, embedder))
                await embed_missing(embedder, batch.found)
                await keeper.prepare(batch.found)
                for part in batch.parts(BATCH if job.watcher else STEP):
                    await store(job, keeper, part)
                async with job.step() as space_tx:
                    await deal(job.app, space_tx, early=True)
                done = keeper.tally["distilled"]
                counts = f"{done:,} of {count(total, 'conversation')}. {brief(keeper.tally)}"
                await job.progress(STAGE, done / total, counts)
                await job.give_way()
    async with job.step() as space_tx:
        await tell_what_landed(job, space_tx)
        await deal(job.app, space_tx, settled=True)
    if reader:
        await reader.finish()
