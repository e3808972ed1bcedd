"""Whether a memory bears on a message, as learned from the examples in training/.

"Can I have the prawns?" shares no word with an allergy, and lies far from it in the embedder's space. The examples
bridge that. Each *matter* among them has facts of one sort and the messages that such a fact bears on, so a memory that
is like a matter's facts bears on a message that is like its messages. The embedder itself is never trained.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from skills.core.ports.embedder import Embedder
from skills.recall.question import Question
from skills.text.vectors import Vectors

WEIGHTS = Path(__file__).with_name("weights")
PROBE = "My sister keeps bees, and is allergic to penicillin."  # Its vector tells which embedder this is.
ANY = "*"
SHARPNESS = 16.0  # Turns cosines into the log-odds of matters.
BRIDGE_SHARPNESS = 12.0
LABELS = 1.0  # What a memory's topic, and its subject, each add to the log-odds of a matter that has the same.
GENERAL = 0.3  # How far a memory belongs to a general matter, such as "hobbies", that its labels put it under.
_KNOWN: "WeakKeyDictionary[Embedder, Bearing | None]" = WeakKeyDictionary()

Label = tuple[str | None, str | None]  # A memory's topic and subject.


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _times(left: Vectors, right: Vectors) -> Vectors:
    """The product of two matrices. Not with @, whose threads would wait for cores that an import uses."""
    product: Vectors = np.einsum("ij,jk->ik", left, right)
    return product


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return shares


class _Side:
    """The facts, or the messages, of the examples."""

    def __init__(self, rows: NDArray[np.int8], sizes: NDArray[np.int64]) -> None:
        vectors, self._starts = unit(rows.astype(np.float32)), np.cumsum(sizes) - sizes
        self._columns = np.ascontiguousarray(vectors.T)
        self.centres = unit(np.add.reduceat(vectors, self._starts))

    def likeness(self, vectors: Vectors) -> Vectors:
        """To each matter: half by its centre, and half by its nearest example."""
        nearest = np.maximum.reduceat(_times(vectors, self._columns), self._starts, axis=1)
        alike: Vectors = np.mean([nearest, _times(vectors, self.centres.T)], axis=0)
        return alike


@dataclass(frozen=True)
class Asked:
    """A message, as the examples see it."""

    vector: Vectors
    place: Vectors  # Its vector in the learned space.
    likeness: Vectors  # To each matter.
    topics: dict[str, float]  # How likely it is to be about each.
    subjects: dict[str, float]
    personal: float  # The log-odds that it is no mere errand.


@dataclass(frozen=True)
class Known:
    """Some memories, as the examples see them."""

    vectors: Vectors
    places: Vectors
    matters: Vectors  # How far each belongs to each matter.
    topics: list[str]
    subjects: list[str]


@dataclass(frozen=True)
class Bearing:
    """What was learned for one embedder. The general matters come last, and have no facts."""

    probe: Vectors
    mean: Vectors
    projection: Vectors
    facts: NDArray[np.int8]
    fact_counts: NDArray[np.int64]
    messages: NDArray[np.int8]
    message_counts: NDArray[np.int64]
    topics: NDArray[np.str_]
    subjects: NDArray[np.str_]
    common: NDArray[np.str_]  # Stems that many messages have, such as “live”. To repeat one is no sign.
    gate: Vectors  # Tells personal messages from errands. The last number is the bias.
    weights: Vectors  # Of the `signs`.

    @cached_property
    def _facts(self) -> _Side:
        return _Side(self.facts, self.fact_counts)

    @cached_property
    def _messages(self) -> _Side:
        return _Side(self.messages, self.message_counts)

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(self.common.tolist())

    def repeated(self, question: Question, texts: Sequence[str]) -> list[float]:
        return [question.share_in(each, self._common) for each in texts]

    @property
    def per_cosine(self) -> float:
        """What a memory's own nearness to a message is worth, in log-odds."""
        return 10 * float(self.weights[:2].sum())

    def place(self, vectors: Vectors) -> Vectors:
        return unit(_times(vectors - self.mean, self.projection))

    def know(self, vectors: Vectors, labels: Sequence[Label]) -> Known:
        places = self.place(vectors)
        topics, subjects = [topic or "" for topic, _ in labels], [_relation(subject) for _, subject in labels]
        topic, subject = np.array(topics)[:, None] == self.topics, np.array(subjects)[:, None] == self.subjects
        particular = len(self.fact_counts)
        prior = LABELS * (topic.astype(np.float32) + subject)[:, :particular]
        under = ((topic | (self.topics == ANY)) & (subject | (self.subjects == ANY)))[:, particular:]
        matters = np.hstack([_softmax(SHARPNESS * self._facts.likeness(places) + prior), np.float32(GENERAL) * under])
        return Known(vectors, places, matters, topics, subjects)

    def cues(self, known: Known) -> Vectors:
        """For each memory, one vector that lies near the places of the messages that it bears on."""
        return unit(known.places + 1.5 * _times(known.matters, self._messages.centres))

    def read(self, vector: Vectors) -> Asked:
        place = self.place(vector[None])
        likeness = self._messages.likeness(place)[0]
        shares = _softmax(SHARPNESS * likeness)
        topics, subjects = (
            {str(name): float(shares[names == name].sum()) for name in np.unique(names)}
            for names in (self.topics, self.subjects)
        )
        return Asked(vector, place[0], likeness, topics, subjects, float(vector @ self.gate[:-1] + self.gate[-1]))

    def signs(self, asked: Asked, known: Known, repeated: Sequence[float]) -> Vectors:
        """A row for each memory. `repeated` is the share of the message's rarer words that it holds."""
        topics = [asked.topics.get(each, 0) + asked.topics.get(ANY, 0) for each in known.topics]
        subjects = [asked.subjects.get(each, 0) + asked.subjects.get(ANY, 0) for each in known.subjects]
        of_each = (
            10 * (known.vectors * asked.vector).sum(axis=1),
            10 * (known.places * asked.place).sum(axis=1),
            np.log((known.matters * np.exp(BRIDGE_SHARPNESS * asked.likeness)).sum(axis=1)),
            np.log(np.array(topics) + 0.02),
            np.log(np.array(subjects) + 0.02),
            np.array(repeated) ** 2,
        )
        of_all = (10 * asked.likeness.max(), -np.logaddexp(0, -asked.personal), 1)
        return np.column_stack([*of_each, np.tile(of_all, (len(topics), 1))]).astype(np.float32)

    def odds(self, asked: Asked, known: Known, repeated: Sequence[float]) -> Vectors:
        """For each memory, the log-odds that it is what the message needs, against its needing none."""
        odds: Vectors = (self.signs(asked, known, repeated) * self.weights).sum(axis=1)
        return odds

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{each.name: getattr(self, each.name) for each in fields(self)})


def _relation(subject: str | None) -> str:
    return (subject or "self").partition(":")[0]


@cache
def edition() -> int:
    """It changes with the weights."""
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(WEIGHTS.glob("*.npz"))))


@cache
def _load(path: Path) -> Bearing:
    with np.load(path) as arrays:
        return Bearing(**arrays)


def bearing_for(embedder: Embedder) -> Bearing | None:
    """What was learned for this embedder, under whatever name it was loaded. It blocks, and raises NoEmbedder."""
    if embedder not in _KNOWN:
        (probe,) = embedder.embed([PROBE])
        learned = map(_load, sorted(WEIGHTS.glob("*.npz")))
        same = (each for each in learned if each.probe.shape == probe.shape and each.probe @ probe > 0.95)
        _KNOWN[embedder] = next(same, None)
    return _KNOWN[embedder]
