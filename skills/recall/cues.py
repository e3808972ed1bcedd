"""The vectors by which a memory is recalled.

A memory is a few words, and a question about it often shares none of them. So its cue also holds what it was said
about: the quote, the conversation's title, and what such a fact bears on.
"""

import asyncio
import hashlib
import zlib
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.memory.languages import embedder_of
from skills.recall.related_topics import LISTING, related_topics
from skills.text.vectors import Vectors, pack, unpack
from store.records import Memory
from store.search.filters import Filters
from store.search.history import Passage

BATCH = 200
MOST_QUOTES = 3
MOST_FACETS = 7
WEIGHTS = (1.0, 1.2, 0.5, 0.5)  # Of the memory's words, its bearings, its quotes and their titles.
_EDITION = zlib.crc32(repr((LISTING, WEIGHTS, MOST_FACETS)).encode())
_BORROWED: WeakKeyDictionary[Embedder, dict[bytes, Vectors]] = WeakKeyDictionary()


def cue_version(model: str) -> str:
    """The label under which cues are stored. It changes with the model and the method, so old cues are made again."""
    return f"{model} {_EDITION:x}"


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _parts(memory: Memory) -> tuple[list[str], ...]:
    quoted = memory.evidence[:MOST_QUOTES]
    # Every note to the bot has the same title, which says nothing of it.
    titles = [each.title for each in quoted if each.title and each.source != "hearthkeep"]
    return [memory.text], related_topics(memory.text), [each.quote for each in quoted], titles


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


def _cues(embedder: Embedder, memories: Sequence[Memory], known: dict[str, Vectors]) -> list[Vectors]:
    """For each memory, the mixture and then the facets that went into it. Adds all that it embeds to `known`."""
    parts = [_parts(memory) for memory in memories]
    if missing := list({text: 0 for each in parts for part in each for text in part if text not in known}):
        known.update(zip(missing, embedder.embed(missing), strict=True))
    found = []
    for each in parts:
        words, topics, quotes, titles = each
        means = [unit(np.sum([known[text] for text in part or words], axis=0)) for part in each]
        facets = list(dict.fromkeys([*words, *quotes[:1], *titles[:1], *topics]))[:MOST_FACETS]
        found.append(np.array([unit(np.array(WEIGHTS, np.float32) @ means), *(known[text] for text in facets)]))
    return found


async def borrowed_cues(app: App, space_id: int, embedder: Embedder, most: int) -> dict[int, Vectors]:
    """Cues of the household's memories, each a mixture and its facets, for an asker who has another embedder.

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
            await space_tx.cues.put(cue_version(embedder.name), {m.id: (pack(v[0]), pack(v[1:])) for m, v in same})
            await space_tx.memories.put_vectors(
                embedder.name, [(m, pack(known[m.text])) for m, _ in same if m.id not in plain]
            )
        done += len(ids)
    return done
