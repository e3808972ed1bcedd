"""From the finder's outputs to the stretches of a conversation that state a fact."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skills.distil.builtin import outputs as out
from skills.distil.builtin.windows import LINE, View, Word
from skills.text.vectors import Vectors

NOTICED = 0.1  # Less likely words are in no statement at all.
LENGTH = 2.0  # What each word adds to a stretch's log-likelihood. With less, facts are cut short and leave scraps.
PAUSE = 3.0  # What a stretch gains by ending where the person paused.
ABBREVIATED = 6.0  # What it costs to run on over a stop that may belong to "Dr." or "Ph.D.".
BARRED = 1000.0
TELLING = 4  # A stretch is as likely as so many of its likeliest words, for a few words make the fact.
LONGEST = 380  # Characters, so that the quote passes the evidence check.
_STOPS = frozenset(".?!。？！")
_EDGE = frozenset(",;:.!?-–—*•，。、；：！？" + LINE)


class Found(NamedTuple):
    turn: int
    start: int
    end: int
    score: float  # The finder's own belief, before calibration.


def statements(views: Sequence[View], outputs: Sequence[Vectors], least: float = NOTICED) -> list[Found]:
    """In the order in which they were said. `views` are the windows of one conversation."""
    return sorted(each for view, output in zip(views, outputs, strict=True) for each in _within(view, output, least))


def _within(view: View, output: Vectors, least: float) -> Iterator[Found]:
    """Around the likeliest word left, the stretch with the likeliest edges, until no likely word is left."""
    judged = view.judged()
    words = [word for word, _ in judged]
    scores = output[[at for _, at in judged], out.FINDING]
    yes, no = -np.logaddexp(0, -scores), -np.logaddexp(0, scores)  # The logarithms of the chances.
    keep = np.exp(yes[:, out.KEEP])
    edge = np.array([word.text in _EDGE for word in words])
    free = np.array([word.text != LINE for word in words])
    inside = yes[:, out.WITHIN] + no[:, out.OPENS] + no[:, out.CLOSES] + LENGTH
    inside -= np.array([0, *map(_crossing, words, words[1:], words[2:]), 0][: len(words)])
    # The "and" of "I'm vegan and my wife has asthma" parts two facts, however much their length would gain.
    inside[:-1] -= BARRED * ((scores[:-1, out.WITHIN] < 0) & (scores[1:, out.OPENS] > 0))
    pauses = np.array([*(after.text in _EDGE or after.turn != word.turn for word, after in pairwise(words)), True])
    closing = scores[:, out.CLOSES] + PAUSE * pauses
    while (left := keep * free * ~edge).max() >= least:
        peak = first = last = int(left.argmax())
        while first and free[first - 1] and _near(words[first - 1], words[peak]):
            first -= 1
        while last + 1 < len(words) and free[last + 1] and _near(words[peak], words[last + 1]):
            last += 1
        opens = scores[first : peak + 1, out.OPENS] + inside[first : peak + 1][::-1].cumsum()[::-1]
        closes = closing[peak : last + 1] + inside[peak : last + 1].cumsum()
        start = first + int(np.where(edge[first : peak + 1], -np.inf, opens).argmax())
        end = peak + int(np.where(edge[peak : last + 1], -np.inf, closes).argmax())
        free[start : end + 1] = False
        score = float(np.sort(keep[start : end + 1])[-TELLING:].mean())
        if score >= least and _near(words[start], words[end]):
            yield Found(words[peak].turn, words[start].start, words[end].end, score)


def _crossing(before: Word, word: Word, after: Word) -> float:
    """What it costs to take in this word. A fact ends with its sentence."""
    if word.text not in _STOPS or (word.text.isascii() and word.end == after.start):
        return 0.0
    return ABBREVIATED if len(before.text) <= 2 and before.text.istitle() else BARRED


def _near(before: Word, after: Word) -> bool:
    return before.turn == after.turn and after.end - before.start <= LONGEST
