"""How meaning, keywords, the rest of the conversation and the date add up to a message's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np

from skills.distil.candidate import Vectors
from skills.recall.periods import Period
from skills.recall.question import Question
from skills.vectors import unpack
from store.finding import Passage

# What each counts for, beside the cosine of the best sentence. Chosen on half of LongMemEval's questions.
GIST = 0.25  # The share of that cosine which comes from the question's terms alone.
WORDS = 0.2  # The best keyword score. A look-up of a word or two doubles it.
CHAT = 0.2  # The share of the score that comes from the best message in the conversation.
OPENING = 0.03  # The first message says what a conversation is about.
TIME = 0.15
# A cosine must reach NEAR to count as a match. Once anything has, those down to FAINT may follow it.
NEAR, FAINT = 0.37, 0.2
SHORTEST = 12  # A sentence of fewer characters lies near too many things, so it counts for less.

Span = tuple[int, int]


class Dated(Protocol):
    @property
    def said_at(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Meaning:
    cosine: float = 0.0  # Of the best sentence.
    span: Span | None = None  # Where that sentence is.


@dataclass(frozen=True, slots=True)
class Ranked:
    passage: Passage
    score: float
    meaning: Meaning


def timeliness(period: Period | None, things: Sequence[Dated]) -> Vectors:
    """1 inside the period, fading with the distance from it."""
    if not period:
        return np.zeros(len(things), np.float32)
    times = np.array([each.said_at for each in things], float)
    outside = np.maximum(np.maximum(period.start - times, times - period.end), 0)
    return np.nan_to_num(np.exp(-outside / period.slack)).astype(np.float32)


def cosines(question: Question, vectors: Vectors, spans: Sequence[Span]) -> Vectors:
    lengths = np.array([end - start for start, end in spans], np.float32)
    weighed: Vectors = vectors @ question.blend(GIST) * np.minimum(lengths / SHORTEST, 1)
    return weighed


def meanings(question: Question, passages: Sequence[Passage]) -> dict[int, Meaning]:
    """Of those that have vectors."""
    if not (embedded := [(each.id, each.spans, each.vectors) for each in passages if each.spans and each.vectors]):
        return {}
    spans = [span for _, each, _ in embedded for span in each]
    vectors = unpack(b"".join(packed for _, _, packed in embedded)).reshape(len(spans), -1)
    rest = iter(cosines(question, vectors, spans).tolist())
    return {key: Meaning(*max(zip(islice(rest, len(each)), each, strict=True))) for key, each, _ in embedded}


def rank(
    question: Question, passages: Sequence[Passage], keywords: Mapping[int, float], meant: Mapping[int, Meaning]
) -> list[Ranked]:
    """Those that fit, best first."""
    if not passages:
        return []
    found = [meant.get(each.id, Meaning()) for each in passages]
    cosine = np.array([each.cosine for each in found])
    words = np.array([keywords.get(each.id, 0) for each in passages])
    timely = timeliness(question.period, passages)
    scores = cosine + WORDS * (2 if question.terse or not meant else 1) * words / (words.max() or 1)
    scores += OPENING * np.array([each.position == 0 for each in passages])
    _, chats = np.unique([each.conversation_id for each in passages], return_inverse=True)
    best = np.zeros(chats.max() + 1)
    np.maximum.at(best, chats, scores)
    scores += CHAT * (best[chats] - scores) + (1 if question.only_when else TIME) * timely
    least = FAINT if cosine.max() >= NEAR and not question.terse else NEAR
    fits = (words > 0) | (timely == 1 if question.only_when else cosine >= least)
    return [
        Ranked(passages[row], float(scores[row]), found[row]) for row in np.argsort(-scores, kind="stable") if fits[row]
    ]
