"""Embedding what lacks a vector: after an edit or a merge, a change of model, or a time without one."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from skills.core.app import App
from skills.core.errors import Blocked
from skills.core.jobs import Job, enqueue
from skills.core.ports.embedder import NoEmbedder
from skills.core.replies import Reply
from skills.memory.embedding import embedded
from skills.memory.languages import embedder_of
from skills.recall.cues import make_cues
from skills.text.strings import count
from store.conversations import Embedded
from store.database import SpaceTransaction
from store.records import Message

KIND, TITLE = "reindex", "Index for search"
BATCH = 200


async def _next(app: App, space_id: int, after: int = 0) -> list[tuple[Message, Embedded]]:
    embedder = await embedder_of(app, space_id)
    async with app.db.reading(space_id) as space_tx:
        ids = await space_tx.finder.unembedded(embedder.name, BATCH, after)
        messages = [message for _, message in (await space_tx.conversations.messages(ids)).values()]
    return list(zip(messages, await asyncio.to_thread(embedded, embedder, messages), strict=True)) if ids else []


async def _keep(space_tx: SpaceTransaction, batch: Sequence[tuple[Message, Embedded]]) -> None:
    # A message that was changed meanwhile, by forgetting, must not get a vector of its old words.
    now = {key: each.text for key, (_, each) in (await space_tx.conversations.messages(m.id for m, _ in batch)).items()}
    await space_tx.conversations.put_vectors(
        [vectors for message, vectors in batch if now.get(message.id) == message.text]
    )


async def top_up(app: App, space_id: int) -> bool:
    """Embed one batch of messages. Returns whether more may be left, which is never so without an embedder."""
    with suppress(NoEmbedder):
        if batch := await _next(app, space_id):
            async with app.db.writing(space_id) as space_tx:
                await _keep(space_tx, batch)
        return len(batch) == BATCH
    return False


async def look_after(app: App) -> None:
    """Embed what lacks a vector: a little on the spot, and a lot as a task on its owner's board."""
    async with app.db.read() as tx:
        spaces, household = await tx.profiles.all_spaces(), await tx.profiles.household()
        embedders = {each.id: await embedder_of(app, tx.space(each.id)) for each in spaces}
        common = await embedder_of(app, tx.space(household.id))
    if common in embedders.values():  # Otherwise a model would be loaded for cues that nobody reads.
        with suppress(NoEmbedder):
            await make_cues(app, household.id, BATCH)
    for space in spaces:
        with suppress(NoEmbedder):
            if await make_cues(app, space.id, BATCH, pending=True) == BATCH or await top_up(app, space.id):
                async with app.db.writing(space.id) as space_tx:
                    await enqueue(space_tx, KIND, KIND, TITLE)


async def reindex(job: Job) -> Reply:
    done = job.state.setdefault("done", {"messages": 0, "memories": 0})
    try:
        while made := await make_cues(job.app, job.space_id, BATCH, pending=True):
            async with job.step():
                done["memories"] += made
            await job.give_way()
        after = 0
        while batch := await _next(job.app, job.space_id, after):
            async with job.step() as space_tx:
                await _keep(space_tx, batch)
                done["messages"] += len(batch)
            after = batch[-1][0].id
            await job.progress("Indexing", None, count(done["messages"], "message"))
            await job.give_way()
    except NoEmbedder as error:
        raise Blocked("no_embedder", str(error)) from error
    text = f"Indexed {count(done['messages'], 'message')} and {count(done['memories'], 'memory')}."
    return Reply(text if any(done.values()) else "Everything is indexed already.", private=False, data=done)
