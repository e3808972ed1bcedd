"""Trains the built-in distiller's head on data/ and writes skills/distil/builtin/head.npz.

    python -m skills.distil.builtin.training.train

Run skills.distil.builtin.training.calibrate afterwards, which also prints how well the two do.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from adapters.models.embedder import OnnxEmbedder
from skills.distil.builtin import features, passages
from skills.distil.builtin.anchors import Anchor
from skills.distil.builtin.frames import Frame
from skills.distil.builtin.head import FLAGS, KINDS, PROBE, WEIGHTS, chance
from skills.distil.builtin.training.counterparts import counterparts, plainly
from skills.distil.builtin.training.marked import DATA, Mark, conversations, joins, label


@dataclass
class View:
    """What one output may see, and how far each input may move it. The penalty is scikit-learn's C."""

    penalty: float
    cues: dict  # By a cue's first character. "" is for the clause's own words.
    meanings: tuple  # The clause; the clause less its sentence; what came before it.


OWN = {"": 1, "~": 1, "^": 1, "#": 2, "!": 3}
LASTING = View(0.05, OWN | {"": 1.7, "^": 2, "!": 5, "|": 1, ">": 1}, (5, 4, 0))
SINCERE = View(0.1, {"@": 3, "<": 1}, (0, 0, 8))
JOINS = View(0.1, OWN | {"!": 1, "|": 1, ">": 1}, (3, 3, 0))
KIND = View(0.3, OWN, (10, 0, 0))
NETWORKS, HIDDEN, EPOCHS, HIDDEN_SHARE = 3, 24, 6, 0.3


@dataclass
class Table:
    """A row for each clause."""

    names: np.ndarray
    cues: sparse.csr_matrix
    meanings: np.ndarray
    marks: list
    kept: np.ndarray
    sure: np.ndarray
    framed: np.ndarray
    patterned: np.ndarray
    anchored: np.ndarray
    joins: np.ndarray  # 1 or 0 after a clause that is kept; otherwise -1.


def table(embedder):
    turns, marks, framed, anchors, joined = [], [], [], [], []
    for path in sorted(DATA.glob("*.txt")):
        written = conversations(path)
        made = [each for seed, source in enumerate(written) for each in counterparts(source, f"{path.name} {seed}")]
        for conversation in [*written, *made, *plainly(written, path.name)]:
            for turn, example in zip(passages.turns(each.text for each in conversation), conversation, strict=True):
                turns.append(turn)
                for sentence in turn.sentences:
                    for previous, clause in zip([None, *sentence.clauses], sentence.clauses, strict=False):
                        marks.append(label(clause, example.marks))
                        framed.append(bool(clause.frames - {Frame.OWN} or turn.frames.carried))
                        anchors.append(clause.anchor)
                        joined.append(joins(previous, clause, example.marks))
    vectorizer = CountVectorizer(analyzer=list, binary=True, min_df=4, dtype=np.float32)
    cues = vectorizer.fit_transform(features.cues(turns))
    found = features.embed(turns, embedder)
    meanings = features.dense(turns, found.sentences, found.clauses)
    kept, sure = [isinstance(each, Mark) for each in marks], [each != "unsure" for each in marks]
    patterned, anchored = np.array(anchors) == Anchor.PATTERN, np.array(anchors) != Anchor.NONE
    columns = map(np.array, (kept, sure, framed, patterned, anchored, joined))
    return Table(vectorizer.get_feature_names_out(), cues, meanings, marks, *columns)


def regress(data, view, rows, answers, with_meanings, weights=None):
    """Weights for the cues, weights for the meanings, and the bias, with the view's scaling folded in."""
    by_cue = np.array([view.cues.get(name[0] if name[0] in "!#~^|>@<" else "", 0) for name in data.names], np.float32)
    by_meaning = np.repeat(np.float32(view.meanings) * with_meanings, data.meanings.shape[1] // 3)
    inputs = sparse.hstack([data.cues[rows].multiply(by_cue), data.meanings[rows] * by_meaning], format="csr")
    inputs.eliminate_zeros()
    model = LogisticRegression(C=view.penalty, max_iter=500)
    model.fit(inputs, np.asarray(answers)[rows], sample_weight=None if weights is None else weights[rows])
    scaled = (model.coef_ * np.concatenate([by_cue, by_meaning])).T
    return scaled[: len(by_cue)], scaled[len(by_cue) :], model.intercept_


def scores(data, fitted):
    by_cue, by_meaning, bias = fitted
    return (data.cues @ by_cue + data.meanings @ by_meaning.astype(np.float32) + bias)[:, 0]


def fit_keep(data, rows, with_meanings):
    """Whether the words are lasting, and whether they are sincere, are learnt apart.

    Taught together, every role-played "I am a nurse" counts against the words, and real nurses are missed.
    """
    weights = np.where(data.patterned & ~data.kept, 0.4, 1)  # Most of these are traps whose frame has no cue.
    lasting = regress(data, LASTING, rows & (data.kept | ~data.framed), data.kept, with_meanings, weights)
    # A dropped clause says something of its frame only so far as its words would have been kept.
    weights = np.where(data.kept, 1, chance(scores(data, lasting)) * np.where(data.framed, 1, 0.1))
    return lasting, regress(data, SINCERE, rows, data.kept, with_meanings, weights)


def fit_network(data, with_meanings):
    """Weights as `regress` gives them, for the hidden units of several networks side by side; and their outputs'."""
    rows = np.flatnonzero(data.sure & data.anchored)
    common = np.asarray(data.cues[rows].sum(axis=0))[0] >= 8
    seen = np.flatnonzero(common & [name[0] in "!#@~^>|" for name in data.names])
    cues, meanings = data.cues[rows][:, seen].toarray(), data.meanings[rows] * 8 * with_meanings
    inputs, chances = np.hstack([cues, meanings], dtype=np.float32), np.random.default_rng(0)
    networks = [MLPClassifier([HIDDEN], alpha=0.01, batch_size=128, random_state=seed) for seed in range(NETWORKS)]
    for network in networks:
        for _ in range(EPOCHS):
            # Hiding a share of the inputs keeps it from leaning on any one cue.
            shown = chances.random(inputs.shape, np.float32) > HIDDEN_SHARE
            network.partial_fit(inputs * shown / np.float32(1 - HIDDEN_SHARE), data.kept[rows], classes=[False, True])
    first = np.hstack([each.coefs_[0] for each in networks])
    by_cue = np.zeros((len(data.names), first.shape[1]))
    by_cue[seen] = first[: len(seen)]
    outputs = [*(each.coefs_[1][:, 0] for each in networks), sum(each.intercepts_[1] for each in networks)]
    hidden = by_cue, first[len(seen) :] * 8 * with_meanings, np.hstack([each.intercepts_[0] for each in networks])
    return hidden, np.hstack(outputs) / NETWORKS


def fit(data):
    kinds = [KINDS.index(mark.kind) if isinstance(mark, Mark) else -1 for mark in data.marks]
    flagged = [[isinstance(mark, Mark) and flag in mark.flags for mark in data.marks] for flag in FLAGS]
    weights = {"cues": np.frombuffer("\n".join(data.names).encode(), np.uint8)}
    for which, with_meanings in (("words", False), ("both", True)):
        hidden, weights[f"{which}_outputs"] = fit_network(data, with_meanings)
        outputs = [
            *fit_keep(data, data.sure, with_meanings),
            regress(data, JOINS, data.joins >= 0, data.joins, with_meanings),
            *(regress(data, KIND, data.kept, answers, with_meanings) for answers in (kinds, *flagged)),
            hidden,
        ]
        by_cue, by_meaning, bias = (np.hstack(each) for each in zip(*outputs, strict=True))
        # Weights in steps of 1/256 judge alike and compress to a fraction of the size.
        weights[f"{which}_cues"] = (np.round(by_cue * 256) / 256 + 0.0).astype(np.float16)
        weights[f"{which}_bias"] = bias.astype(np.float32)
    return weights | {"meanings": by_meaning.astype(np.float16)}


def main():
    embedder = OnnxEmbedder()
    data = table(embedder)
    print(f"{data.sure.sum()} clauses, {data.kept.sum()} to keep, {len(data.names)} cues")
    np.savez_compressed(WEIGHTS, probe=embedder.embed([PROBE])[0], **fit(data))


if __name__ == "__main__":
    main()
