"""Trains what `bearing.py` reads, for each of the two embedders.

    python -m skills.recall.training [english] [multilingual]

A projection draws each matter's facts and messages together, a gate tells personal messages from errands, and a few
weights turn the signs into odds. Those are fitted on folds that the rest has not seen, or they would be too sure.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from adapters.models.embedder import MultilingualEmbedder, OnnxEmbedder
from skills.core.ports.embedder import Embedder
from skills.recall import bearing, question
from skills.recall.bearing import Bearing
from skills.recall.training import examples
from skills.recall.training.examples import Matter
from skills.text.vectors import Vectors
from skills.text.wording import stem

EMBEDDERS = {"english": OnnxEmbedder, "multilingual": MultilingualEmbedder}
WIDTH, STEPS, BATCH = 128, 80, 256
FOLDS, MEMORIES = 3, 80
COMMON = 6  # A stem is common if so many messages have it.
UNANSWERED = 0.1  # The share of personal messages whose answer is not among the memories.
MISLABELLED = 0.15  # The distiller gets some topics wrong.
OPENING = 0.5  # What a first turn counts for as an errand. Some do need a memory.


@dataclass(frozen=True)
class Material:
    matters: list[Matter]
    errands: list[str]
    openings: list[str]
    labelled: list[Matter]


class Embedded:
    """Each text is embedded once."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self.known: dict[str, Vectors] = {}

    def __call__(self, texts: Iterable[str]) -> Vectors:
        texts = list(texts)
        if missing := sorted(set(texts) - self.known.keys()):
            self.known.update(zip(missing, self._embedder.embed(missing), strict=True))
        return np.array([self.known[each] for each in texts])


def _minimise(size: int, loss: Callable[[Tensor], Tensor]) -> Vectors:
    weights = torch.zeros(size, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        (value := loss(weights)).backward()
        return value

    optimiser.step(step)
    return weights.detach().numpy()


def _projection(material: Material, embed: Embedded) -> tuple[Vectors, Vectors]:
    """Each example should lie nearest the rest of its matter, and each labelled fact near a matter with its labels."""
    matters = [each for each in material.matters if each.facts]
    rows = torch.tensor(embed(text for each in matters for text in each.facts + each.messages))
    owners = torch.tensor([number for number, each in enumerate(matters) for _ in each.facts + each.messages])
    others = torch.tensor(embed(each.facts[0] for each in material.labelled))
    fitting = torch.tensor(
        np.array([f"{each.topic} {each.subject}" for each in material.labelled])[:, None]
        == np.array([f"{each.topic} {each.subject}" for each in matters])
    )
    others, fitting, mean = others[fitting.any(1)], fitting[fitting.any(1)], rows.mean(0)
    start = torch.linalg.eigh((rows - mean).T @ (rows - mean)).eigenvectors[:, -WIDTH:]
    projection = start.clone().requires_grad_()
    optimiser = torch.optim.Adam([projection], 1e-3)

    def place(vectors: Tensor) -> Tensor:
        return functional.normalize((vectors - mean) @ projection)

    for _ in range(STEPS):
        some, more = torch.randint(len(rows), (BATCH,)), torch.randint(len(others), (BATCH,))
        places, blurred = place(rows), place(rows[some] + 0.02 * torch.randn(BATCH, rows.shape[1]))
        sums = torch.zeros(len(matters), WIDTH).index_add(0, owners, places)
        centres, rest = functional.normalize(sums), functional.normalize(sums[owners[some]] - places[some])
        cosines = (blurred @ centres.T).scatter(1, owners[some, None], (blurred * rest).sum(1, keepdim=True))
        loss = functional.cross_entropy(bearing.SHARPNESS * cosines, owners[some])
        chances = (bearing.SHARPNESS * place(others[more]) @ centres.T).log_softmax(1)
        loss -= chances.masked_fill(~fitting[more], -1e4).logsumexp(1).mean() / 2
        optimiser.zero_grad()
        (loss + 0.01 * (projection - start).square().sum()).backward()
        optimiser.step()
    return mean.numpy(), projection.detach().numpy()


def _gate(material: Material, embed: Embedded) -> Vectors:
    groups = ([text for each in material.matters for text in each.messages], material.errands, material.openings)
    rows = torch.tensor(embed(text for group in groups for text in group))
    sizes = torch.tensor([len(group) for group in groups])
    personal, counts = (torch.tensor(each).repeat_interleave(sizes) for each in ((1.0, 0, 0), (1, 2, OPENING)))

    def loss(gate: Tensor) -> Tensor:
        wrong = functional.binary_cross_entropy_with_logits(rows @ gate[:-1] + gate[-1], personal, counts)
        return wrong + 3e-5 * gate[:-1].square().sum()

    return _minimise(rows.shape[1] + 1, loss)


def _unweighted(material: Material, embed: Embedded) -> Bearing:
    matters = sorted(material.matters, key=lambda each: not each.facts)
    mean, projection = _projection(material, embed)
    stems = Counter(stem(term) for each in matters for text in each.messages for term in question.read(text).terms)

    def packed(texts: Iterable[str]) -> np.ndarray:
        places = (embed(texts) - mean) @ projection
        return np.round(127 * places / np.abs(places).max(axis=1, keepdims=True)).astype(np.int8)

    return Bearing(
        embed([bearing.PROBE])[0],
        mean,
        projection,
        packed(text for each in matters for text in each.facts),
        np.array([len(each.facts) for each in matters if each.facts]),
        packed(text for each in matters for text in each.messages),
        np.array([len(each.messages) for each in matters]),
        np.array([each.topic for each in matters]),
        np.array([each.subject for each in matters]),
        np.array(sorted(each for each, times in stems.items() if times >= COMMON)),
        _gate(material, embed),
        np.zeros(0, np.float32),
    )


def _split(material: Material, fold: int) -> tuple[Material, Material]:
    """What is learned from, and what is kept back: some matters whole, and a part of each of the others."""

    def parts(texts: Sequence[str]) -> tuple[tuple[str, ...], ...]:
        back = {each for each in texts if random.Random(each).randrange(FOLDS) == fold}
        return tuple(each for each in texts if each not in back), tuple(each for each in texts if each in back)

    seen, unseen = [], []
    for number, matter in enumerate(material.matters):
        (facts, other_facts), (messages, other_messages) = parts(matter.facts), parts(matter.messages)
        if not matter.facts:
            seen.append(matter)
        elif number % (4 * FOLDS) == fold or not (facts and messages):
            unseen.append(replace(matter, messages=other_messages))
        else:
            seen.append(replace(matter, facts=facts, messages=messages))
            unseen += [replace(matter, facts=other_facts, messages=other_messages)] if other_facts else []
    errands, openings = parts(material.errands), parts(material.openings)
    return (
        Material(seen, list(errands[0]), list(openings[0]), material.labelled),
        Material(unseen, list(errands[1]), list(openings[1]), []),
    )


def _trials(material: Material, fold: int, embed: Embedded) -> Iterator[tuple[Vectors, list[bool], float]]:
    """Messages put to invented people: each memory's signs, which of them are right, and what the trial counts for."""
    seen, unseen = _split(material, fold)
    learned, chance = _unweighted(seen, embed), random.Random(fold)
    bears_on = defaultdict(set)
    for matter in material.matters:
        for fact in matter.facts:
            bears_on[fact] |= set(matter.messages)
    chance.shuffle(unseen.matters)
    people = len(unseen.matters) // MEMORIES
    for number in range(people):
        person = unseen.matters[number::people][:MEMORIES]
        facts = [chance.choice(each.facts) for each in person]
        labels = [((chance.choice(person) if chance.random() < MISLABELLED else m).topic, m.subject) for m in person]
        asks = [(text, [text in bears_on[fact] for fact in facts], 1.0) for each in person for text in each.messages]
        asks += [(examples.look_up(fact, chance), [fact == each for each in facts], 1.0) for fact in facts[:25]]
        for texts, counts in ((unseen.errands, 1.0), (unseen.openings, OPENING)):
            asks += [(text, [False] * MEMORIES, counts) for text in texts[number::people]]
        memories = learned.know(embed(facts), labels)
        for (text, right, counts), vector in zip(asks, embed(text for text, _, _ in asks), strict=True):
            signs = learned.signs(learned.read(vector), memories, learned.repeated(question.read(text), facts))
            if any(right) and chance.random() < UNANSWERED:
                signs[right], right = signs[right.index(False)], [False] * MEMORIES
            yield signs, right, counts


def train(material: Material, embed: Embedded) -> Bearing:
    torch.manual_seed(0)
    trials = [each for fold in range(FOLDS) for each in _trials(material, fold, embed)]
    signs, right, counts = (torch.tensor(np.array(column)) for column in zip(*trials, strict=True))
    right = torch.cat([right, ~right.any(1, keepdim=True)], 1)  # The last choice is that none is needed.
    centre = signs.mean((0, 1)) * (signs.std((0, 1)) > 0)  # Centred, they are fitted in far fewer steps.
    signs -= centre

    def loss(weights: Tensor) -> Tensor:
        chances = functional.pad(signs @ weights, (0, 1)).log_softmax(1)
        return -(chances.masked_fill(~right, -1e4).logsumexp(1) * counts).mean()

    weights = _minimise(signs.shape[2], loss)
    ranks = (signs @ torch.tensor(weights)).argsort(1, descending=True)
    found = right[:, :-1].gather(1, ranks[:, :3]).any(1)[~right[:, -1]].float().mean()
    print(f"{len(trials)} trials on unseen folds: an answer in the top three for {found:.1%}", flush=True)
    weights[-1] -= centre.numpy() @ weights
    return replace(_unweighted(material, embed), weights=weights)


def gather() -> Material:
    labelled, openings = examples.from_distiller(facts=2500, openings=500)
    return Material(examples.matters(), examples.errands(), openings, labelled)


if __name__ == "__main__":
    for name in sys.argv[1:] or EMBEDDERS:
        train(gather(), Embedded(EMBEDDERS[name]())).save(bearing.WEIGHTS / f"{name}.npz")
