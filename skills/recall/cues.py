"""The vectors by which a memory is recalled.

A cue is one vector, by which the likely memories are picked from all, and two facets, by which those are judged: the
memory's words, and the context that they were said in, which is the quotes and their conversations' titles.
"""

import asyncio
import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.memory.languages import embedder_of
from skills.recall.bearing import bearing_for, edition, unit
from skills.text.vectors import Vectors, pack, unpack
from store.records import Memory
from store.search.filters import Filters
from store.search.history import Passage

BATCH = 200
MOST_QUOTES = 3
CONTEXT = 0.35  # What a memory's context counts for, beside its words.


class Made(NamedTuple):
    vector: Vectors
    facets: Vectors


_BORROWED: WeakKeyDictionary[Embedder, dict[bytes, Made]] = WeakKeyDictionary()


def cue_version(model: str) -> str:
    """The label under which cues are stored. It changes with the model and the method, so old cues are made again."""
    return f"{model} {edition():x}"


def _parts(memory: Memory) -> tuple[list[str], ...]:
    quoted = memory.evidence[:MOST_QUOTES]
    # Every note to the bot has the same title, which says nothing of it.
    titles = [each.title for each in quoted if each.title and each.source != "hearthkeep"]
    return [memory.text], [each.quote for each in quoted], titles


def _stored_quotes(memories: Sequence[Memory], passages: Iterable[Passage]) -> dict[str, Vectors]:
    """The vector of each quote, from the sentence vectors that were stored when it was distilled."""
    by_id, known = {each.id: each for each in passages}, {}
    for quote in (each for memory in memories for each in memory.evidence[:MOST_QUOTES]):
        passage = by_id.get(quote.message_id)
        if passage and passage.spans and passage.vectors:
            inside = [start < quote.end and end > quote.start for start, end in passage.spans]
            if any(inside):
                known[quote.quote] = unit(unpack(passage.vectors).reshape(len(inside), -1)[inside].sum(axis=0))
    return known


def _cues(embedder: Embedder, memories: Sequence[Memory], known: dict[str, Vectors]) -> list[Made]:
    """Each memory's cue. Adds all that it embeds to `known`."""
    parts = [_parts(memory) for memory in memories]
    if missing := list({text: 0 for each in parts for part in each for text in part if text not in known}):
        known.update(zip(missing, embedder.embed(missing), strict=True))
    words = np.array([known[each.text] for each in memories])

    def mean(texts: list[str]) -> Vectors:
        return unit(sum((known[text] for text in texts), np.zeros_like(words[0])))

    # A quote mostly repeats the memory, and a title says what it was wanted for.
    contexts = np.array([0.3 * mean(quotes or own) + 0.7 * mean(titles) for own, quotes, titles in parts])
    mixtures = unit(words + CONTEXT * contexts)
    if bearing := bearing_for(embedder):
        mixtures = bearing.cues(bearing.know(mixtures, [(each.topic, each.subject) for each in memories]))
    return list(map(Made, mixtures, np.stack([words, contexts], axis=1)))


async def borrowed_cues(app: App, space_id: int, embedder: Embedder, most: int) -> dict[int, Made]:
    """Cues of the household's memories, for an asker who has another embedder.

    The store has room for one cue a memory, so these are held in the process, by a digest of what they are made from.
    """
    async with app.db.reading(space_id) as space_tx:
        # No cue is stored under a bare model name, so this is all that can be recalled.
        memories = await space_tx.memories.some(await space_tx.cues.lacking(embedder.name, most, pending=False))
    keys = {each.id: hashlib.sha256(repr(_parts(each)).encode()).digest() for each in memories}
    held = _BORROWED.get(embedder, {})
    if new := [each for each in memories if keys[each.id] not in held]:
        made = await asyncio.to_thread(_cues, embedder, new, {})
        held = held | {keys[each.id]: vectors for each, vectors in zip(new, made, strict=True)}
    _BORROWED[embedder] = {key: held[key] for key in keys.values()}
    return {memory_id: held[key] for memory_id, key in keys.items()}


async def make_cues(app: App, space_id: int, most: int, *, pending: bool = False) -> int:
    """Give cues, and vectors of their own, to memories that lack them. Returns how many. Raises NoEmbedder."""
    embedder = await embedder_of(app, space_id)
    done = 0
    known: dict[str, Vectors] = {}
    while done < most:
        async with app.db.reading(space_id) as space_tx:
            cues = space_tx.cues
            if not (ids := await cues.lacking(cue_version(embedder.name), min(BATCH, most - done), pending=pending)):
                break
            memories = await space_tx.memories.some(ids)
            plain = await cues.plain_vectors(embedder.name, ids)
            quoted = {each.message_id for memory in memories for each in memory.evidence[:MOST_QUOTES]}
            passages = await space_tx.finder.passages(quoted, embedder.name, Filters())
        known |= _stored_quotes(memories, passages)
        known |= {each.text: unpack(plain[each.id]) for each in memories if each.id in plain}
        vectors = await asyncio.to_thread(_cues, embedder, memories, known)
        async with app.db.writing(space_id) as space_tx:
            # What was edited or forgotten meanwhile must not get a vector of its old words.
            now = {each.id: (each.text, each.evidence) for each in await space_tx.memories.some(ids)}
            same = [
                pair
                for pair in zip(memories, vectors, strict=True)
                if now.get(pair[0].id) == (pair[0].text, pair[0].evidence)
            ]
            packed = {memory.id: (pack(made.vector), pack(made.facets)) for memory, made in same}
            await space_tx.cues.put(cue_version(embedder.name), packed)
            await space_tx.memories.put_vectors(
                embedder.name, [(m, pack(known[m.text])) for m, _ in same if m.id not in plain]
            )
        done += len(ids)
    return done
