"""How keywords, meaning, the rest of the conversation and the date add up to a message's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from skills.distil.candidate import Vectors
from skills.recall.cues import unit
from skills.recall.periods import Period
from skills.recall.question import Question
from skills.vectors import unpack
from store.finding import Passage

WORDS, MESSAGE, CHAT, TIME = 0.3, 0.3, 0.5, 0.15


class Dated(Protocol):
    @property
    def said_at(self) -> float | None: ...


@dataclass(frozen=True, slots=True)
class Ranked:
    passage: Passage
    score: float
    meaning: float  # The cosine of its best sentence.
    span: tuple[int, int] | None  # Where that sentence is.


def timeliness(period: Period | None, things: Sequence[Dated]) -> Vectors:
    """1 inside the period, fading with the distance from it."""
    if not period:
        return np.zeros(len(things), np.float32)
    times = np.array([each.said_at for each in things], float)
    outside = np.maximum(np.maximum(period.start - times, times - period.end), 0)
    return np.nan_to_num(np.exp(-outside / period.slack)).astype(np.float32)


def rank(question: Question, passages: Sequence[Passage], keywords: Mapping[int, float]) -> list[Ranked]:
    out = []
    top = max(keywords.values(), default=1)
    for each in passages:
        meaning, span = 0.0, None
        if each.vectors and each.spans and question.whole is not None:
            sims = unpack(each.vectors).reshape(len(each.spans), -1) @ unit(question.whole)
            meaning, span = float(sims.max()), each.spans[int(sims.argmax())]
        out.append(Ranked(each, meaning + WORDS * keywords.get(each.id, 0) / top, meaning, span))
    return sorted(out, key=lambda each: -each.score)
