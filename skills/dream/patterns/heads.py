"""Three small networks that read an embedder's vectors. `training/` has their examples and their classes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skills.text.vectors import Vectors

_HERE = Path(__file__).parent
WEIGHTS = {"Xenova/all-MiniLM-L6-v2": _HERE / "english.npz"}
PARTS = ("inner", "outer", "inner_bias", "outer_bias")
GAIN = 4  # A unit vector's values are too small to learn from quickly.


@dataclass(frozen=True)
class Head:
    classes: list[str]
    layers: list[Vectors]

    def odds(self, vectors: Vectors) -> Vectors:
        """For each row, the probability of each class."""
        inner, outer, inner_bias, outer_bias = self.layers
        scores = np.maximum(GAIN * vectors @ inner + inner_bias, 0) @ outer + outer_bias
        raised: Vectors = np.exp(scores - scores.max(axis=1, keepdims=True))
        raised /= raised.sum(axis=1, keepdims=True)
        return raised

    def sure(self, vectors: Vectors, least: float) -> list[str | None]:
        """For each row its class, or None if that is less likely than `least`."""
        return [self.classes[row.argmax()] if row.max() >= least else None for row in self.odds(vectors)]


@dataclass(frozen=True)
class Heads:
    wish: Head  # What a sentence asks of an answer's form.
    setting: Head  # Whether a sentence comes from using software, from practising something, or from neither.
    word: Head  # Whether a word names a tool, a pursuit, something to be written, or none of those.

    @classmethod
    def of(cls, embedder: str) -> "Heads":
        with np.load(WEIGHTS[embedder]) as stored:

            def head(name: str) -> Head:
                layers = [stored[f"{name}.{part}"].astype(np.float32) for part in PARTS]
                return Head(stored[f"{name}.classes"].tolist(), layers)

            return cls(head("wish"), head("setting"), head("word"))
