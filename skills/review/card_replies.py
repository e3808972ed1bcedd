"""What a reply to a card means, learned from the examples in card_replies.txt.

It is kernel ridge regression on the sentence embedding and on the words themselves, since an embedding hardly tells
"right" from "not right". With so few examples, it is fitted at first use.
"""

import re
from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from typing import cast, get_args

import numpy as np

from skills.core.chat import Verdict
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.memory.gate import LONGEST_MEMORY
from skills.text.vectors import Vectors

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LEAD = 0.3  # How far the best verdict must be ahead of the next. Chosen by leaving each example out in turn.
_RIDGE = 0.6


def examples() -> list[tuple[str, Verdict]]:
    _, *parts = re.split(r"^\[(\w+)\]$", Path(__file__).with_suffix(".txt").read_text("utf-8"), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    return [(text.strip(), each) for each in VERDICTS for text in re.split(r"[|\n]", sections[each].strip())]


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[\w?+-]+", re.sub("['’]", "", text.casefold())))


def _marks(text: str) -> tuple[set[str], set[str]]:
    """Its words, and its shape, which is all that one memory has in common with another."""
    words = re.findall(r"\w+|[?+-]", text.casefold().replace("n't", " not").replace("n’t", " not")) or [""]
    spelling = {f" {word} "[at : at + 4] for word in words for at in range(max(1, len(word) - 1))}
    small = {word for word in words if len(word) <= 4}
    return spelling, {f"^{words[0]}", f"^~{words[0][-1:]}", f"{words[-1]}$", f"#{min(len(words), 5)}", *small}


class Reader:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        texts, verdicts = zip(*examples(), strict=True)
        self._vectors = embedder.embed([text.lower() for text in texts])
        self._known: dict[str, Verdict] = dict(zip(map(_bare, texts), verdicts, strict=True))
        self._marks = [_marks(text) for text in texts]
        likeness = np.stack([self._likeness(*each) for each in zip(self._vectors, self._marks, strict=True)])
        wanted = np.array([[verdict == each for each in VERDICTS] for verdict in verdicts], dtype=float)
        self._weights = np.linalg.solve(likeness + _RIDGE * np.eye(len(texts)), wanted)

    def _likeness(self, vector: Vectors, marks: tuple[set[str], set[str]]) -> Vectors:
        shared = [
            sum(len(ours & theirs) / (len(ours) * len(theirs)) ** 0.5 for ours, theirs in zip(marks, each, strict=True))
            for each in self._marks
        ]
        likeness: Vectors = np.exp(2 * self._vectors @ vector - 1) + 0.3 * np.array(shared)
        return likeness

    def read(self, text: str) -> Verdict:
        if known := self._known.get(_bare(text)):
            return known
        scores = self._likeness(self._embedder.embed([text.lower()])[0], _marks(text)) @ self._weights
        second, best = np.argsort(scores)[-2:]
        return VERDICTS[int(best)] if scores[best] - scores[second] >= LEAD else "unclear"


_reader = lru_cache(maxsize=1)(Reader)


def read(embedder: Embedder, text: str) -> Verdict:
    """It blocks. A question decides nothing, however it is worded."""
    if len(text) > LONGEST_MEMORY or text.endswith(("?", "？")) or not any(map(str.isalnum, text)):
        return "unclear"
    try:
        return _reader(cast(Hashable, embedder)).read(text)
    except NoEmbedder:
        return "unclear"
