"""Trains the built-in distiller's head on data/ and writes skills/distil/builtin/head.npz.

    python -m tests.training.train

It prints cross-validated figures. Each fold leaves out whole files, so that it is judged on topics it has not seen.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold

from adapters.models.embedder import OnnxEmbedder
from skills.distil.builtin import features, passages
from skills.distil.builtin.head import FLAGS, KINDS, PROBE, WEIGHTS
from skills.distil.builtin.judging import SURE, WORTH_ASKING
from tests.training.examples import DATA, Mark, conversations, label

MEANING = 6.0  # A unit vector's entries are tiny beside a cue's 1, so the penalty would silence them.
PENALTY = {"keep": 0.15, "kind": 0.5, "flag": 0.5}  # scikit-learn's C.


@dataclass
class Table:
    """A row for each clause."""

    cues: list
    meanings: np.ndarray
    labels: list
    files: np.ndarray


def table(embedder):
    turns, labels, files = [], [], []
    for number, path in enumerate(sorted(DATA.glob("*.txt"))):
        for conversation in conversations(path):
            for turn, example in zip(passages.turns(each.text for each in conversation), conversation, strict=True):
                turns.append(turn)
                labels += [label(clause, example.marks) for clause in features.clauses_of([turn])]
        files += [number] * (len(labels) - len(files))
    found = features.embed(turns, embedder)
    meanings = features.dense(turns, found.sentences, found.clauses)
    return Table(list(features.cues(turns)), meanings, labels, np.array(files))


def emphasis(cue, own_only=False):
    """How far a cue may move the score. Frames and classes are few and sure; neighbouring words are many and noisy."""
    if own_only and cue.startswith(("<", ">", "#later", "#earlier", "#length", "#sentence", "#first", "#clause")):
        return 0.0
    return {"#": 2.0, "<": 0.4}.get(cue[0], 1.0)


def regress(cues, scale, meanings, answers, penalty, **options):
    """Weights for the cues, weights for the meanings, and the bias, with the scaling folded in."""
    inputs = cues @ sparse.diags(scale)
    if meanings is not None:
        inputs = sparse.hstack([inputs, meanings * MEANING], format="csr")
    model = LogisticRegression(C=penalty, max_iter=500, **options).fit(inputs, answers)
    return (model.coef_[:, : len(scale)] * scale).T, model.coef_[:, len(scale) :].T * MEANING, model.intercept_


def fit_keep(cues, names, meanings, keep):
    return regress(cues, np.array([emphasis(name) for name in names]), meanings, keep, PENALTY["keep"])


def cross_validate(cues, names, meanings, keep, files):
    scores = np.zeros(len(keep))
    for taught, held in GroupKFold(5).split(keep, groups=files):
        by_cue, by_meaning, bias = fit_keep(
            cues[taught], names, None if meanings is None else meanings[taught], keep[taught]
        )
        scores[held] = (cues[held] @ by_cue + bias + (0 if meanings is None else meanings[held] @ by_meaning))[:, 0]
    return scores


def report(which, scores, keep):
    chances = 1 / (1 + np.exp(-scores))
    print(f"{which}: average precision {average_precision_score(keep, scores):.3f}")
    for least in (WORTH_ASKING, SURE):
        chosen = chances >= least
        print(f"  from {least}: precision {keep[chosen].mean():.3f}, recall {keep[chosen].sum() / keep.sum():.3f}")


def fit(data, validate=True):
    vectorizer = CountVectorizer(analyzer=list, binary=True, min_df=3, dtype=np.float32)
    cues = vectorizer.fit_transform(data.cues)
    names = vectorizer.get_feature_names_out()
    sure = np.array([each != "unsure" for each in data.labels])
    kept = np.array([isinstance(each, Mark) for each in data.labels])
    marks = [each for each in data.labels if isinstance(each, Mark)]
    own = np.array([emphasis(name, own_only=True) for name in names])
    print(f"{sure.sum()} clauses, {kept.sum()} to keep, {len(names)} cues")

    weights = {"cues": np.frombuffer("\n".join(names).encode(), np.uint8)}
    for which, meanings in (("words", None), ("both", data.meanings)):
        of_sure, of_kept = (None, None) if meanings is None else (meanings[sure], meanings[kept])
        keep = fit_keep(cues[sure], names, of_sure, kept[sure])
        if validate:
            scores = cross_validate(cues[sure], names, of_sure, kept[sure], data.files[sure])
            # Platt scaling on the held-out scores makes the output a chance.
            platt = LogisticRegression().fit(scores[:, None], kept[sure])
            slope, shift = platt.coef_[0, 0], platt.intercept_[0]
            keep = keep[0] * slope, keep[1] * slope, keep[2] * slope + shift
            report(which, scores * slope + shift, kept[sure])
        parts = [keep, regress(cues[kept], own, of_kept, [KINDS.index(mark.kind) for mark in marks], PENALTY["kind"])]
        parts += [
            regress(cues[kept], own, of_kept, [flag in mark.flags for mark in marks], PENALTY["flag"]) for flag in FLAGS
        ]
        by_cue, by_meaning, bias = (np.hstack(each) for each in zip(*parts, strict=True))
        # Weights in steps of 1/256 judge alike and compress to a fraction of the size.
        weights[f"{which}_cues"] = (np.round(by_cue * 256) / 256 + 0.0).astype(np.float16)
        weights[f"{which}_bias"] = bias.astype(np.float32)
        if meanings is not None:
            weights["meanings"] = by_meaning.astype(np.float16)
    return weights


def main(embedder, validate=True):
    np.savez_compressed(WEIGHTS, probe=embedder.embed([PROBE])[0], **fit(table(embedder), validate))


if __name__ == "__main__":
    main(OnnxEmbedder())
