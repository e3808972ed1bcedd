"""Searching the history."""

import asyncio
from dataclasses import replace
from itertools import islice

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.core.replies import cmd
from skills.memory.languages import embedder_of
from skills.recall.question import Question, embed, read
from skills.recall.quoting import best_sentence, quote_from
from skills.recall.ranking import GIST, Meaning, Ranked, cosines, length, meanings, rank
from skills.recall.results import Found, MessageHit
from skills.recall.superseded import marked
from skills.text.strings import count
from skills.text.vectors import pack
from store.database import SpaceTransaction
from store.records import Author, Conversation, Message
from store.search.filters import Filters
from store.search.history import Passage

CANDIDATES = 150  # From each way of looking.
SCORED = 10  # Times as many get a keyword score, which also counts for what was found by meaning.
TITLE_TERMS = 5
READ_ON_THE_SPOT = 3
NOT_OWN_WORDS = 0.85  # People mostly look for what they said themselves.
CLOSE = 0.5  # A cosine.
MOST_OF_IT = 0.6  # The share of a question's words that makes a match close without meaning.
BEHIND = f"I matched some messages by keywords only. {cmd('reindex')} adds their meaning."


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
    async with app.db.reading(space_id) as space_tx:
        finder = space_tx.finder
        scores = await finder.with_words(question.terms, SCORED * most, filters)
        if 0 < len(question.terms) <= TITLE_TERMS:
            titles, best = await finder.titled(question.terms, most), max(scores.values(), default=1)
            scores |= {key: best for key, title in titles.items() if question.share_in(title) == 1}
        return scores


async def _neighbours(
    app: App,
    space_id: int,
    embedder: Embedder,
    question: Question,
    filters: Filters,
    most: int,
) -> set[int]:
    async with app.db.reading(space_id) as space_tx:
        indexed = await space_tx.finder.has_vectors(embedder.name)
    if indexed:
        await embed(embedder, question)
    if not question.model:
        return set()
    vector, found = pack(question.blend(GIST)), set()
    async with app.db.reading(space_id) as space_tx:
        for each in _dated(question, filters):
            found.update(await space_tx.vectors.nearest(question.model, vector, most, each))
    return found


def _read_on_the_spot(question: Question, embedder: Embedder, texts: dict[int, str]) -> dict[int, Meaning]:
    """Replies and attachments have no vectors, so the sentence that matched is embedded now, to rank among the rest."""
    if not (spans := {key: span for key, text in texts.items() if (span := best_sentence(question, text))}):
        return {}
    vectors = embedder.embed([texts[key][start:end][:200] for key, (start, end) in spans.items()])
    found = NOT_OWN_WORDS * cosines(question, vectors, [length(texts[key], span) for key, span in spans.items()])
    return {key: Meaning(cosine, spans[key]) for key, cosine in zip(spans, found.tolist(), strict=True)}


def _rank(
    embedder: Embedder,
    question: Question,
    passages: list[Passage],
    keywords: dict[int, float],
    texts: dict[int, str],
    limit: int,
) -> list[Ranked]:
    meant = meanings(question, passages)
    if texts:
        meant |= _read_on_the_spot(question, embedder, texts)
    return list(islice(rank(question, passages, keywords, meant), limit))


def _hit(question: Question, ranked: Ranked, chat: Conversation, message: Message) -> MessageHit:
    meaning, text = ranked.meaning, message.text
    near = meaning.cosine >= CLOSE + question.margin
    sentence = meaning.span if near else best_sentence(question, text) or meaning.span
    start, end = quote_from(text, sentence)
    close = near or question.share_in(f"{chat.title} {text[start:end]}") >= MOST_OF_IT
    return MessageHit(chat, message, (start, end), ranked.score, close or question.only_when)


async def _hits(space_tx: SpaceTransaction, question: Question, best: list[Ranked]) -> list[MessageHit]:
    messages = await space_tx.conversations.messages(each.passage.id for each in best)
    homes = await space_tx.conversations.get({each.passage.conversation_id for each in best}, brief=True)
    chats = {each.id: each for each in homes}
    hits = [_hit(question, each, chats[each.passage.conversation_id], messages[each.passage.id][1]) for each in best]
    return await marked(space_tx, hits)


async def _caveat(space_tx: SpaceTransaction, question: Question, passages: list[Passage]) -> str:
    if question.caveat or not question.terms:
        return question.caveat
    if waiting := await space_tx.conversations.count_waiting():
        return f"I matched {count(waiting, 'conversation')} by keywords only. {cmd('distil')} adds their meaning."
    if not question.model and await space_tx.conversations.count():
        return f"I matched keywords only, as your history has no index of meaning yet. {cmd('reindex')} makes one."
    if question.model and any(each.author == Author.PERSON and not each.vectors for each in passages):
        return BEHIND
    return ""


async def search_history(
    app: App, space_id: int, query: str, filters: Filters | None = None, *, limit: int = 5, today: float | None = None
) -> Found[MessageHit]:
    """The space's messages that fit. `today` anchors words like "last month". Call it outside any transaction."""
    question, filters, most = read(query, today), filters or Filters(), max(CANDIDATES, limit)
    embedder = await embedder_of(app, space_id)
    keywords, neighbours = await asyncio.gather(
        _keywords(app, space_id, question, filters, most), _neighbours(app, space_id, embedder, question, filters, most)
    )
    # With a date in the question, a weaker match may yet come out on top.
    wordy = sorted(keywords, key=lambda key: -keywords[key])[: most * (4 if question.period else 1)]
    async with app.db.reading(space_id) as space_tx:
        passages = await space_tx.finder.passages({*wordy, *neighbours}, question.model, filters)
        bare = [each.id for each in passages if question.model and not each.vectors and each.id in keywords]
        chosen = await space_tx.conversations.messages(sorted(bare, key=lambda key: -keywords[key])[:READ_ON_THE_SPOT])
        texts = {key: message.text for key, (_, message) in chosen.items()}
        ranked = await asyncio.to_thread(_rank, embedder, question, passages, keywords, texts, limit)
        return Found(await _hits(space_tx, question, ranked), await _caveat(space_tx, question, passages))
