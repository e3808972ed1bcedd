"""An index of one space's memories. A new memory is judged against its nearest few, however many are stored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from skills.core.ports.networks import Encoder
from skills.memory.compare.guards import wording
from skills.memory.compare.judge import PLAIN_CHANGE, Fit, judge, may_meet, topics_meet
from skills.text.vectors import Vectors
from skills.text.wording import read
from store.records import Memory

NEAREST = 2
SAME_TOPIC = 0.1  # Added to the likeness, since two homes or two jobs may have no word in common.
OTHER_TOPIC = 0.15  # Taken off, so that only sentences too alike for both labels to be right are left.
LEAST_LIKENESS = 0.3
FURTHER = 0.15  # How much less alike than the nearest another may be.


class Match(NamedTuple):
    id: int
    fit: Fit
    text: str  # As it was when it was judged.


@dataclass(slots=True, eq=False)
class _Entry:
    memory: Memory
    text: str
    id: int | None = None  # None until it is stored.
    expected: bool = True  # False once it is known that it will not be.


class _Rows:
    """A matrix that grows. A missing vector, or one of another width, is a row of zeros."""

    def __init__(self) -> None:
        self._rows: Vectors = np.zeros((0, 0), np.float32)

    def put(self, place: int, vector: Vectors | None) -> None:
        height, width = self._rows.shape
        wanted = width or (0 if vector is None else len(vector))
        if place >= height or wanted > width:
            self._rows = np.pad(self._rows, ((0, place // 2 + 64), (0, wanted - width)))
        if vector is not None and len(vector) == wanted:
            self._rows[place] = vector

    def likeness(self, vector: Vectors | None, count: int) -> Vectors:
        if vector is None or len(vector) != self._rows.shape[1]:
            return np.zeros(count, np.float32)
        # einsum stays on one core, where a BLAS call would wake a thread for each.
        found: Vectors = np.einsum("ij,j->i", self._rows[:count], vector)
        return found


class _Words:
    """Likeness by shared words, for memories that have no embedding."""

    def __init__(self) -> None:
        self._places: dict[str, list[int]] = {}
        self._sizes: list[int] = []

    @staticmethod
    def _of(text: str) -> frozenset[str]:
        said = read(text)
        return said.stems | said.numbers

    def add(self, text: str) -> None:
        for word in (words := self._of(text)):
            self._places.setdefault(word, []).append(len(self._sizes))
        self._sizes.append(len(words) or 1)

    def likeness(self, text: str) -> Vectors:
        words, shared = self._of(text), np.zeros(len(self._sizes), np.float32)
        for word in words:
            shared[self._places.get(word, [])] += 1
        shared /= np.sqrt(np.array(self._sizes, np.float32) * (len(words) or 1))
        return shared


def _key(memory: Memory) -> tuple[str, str | None]:
    return wording(memory.text), memory.project


class Comparer:
    """`prepare` runs the network, off the event loop and outside any write. `relate` then only looks up."""

    def __init__(self, encoder: Encoder, known: Iterable[tuple[Memory, Vectors | None]] = ()) -> None:
        self._encoder = encoder
        self._entries: list[_Entry] = []
        self._by_wording: dict[str, list[_Entry]] = {}
        self._vectors, self._words = _Rows(), _Words()
        self._topics: dict[str | None, list[int]] = {}  # Places in the entries.
        self._arriving: dict[tuple[str, str | None], _Entry] = {}
        self._judged: dict[tuple[str, str | None], list[tuple[_Entry, Fit]]] = {}
        for memory, vector in known:
            self.add(memory, vector)

    def add(self, memory: Memory, vector: Vectors | None) -> None:
        entry = self._arriving.pop(_key(memory), None) or self._enter(memory, vector)
        entry.memory, entry.text, entry.id = memory, memory.text, memory.id
        self._by_wording.setdefault(wording(memory.text), []).append(entry)

    def _enter(self, memory: Memory, vector: Vectors | None) -> _Entry:
        place = len(self._entries)
        self._vectors.put(place, vector)
        self._words.add(memory.text)
        self._topics.setdefault(memory.topic, []).append(place)
        self._entries.append(_Entry(memory, memory.text))
        return self._entries[place]

    def prepare(self, arriving: Iterable[tuple[Memory, Vectors | None]], *, together: bool = True) -> None:
        """Judge each against the known and, if `together`, those before it. Replaces the last preparation. Blocks."""
        for entry in self._arriving.values():
            entry.expected = False
        self._arriving, self._judged = {}, {}
        for memory, vector in arriving:
            if (key := _key(memory)) not in self._judged:
                fits = self._judged[key] = self._fits(memory, vector)
                if together and key[0] not in self._by_wording and all(fit != Fit.SAME for _, fit in fits):
                    self._arriving[key] = self._enter(memory, vector)

    def _fits(self, memory: Memory, vector: Vectors | None) -> list[tuple[_Entry, Fit]]:
        fits, conflicts = [], []
        for entry, likeness in self._nearest(memory, vector):
            if found := judge(entry.memory, memory, self._encoder, likeness):
                fit, chance = found
                if fit == Fit.CONFLICT:
                    conflicts.append((chance, entry))
                else:
                    fits.append((entry, fit))
        conflicts.sort(key=lambda each: -each[0])
        # A change mostly replaces one thing, so any but the likeliest must be beyond doubt.
        rivals = conflicts[:1] + [each for each in conflicts[1:] if each[0] >= PLAIN_CHANGE]
        return fits + [(entry, Fit.CONFLICT) for _, entry in rivals]

    def _nearest(self, memory: Memory, vector: Vectors | None) -> Iterator[tuple[_Entry, float]]:
        count, words = len(self._entries), wording(memory.text)
        likeness = self._vectors.likeness(vector, count)
        if not likeness.all():
            # Shared words say less than an embedding, so within one topic a pair needs none.
            by_words = self._words.likeness(memory.text) + LEAST_LIKENESS - SAME_TOPIC / 2
            likeness = np.where(likeness == 0, by_words, likeness)
        scores = likeness.copy()
        for topic, places in self._topics.items():
            if not topics_meet(topic, memory.topic):
                scores[places] -= OTHER_TOPIC
            elif topic and topic == memory.topic:
                scores[places] += SAME_TOPIC
        alike = np.flatnonzero(scores >= LEAST_LIKENESS)
        ranked = ((at, self._entries[at]) for at in alike[np.argsort(-scores[alike], kind="stable")])
        fitting = (
            at
            for at, entry in ranked
            if entry.expected and may_meet(entry.memory, memory) and wording(entry.text) != words
        )
        near = list(islice(fitting, NEAREST))
        return ((self._entries[at], float(likeness[at])) for at in near if scores[at] >= scores[near[0]] - FURTHER)

    def relate(self, memory: Memory) -> list[Match]:
        """The stored memories that bear on it, the identical first. If it was not prepared, only those."""
        identical = [(entry, Fit.IDENTICAL) for entry in self._by_wording.get(wording(memory.text), ())]
        fits = identical + self._judged.get(_key(memory), [])
        return [Match(entry.id, fit, entry.text) for entry, fit in fits if entry.id is not None]
