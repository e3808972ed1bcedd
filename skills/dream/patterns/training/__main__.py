"""Train the heads: `python -m skills.dream.patterns.training`."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from adapters.models.embedder import OnnxEmbedder
from skills.core.ports.embedder import Embedder
from skills.distil.builtin.training.corpus import real_rows
from skills.dream.patterns import heads
from skills.dream.patterns.reading import words_of
from skills.text.prose import sentence_spans
from skills.text.vectors import Vectors

HERE = Path(__file__).parent
REAL_SENTENCES, REAL_WORDS = 2500, 2000
WIDTH = 384
FILLINGS, DRESSINGS = 8, 2
SAME_WISH = 0.62  # The real sentences have no labels, so one this near to an example of a wish is left out.
OPENINGS = (
    "",
    "",
    "no, ",
    "ok but ",
    "hmm, ",
    "again, ",
    "ugh. ",
    "good, but ",
    "please, ",
    "nice. now ",
    "can you redo it, ",
)
ENDINGS = ("", "", " please", " pls", ", thanks", "!", ".", " this time", " like I said")
Examples = list[tuple[str, str]]  # Each text with its class.


def written(name: str) -> Examples:
    _, *parts = re.split(r"(?m)^\[(\w+)\]\n", (HERE / name).read_text("utf-8"))
    return [
        (text.strip(), label)
        for label, body in zip(parts[::2], parts[1::2], strict=True)
        for text in re.split(r" \| |\n", body.strip())
    ]


def real() -> tuple[list[str], list[str]]:
    """Short sentences of real conversations, and the words that most of those conversations use."""
    sentences, words = set(), Counter[str]()
    for row in real_rows(held_out=False):
        if row.get("lang", "en") == "en":
            said = [turn[a:b] for turn in row["turns"] if len(turn) < 300 for a, b in sentence_spans(turn)]
            sentences.update(each for each in said if len(each) < 90)
            words.update(sorted({word for each in said for word in words_of(each)}))
    return random.Random(0).sample(sorted(sentences), REAL_SENTENCES), [w for w, _ in words.most_common(REAL_WORDS)]


def lessons(embedder: Embedder, sentences: list[str], common: list[str]) -> dict[str, Examples]:
    def dressed(text: str) -> list[str]:
        dice = random.Random(text)
        return [text, *(dice.choice(OPENINGS) + text + dice.choice(ENDINGS) for _ in range(DRESSINGS))]

    def filled(text: str) -> list[str]:
        dice = random.Random(text)
        return [
            text.format_map({kind: dice.choice(names[kind]) for kind in names})
            for _ in range(FILLINGS if "{" in text else 2)
        ]

    words, wishes = written("words.txt"), written("wishes.txt")
    names = {kind: [word for word, label in words if label == kind] for kind in ("tool", "pursuit")}
    asking = embedder.embed([text for text, label in wishes if label != "none"])
    nearest = (embedder.embed(sentences) @ asking.T).max(axis=1)
    listed = {word for word, _ in words}
    return {
        "wish": [(each, label) for text, label in wishes for each in dressed(text)]
        + [(text, "none") for text, near in zip(sentences, nearest, strict=True) if near < SAME_WISH],
        "setting": [(each, label) for text, label in written("settings.txt") for each in filled(text)],
        "word": words * 2 + [(word, "other") for word in common if word not in listed],
    }


class Remembering:
    """An embedder that embeds no text twice."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self.embedder, self.known = embedder.name, embedder, dict[str, Vectors]()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := sorted(set(texts) - self.known.keys()):
            self.known.update(zip(new, self.embedder.embed(new), strict=True))
        return np.array([self.known[each] for each in texts]).reshape(len(texts), WIDTH)


def train(embedder: Embedder) -> None:
    arrays = {}
    for name, examples in lessons(embedder, *real()).items():
        texts, labels = zip(*examples, strict=True)
        width, decay = {"wish": (80, 0.05), "setting": (16, 0.3), "word": (48, 0.1)}[name]
        network = MLPClassifier((width,), alpha=decay, learning_rate_init=0.004, max_iter=40, random_state=0)
        network.fit(heads.GAIN * embedder.embed(texts), labels)
        layers = zip(heads.PARTS, (*network.coefs_, *network.intercepts_), strict=True)
        arrays |= {f"{name}.{part}": values.astype(np.float16) for part, values in layers}
        arrays[f"{name}.classes"] = network.classes_
    np.savez_compressed(heads.WEIGHTS[embedder.name], **arrays)


if __name__ == "__main__":
    train(Remembering(OnnxEmbedder()))
