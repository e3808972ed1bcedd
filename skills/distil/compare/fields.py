"""Tells from its embedding whether a claim states a home, a job, a car and so on, in words that no list holds."""

from functools import cache
from pathlib import Path

import numpy as np

from skills.distil.candidate import Vectors

WEIGHTS = Path(__file__).with_name("fields.npz")
TRAINED_ON = "all-minilm-l6-v2"
DIMENSIONS = 384
_LEAST = 0.45


@cache
def _model() -> tuple[list[str], Vectors, Vectors]:
    with np.load(WEIGHTS) as stored:
        return stored["names"].tolist(), stored["weights"], stored["bias"]


def stated_field(vector: Vectors) -> str | None:
    names, weights, bias = _model()
    scores = weights @ vector + bias
    best = int(scores.argmax())
    return names[best] if names[best] != "none" and _LEAST * np.exp(scores - scores[best]).sum() <= 1 else None
