"""Recalling memories."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from skills.core.app import App
from skills.memory.disclosure import is_contact
from skills.memory.languages import embedder_of
from skills.recall.bearing import Bearing, bearing_for
from skills.recall.closeness import judge
from skills.recall.cues import Made, borrowed_cues, cue_version, make_cues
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
LIKELY = 40  # So many are judged.
WORDS, TIME = 0.1, 0.18  # What the best keyword score and the right date add to a cosine, in picking those.
TIMELY = 3.0  # What the right date adds to the log-odds, in ordering them.


def _of_named_projects(cues: Sequence[Cue], question: str) -> set[int]:
    named = {project for project in {each.project for each in cues} if project and mentions(question, project)}
    return {each.memory_id for each in cues if each.project in named}


def _likely(
    question: Question, bearing: Bearing | None, cues: Sequence[Cue], keywords: Mapping[int, float], most: int
) -> dict[int, float]:
    """The memories that are worth judging, each with how well it fits the question's date."""
    words = np.array([keywords.get(each.memory_id, 0) for each in cues])
    timely = timeliness(question.period, cues)
    scores = WORDS * words / (words.max() or 1) + (1 if question.only_when else TIME) * timely
    if question.vectors is not None:
        wanted = bearing.place(question.vectors)[0] if bearing else question.vectors[0]
        vectors = unpack(b"".join(each.vector or b"" for each in cues)).reshape(-1, len(wanted))
        scores[[bool(each.vector) for each in cues]] += dots(vectors, wanted)
    # A name or a number may mean nothing to the embedder, so the best by keyword are judged in any case.
    by_words = [row for row in np.argsort(-words, kind="stable")[: most // 2] if words[row]]
    return {cues[row].memory_id: float(timely[row]) for row in [*np.argsort(-scores, kind="stable")[:most], *by_words]}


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


async def _facets(
    repositories: Sequence[Cues], question: Question, ids: list[int], borrowed: Mapping[int, Made]
) -> dict[int, Vectors]:
    facets = {key: borrowed[key].facets for key in ids if key in borrowed}
    for each in repositories:
        stored = await each.facets(cue_version(question.model), ids) if question.model else {}
        facets |= {key: unpack(packed).reshape(2, -1) for key, packed in stored.items()}
    return facets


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
    """The space's memories that fit, the close ones first, with the household's if `shared`.

    Call it outside any transaction.
    """
    question, filters = read(query, today), filters or Filters()
    async with app.db.read() as tx:
        spaces = {space_id, (await tx.profiles.household()).id} if shared else {space_id}
        embedders = {each: await embedder_of(app, tx.space(each)) for each in spaces}
    await embed(embedder := embedders[space_id], question)
    bearing = await asyncio.to_thread(bearing_for, embedder) if question.model else None
    borrowed: dict[int, Made] = {}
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
        cues = [replace(c, vector=pack(borrowed[c.memory_id].vector)) if c.memory_id in borrowed else c for c in cues]
        likely = _likely(question, bearing, cues, keywords, max(2 * limit, LIKELY))
        facets = await _facets(repositories, question, list(likely), borrowed)
        loaded = [(memory, each) for each in spaces for memory in await tx.space(each).memories.some(likely)]
    verdicts = await asyncio.to_thread(judge, question, bearing, [memory for memory, _ in loaded], facets)
    hits = []
    for (memory, space), verdict in zip(loaded, verdicts, strict=True):
        timely, words = likely[memory.id], keywords.get(memory.id, 0)
        close = timely == 1 and not is_contact(memory) if question.only_when else verdict.close
        if close or (not question.only_when and (verdict.near or words)):
            # Without a vector, keywords are all that orders it.
            score = verdict.odds + TIMELY * timely + (0 if memory.id in facets else words)
            hits.append(MemoryHit(memory, score, space != space_id, close))
    hits = sorted(hits, key=lambda hit: (not hit.close, -hit.score, hit.memory.id))[:limit]
    if question.model and (behind := sum(not each.vector for each in cues)):
        return Found(hits, f"I matched {count(behind, 'memory')} by keywords only, as I am still indexing.")
    return Found(hits, question.caveat)
