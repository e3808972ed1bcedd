"""Searching the history."""

import asyncio
from dataclasses import replace

from skills.app import App
from skills.distil.candidate import Embedder
from skills.distil.sentences import split
from skills.recall.cues import unit
from skills.recall.question import Question, embed, read
from skills.recall.ranking import Ranked, rank
from skills.recall.results import Found, MessageHit
from skills.replies import cmd
from skills.text import count
from skills.vectors import pack
from store.database import Own
from store.filters import Filters
from store.finding import Finder
from store.nearest import vector_index

CANDIDATES = 250  # From each way of looking.
TITLE_TERMS = 5
LONGEST_QUOTE = 320
# Cosines. Without a shared word, a message must reach NEAR to be shown at all.
CLOSE, NEAR = 0.5, 0.33
MOST_OF_IT = 0.6  # The share of a question's words that makes a match close without meaning.


def _dated(question: Question, filters: Filters) -> list[Filters]:
    """The filters, and those that also keep to the question's date: what was said then must be among the candidates."""
    if not (when := question.period):
        return [filters]
    since, until = when.start - when.slack, when.end + when.slack
    return [
        filters,
        replace(filters, since=max(since, filters.since or since), until=min(until, filters.until or until)),
    ]


async def _keywords(app: App, space_id: int, question: Question, filters: Filters, most: int) -> dict[int, float]:
    async with app.db.reading(space_id) as own:
        finder = Finder(own.tx.connection, space_id)
        scores = await finder.with_words(question.terms, 4 * most, filters)
        if 0 < len(question.terms) <= TITLE_TERMS:
            titles, best = await finder.titled(question.terms, most), max(scores.values(), default=1)
            scores |= {key: best for key, title in titles.items() if question.share_in(title) == 1}
        return scores


async def _neighbours(app: App, space_id: int, question: Question, filters: Filters, most: int) -> set[int]:
    async with app.db.reading(space_id) as own:
        indexed = await Finder(own.tx.connection, space_id).has_vectors(app.port(Embedder).name)
    if indexed:
        await embed(app, question)
    if question.model is None or question.whole is None or question.gist is None:
        return set()
    vector, found = pack(unit(question.whole + question.gist)), set()
    async with app.db.reading(space_id) as own:
        for each in _dated(question, filters):
            found.update(await vector_index(own.tx.connection, space_id).nearest(question.model, vector, most, each))
    return found


def _span(question: Question, text: str, ranked: Ranked) -> tuple[int, int]:
    """The sentence that fits best, with as much of what follows as there is room for."""
    if len(text) <= LONGEST_QUOTE:
        return 0, len(text)
    start = ranked.span[0] if ranked.span else 0
    if ranked.meaning < CLOSE:
        # Only sentences near a word of the question are weighed, as a pasted message can be a whole book.
        lower = text.lower()
        places = [at for term in question.terms if (at := lower.find(term[:5])) >= 0]
        offset = max(0, min(places, default=0) - 2000)
        near = text[offset : offset + 8000]
        share, earliest = max(((question.share_in(near[a:b]), -a) for a, b in split(near)), default=(0, 0))
        start = offset - earliest if share else start
    end = start + LONGEST_QUOTE
    pause = text.rfind(" ", end - 30, end)
    return start, len(text) if end >= len(text) else pause if pause > 0 else end


async def _hits(own: Own, question: Question, best: list[Ranked]) -> list[MessageHit]:
    messages = await own.conversations.messages(each.passage.id for each in best)
    homes = await own.conversations.get({each.passage.conversation_id for each in best}, brief=True)
    chats, hits = {each.id: each for each in homes}, []
    for each in best:
        chat, message = chats[each.passage.conversation_id], messages[each.passage.id][1]
        start, end = _span(question, message.text, each)
        close = each.meaning >= CLOSE or question.share_in(f"{chat.title} {message.text[start:end]}") >= MOST_OF_IT
        hits.append(MessageHit(chat, message, (start, end), each.score, close))
    return hits


async def _caveat(own: Own, question: Question) -> str:
    if question.caveat or not question.terms:
        return question.caveat
    if waiting := await own.conversations.count_waiting():
        return f"I matched {count(waiting, 'conversation')} by keywords only. {cmd('distil')} adds their meaning."
    if not question.model and await own.conversations.count():
        return f"I matched keywords only, as your history has no index of meaning yet. {cmd('reindex')} makes one."
    return ""


async def search_history(
    app: App, space_id: int, query: str, filters: Filters | None = None, *, limit: int = 5, today: float | None = None
) -> Found[MessageHit]:
    """The space's messages that fit. `today` anchors words like "last month". Call it outside any transaction."""
    question, filters, most = read(query, today), filters or Filters(), max(CANDIDATES, limit)
    keywords, neighbours = await asyncio.gather(
        _keywords(app, space_id, question, filters, most), _neighbours(app, space_id, question, filters, most)
    )
    # With a date in the question, a weaker match may yet come out on top.
    wordy = sorted(keywords, key=lambda key: -keywords[key])[: None if question.period else most]
    async with app.db.reading(space_id) as own:
        passages = await Finder(own.tx.connection, space_id).passages({*wordy, *neighbours}, question.model, filters)
        ranked = await asyncio.to_thread(rank, question, passages, keywords)
        fitting = [each for each in ranked if each.passage.id in keywords or each.meaning >= NEAR]
        return Found(await _hits(own, question, fitting[:limit]), await _caveat(own, question))
