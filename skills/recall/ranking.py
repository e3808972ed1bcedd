"""How meaning, keywords, the rest of the conversation and the date add up to a message's score."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np

from skills.recall.periods import Period
from skills.recall.question import Question
from skills.text.vectors import Vectors, unpack
from store.search.history import Passage
from store.search.words import unspaced

# What each counts for, beside the cosine of the best sentence. Chosen on half of LongMemEval's questions.
GIST = 0.25  # The share of that cosine which comes from the question's terms alone.
WORDS = 0.2  # The best keyword score. A look-up of a word or two doubles it.
CHAT = 0.2  # The share of the score that comes from the best message in the conversation.
OPENING = 0.05  # The first message says what a conversation is about.
TELLING = 0.08
TIME = 0.15
# A cosine must reach NEAR to count as a match. Once anything has, those down to FAINT may follow it.
NEAR, FAINT = 0.3, 0.2
NEAR_IF_TERSE = 0.37
SHORTEST = 12  # A sentence of fewer characters lies near too many things, so it counts for less.

_ME = re.compile(r"\b(?:i|im|ive|my|we|our)\b", re.IGNORECASE)
Span = tuple[int, int]


class Dated(Protocol):
    @property
    def said_at(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Meaning:
    cosine: float = 0.0  # Of the best sentence.
    span: Span | None = None  # Where that sentence is.
    tells: bool = False  # The question is about the person, and the sentence tells of them rather than asks.

    @property
    def score(self) -> float:
        return self.cosine + TELLING * self.tells


_NONE = Meaning()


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
    fading: Vectors = np.nan_to_num(np.exp(-outside / period.slack)).astype(np.float32)
    return fading


def dots(rows: Vectors, vector: Vectors) -> Vectors:
    """Each row's dot product with the vector. Not with @, whose threads would wait for cores that an import uses."""
    products: Vectors = np.einsum("ij,j->i", rows, vector)
    return products


def length(text: str, span: Span) -> int:
    """A sentence's, in letters. A Chinese or Japanese character says as much as three."""
    start, end = span
    return end - start + (2 * unspaced(text[start:end]) if end - start < SHORTEST else 0)


def cosines(question: Question, vectors: Vectors, lengths: Sequence[int]) -> Vectors:
    weighed: Vectors = dots(vectors, question.blend(GIST)) * np.minimum(np.array(lengths, np.float32) / SHORTEST, 1)
    return weighed


def meanings(question: Question, passages: Sequence[Passage]) -> dict[int, Meaning]:
    """How near each passage is to the question in meaning, for those that have vectors."""
    if not (lengths := [length(each.text or "", span) for each in passages for span in each.spans or ()]):
        return {}
    vectors = unpack(b"".join(each.vectors or b"" for each in passages)).reshape(len(lengths), -1)
    rest, personal = iter(cosines(question, vectors, lengths).tolist()), bool(_ME.search(question.text))
    found = {}
    for passage in passages:
        if passage.spans:
            nearest = sorted(zip(islice(rest, len(passage.spans)), passage.spans, strict=True), reverse=True)
            rivals = (each for each in nearest if each[0] >= nearest[0][0] - TELLING and personal)
            telling = next((each for each in rivals if _tells(passage.text or "", *each[1])), None)
            found[passage.id] = Meaning(*(telling or nearest[0]), tells=bool(telling))
    return found


def _tells(text: str, start: int, end: int) -> bool:
    return text[end - 1 : end] != "?" and bool(_ME.search(text, start, end))


def rank(
    question: Question, passages: Sequence[Passage], keywords: Mapping[int, float], meant: Mapping[int, Meaning]
) -> Iterator[Ranked]:
    """The passages that fit the question, best first."""
    if not passages:
        return
    found = [meant.get(each.id, _NONE) for each in passages]
    cosine = np.array([each.cosine for each in found])
    words = np.array([keywords.get(each.id, 0) for each in passages])
    timely = timeliness(question.period, passages)
    scores = np.array([each.score for each in found])
    scores += WORDS * (2 if question.terse or not meant else 1) * words / (words.max() or 1)
    scores += OPENING * np.array([each.position == 0 for each in passages])
    _, chats = np.unique([each.conversation_id for each in passages], return_inverse=True)
    best = np.zeros(chats.max() + 1)
    np.maximum.at(best, chats, scores)
    scores += CHAT * (best[chats] - scores) + (1 if question.only_when else TIME) * timely
    least = NEAR_IF_TERSE + question.margin if question.terse else FAINT if cosine.max() >= NEAR else NEAR
    fits = (words > 0) | (timely == 1 if question.only_when else cosine >= least)
    order = np.argsort(-scores, kind="stable")
    for row in order[fits[order]]:
        yield Ranked(passages[row], float(scores[row]), found[row])
