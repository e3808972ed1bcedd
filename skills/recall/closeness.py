"""Which of the likely memories really bear on a question. Only those are shown in chat, or sent to an agent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from skills.core.ports.embedder import MULTILINGUAL
from skills.memory.disclosure import is_contact
from skills.recall.bearing import Bearing
from skills.recall.cues import CONTEXT
from skills.recall.people import mentions
from skills.recall.question import Question
from skills.recall.ranking import dots
from skills.text.vectors import Vectors
from store.records import Memory
from store.search.words import STOP_WORDS

CLOSE, FAINT = -2.0, -5.0  # In log-odds. Below FAINT, a memory is not even offered as the nearest.
MARGINS = (0, 3.5, 2.75, 2, 1.5)  # How far below the best a close one may be, by rank. The last is for the rest.
# A word or two lie near many things, and the multilingual weights learned only from English, so both are too sure.
WARY = -0.5
NAMED = 2.5  # The question names the memory's person or project.
MOST_OF_IT, ALL_OF_IT = 0.6, 0.9  # Shares of a question's words.
ASKS_FOR_CONTACT = 0.3
PLAIN_CLOSE, PLAIN_SCALE = 0.42, 14.0  # With an embedder that nothing was learned for, a cosine stands in for the odds.


@dataclass(frozen=True)
class Verdict:
    odds: float
    close: bool
    near: bool  # It may be offered when nothing is close.


def _is_named(memory: Memory, question: Question) -> bool:
    names = (memory.project, (memory.subject or "").partition(":")[2])
    return any(name and mentions(question.text, name) for name in names)


def _is_looked_up(question: Question, share: float, *, learned: bool) -> bool:
    """Whether the memory repeats so much of the question that it is close whatever it means.

    One word among others is too little: "where do I live?" does not ask where a brother lives, nor "good morning" what
    is done each morning.
    """
    if all(each in STOP_WORDS for each in question.terms):
        return False
    if not learned:
        return share >= MOST_OF_IT
    return share >= ALL_OF_IT and (question.terse or len(question.terms) > 1)


def judge(
    question: Question, bearing: Bearing | None, memories: Sequence[Memory], facets: Mapping[int, Vectors]
) -> list[Verdict]:
    """`facets` has the vectors of each memory's words and of their context, unless it is not indexed yet."""
    texts = [f"{each.project or ''} {each.text}" for each in memories]
    shares = list(map(question.share_in, texts))
    odds, wants_contact = np.full(len(memories), FAINT - 1), False
    if question.vectors is not None and (rows := [row for row, each in enumerate(memories) if each.id in facets]):
        words, contexts = np.array([facets[memories[row].id] for row in rows]).transpose(1, 0, 2)
        vector = question.vectors[0]
        if bearing:
            known = bearing.know(words, [(memories[row].topic, memories[row].subject) for row in rows])
            asked = bearing.read(vector)
            odds[rows] = bearing.odds(asked, known, bearing.repeated(question, [texts[row] for row in rows]))
            odds[rows] += bearing.per_cosine * CONTEXT * dots(contexts, vector)
            wants_contact = asked.topics["contact"] >= ASKS_FOR_CONTACT
        else:
            cosines = dots((1 - CONTEXT) * words + CONTEXT * contexts, vector)
            odds[rows] = CLOSE + PLAIN_SCALE * (np.maximum(cosines, dots(words, vector)) - PLAIN_CLOSE)
    odds += NAMED * np.array([_is_named(each, question) for each in memories])
    least = WARY if question.terse or question.model == MULTILINGUAL else CLOSE
    margins = np.take(MARGINS, np.argsort(np.argsort(-odds, kind="stable")), mode="clip")
    likely = odds >= np.maximum(least, odds.max(initial=FAINT) - margins)
    verdicts = []
    for memory, share, each, fits in zip(memories, shares, odds.tolist(), likely.tolist(), strict=True):
        looked_up = _is_looked_up(question, share, learned=bool(bearing) and memory.id in facets)
        close = looked_up or (fits and (wants_contact or share >= MOST_OF_IT or not is_contact(memory)))
        verdicts.append(Verdict(each, close, each >= FAINT and not question.terse))
    return verdicts
