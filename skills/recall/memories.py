"""Recalling memories."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from skills.core.app import App
from skills.memory.languages import embedder_of
from skills.recall.cues import borrowed_cues, cue_version, make_cues, unit
from skills.recall.people import mentions
from skills.recall.question import Question, embed, read
from skills.recall.ranking import dots, timeliness
from skills.recall.results import Found, MemoryHit
from skills.text.strings import count
from skills.text.vectors import Vectors, pack, unpack
from store.search.cues import Cue, Cues
from store.search.filters import Filters

MOST_MADE_ON_THE_SPOT = 2000
KEYWORD_HITS = 200
LOOKED_AT_TWICE = 30
FACET = 0.5  # What the nearest facet of a cue adds.
GIST, WORDS, TIME = 0.25, 0.06, 0.18  # As for the history, but memories are short and share words by chance.
# Cosines. Unless the best memory reaches NEAR, nothing fits; once it does, those down to FAINT may follow it.
CLOSE, NEAR, FAINT = 0.42, 0.18, 0.1
MOST_OF_IT = 0.6  # The share of a question's words that makes a match close without meaning.


def _of_named_projects(cues: Sequence[Cue], question: str) -> set[int]:
    named = {project for project in {each.project for each in cues} if project and mentions(question, project)}
    return {each.memory_id for each in cues if each.project in named}


def _meanings(question: Question, cues: Sequence[Cue]) -> Vectors:
    meanings = np.zeros(len(cues), np.float32)
    if question.model:
        wanted = unit(question.blend(GIST))
        vectors = unpack(b"".join(each.vector or b"" for each in cues)).reshape(-1, len(wanted))
        meanings[[bool(each.vector) for each in cues]] = dots(vectors, wanted)
    return meanings


def _rank(question: Question, cues: Sequence[Cue], keywords: Mapping[int, float]) -> Iterable[tuple[int, float, float]]:
    """Ids, best first, each with its score and its cosine."""
    meanings = _meanings(question, cues)
    words = np.array([keywords.get(each.memory_id, 0) for each in cues])
    timely = timeliness(question.period, cues)
    scores = meanings + WORDS * words / (words.max() or 1) + (1 if question.only_when else TIME) * timely
    close = CLOSE + question.margin
    near, faint = (close, close) if question.terse else (NEAR, FAINT)
    fits = (words > 0) | ((meanings >= faint) & (meanings.max() >= near)) | (question.only_when & (timely == 1))
    order = np.argsort(-scores, kind="stable")
    return ((cues[row].memory_id, float(scores[row]), float(meanings[row])) for row in order[fits[order]])


async def _candidates(
    repositories: Sequence[Cues], question: Question, filters: Filters, limit: int
) -> tuple[list[Cue], dict[int, float]]:
    """All that may be recalled, and the keyword scores of those that have one."""
    cues: list[Cue] = []
    keywords: dict[int, float] = {}
    for each in repositories:
        cues += await each.all(question.model and cue_version(question.model), filters, time.time())
        scores = await each.with_words(question.terms, max(limit, KEYWORD_HITS), filters, time.time())
        # Scores from two indexes are not on one scale, so each is taken as a share of its index's best.
        best = max(scores.values(), default=1)
        keywords |= {key: score / best for key, score in scores.items()}
    # The household's copy of one of these would only repeat it.
    own = {each.memory_id for each in cues}
    cues = [each for each in cues if each.copy_of not in own]
    # A project's name is a keyword of each of its notes, and a question that names one is not about another.
    if notes := _of_named_projects(cues, question.text):
        cues = [each for each in cues if not each.project or each.memory_id in notes]
        keywords |= {key: keywords.get(key, 0) + 1 for key in notes}
    return cues, keywords


async def _nearest_facets(
    repositories: Sequence[Cues], question: Question, ids: list[int], borrowed: Mapping[int, Vectors]
) -> dict[int, float]:
    """Each memory's cosine by its nearest facet.

    A question is mostly about one side of a memory, which the mixture blurs.
    """
    if not question.model:
        return {}
    wanted, facets = unit(question.blend(GIST)), {key: borrowed[key][1:] for key in ids if key in borrowed}
    for each in repositories:
        for key, packed in (await each.facets(cue_version(question.model), ids)).items():
            facets[key] = unpack(packed).reshape(-1, len(wanted))
    return {key: max(0.0, float(dots(each, wanted).max())) for key, each in facets.items()}


async def recall_memories(
    app: App,
    space_id: int,
    query: str,
    filters: Filters | None = None,
    *,
    limit: int = 5,
    shared: bool = True,
    today: float | None = None,
) -> Found[MemoryHit]:
    """The space's memories that fit, with the household's if `shared`. Call it outside any transaction."""
    question, filters = read(query, today), filters or Filters()
    async with app.db.read() as tx:
        spaces = {space_id, (await tx.profiles.household()).id} if shared else {space_id}
        embedders = {each: await embedder_of(app, tx.space(each)) for each in spaces}
    await embed(embedder := embedders[space_id], question)
    borrowed: dict[int, Vectors] = {}
    for each in spaces if question.model else ():
        if embedders[each].name == embedder.name:
            await make_cues(app, each, MOST_MADE_ON_THE_SPOT)
        else:
            borrowed = await borrowed_cues(app, each, embedder, MOST_MADE_ON_THE_SPOT)
    async with app.db.read() as tx:
        repositories = [tx.space(each).cues for each in spaces]
        cues, keywords = await _candidates(repositories, question, filters, limit)
        if not cues:
            return Found([], question.caveat)
        cues = [replace(c, vector=pack(borrowed[c.memory_id][0])) if c.memory_id in borrowed else c for c in cues]
        likely = list(islice(_rank(question, cues, keywords), max(limit, LOOKED_AT_TWICE)))
        facets = await _nearest_facets(repositories, question, [key for key, _, _ in likely], borrowed)
        scores = {key: score + FACET * facets.get(key, 0) for key, score, _ in likely}
        best = sorted(scores, key=lambda key: -scores[key])[:limit]
        loaded = {memory.id: (memory, each) for each in spaces for memory in await tx.space(each).memories.some(best)}
    close, hits = {key for key, _, cosine in likely if cosine >= CLOSE + question.margin or question.only_when}, []
    for memory, space in (loaded[key] for key in best if key in loaded):
        repeated = question.share_in(f"{memory.project or ''} {memory.text}") >= MOST_OF_IT
        hits.append(MemoryHit(memory, scores[memory.id], space != space_id, repeated or memory.id in close))
    if question.model and (behind := sum(not each.vector for each in cues)):
        return Found(hits, f"I matched {count(behind, 'memory')} by keywords only, as I am still indexing.")
    return Found(hits, question.caveat)
